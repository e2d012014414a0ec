import { Stack, Text, TextInput } from "@mantine/core";
import { Search } from "lucide-react";
import { useState } from "react";
import { count } from "../format";
import { type Column, DataTable, type Sorting } from "./DataTable";
import { matches } from "./matching";
import { Pager } from "./paging";

const PAGE_SIZE = 12;
const NUMBER_WIDTH = 84;

interface RelationRow {
  relation: string;
  label: string;
  kind: string;
}

export interface NumberColumn<Row> {
  key: string;
  label: string;
  value: (row: Row) => number;
  cell?: Column<Row>["cell"];
}

export const asColumn = <Row,>(column: NumberColumn<Row>): Column<Row> => ({
  cell: (row) => count(column.value(row)),
  ...column,
  numeric: true,
  width: NUMBER_WIDTH,
});

interface Props<Row> {
  label: string;
  rows: Row[];
  numbers: NumberColumn<Row>[];
  /** The key of the column that sorts at first, largest on top. */
  sort: string;
}

/** One row per relation, searched, sorted and paged in the browser. */
export function RelationTable<Row extends RelationRow>({ label, rows, numbers, sort }: Props<Row>) {
  const [search, setSearch] = useState("");
  const [sorting, setSorting] = useState<Sorting>({ sort, order: "desc" });
  const [wantedPage, setPage] = useState(1);

  const value = numbers.find(({ key }) => key === sorting.sort)?.value ?? (() => 0);
  const found = rows
    .filter((row) => matches(`${row.relation} ${row.label}`, search))
    .sort((a, b) => (value(a) - value(b)) * (sorting.order === "asc" ? 1 : -1));
  const page = Math.min(wantedPage, Math.ceil(found.length / PAGE_SIZE) || 1);
  const columns: Column<Row>[] = [
    {
      key: "relation",
      label: "Relation",
      cell: (row) => <span className="name">{row.label}</span>,
    },
    { key: "kind", label: "Kind", width: 60, cell: (row) => row.kind },
    ...numbers.map((column) => ({ ...asColumn(column), firstOrder: "desc" as const })),
  ];
  return (
    <Stack gap="xs">
      {rows.length > PAGE_SIZE && (
        <TextInput
          size="xs"
          maw={320}
          aria-label="Find a relation"
          placeholder="Find a relation"
          leftSection={<Search size={14} />}
          value={search}
          onChange={(event) => {
            setSearch(event.target.value);
            setPage(1);
          }}
        />
      )}
      <DataTable
        label={label}
        columns={columns}
        leading={["relation", sort]}
        rows={found.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE)}
        rowKey={(row) => row.relation}
        minWidth={300 + NUMBER_WIDTH * numbers.length}
        sorting={sorting}
        onSort={(next) => {
          setSorting(next);
          setPage(1);
        }}
      />
      {found.length === 0 && <Text c="dimmed">No relation matches. Try a shorter search.</Text>}
      <Pager page={page} size={PAGE_SIZE} total={found.length} onChange={setPage} />
    </Stack>
  );
}
