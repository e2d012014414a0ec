import { Anchor, Text } from "@mantine/core";
import { keepPreviousData } from "@tanstack/react-query";
import { Link } from "react-router";
import { api } from "../api/client";
import { ago, count, moment } from "../format";
import { type Column, DataTable, Pager, paging } from "../ui/DataTable";
import { Page, Panel } from "../ui/Page";
import { Loaded } from "../ui/states";
import { useUrlState } from "../ui/useUrlState";
import type { Dataset } from "./DatasetChoice";
import { UploadForm } from "./UploadForm";

const number = (label: string, value: (row: Dataset) => number): Column<Dataset> => ({
  key: label,
  label,
  numeric: true,
  cell: (row) => count(value(row)),
});

const COLUMNS: Column<Dataset>[] = [
  {
    key: "name",
    label: "Name",
    cell: ({ id, name }) => (
      <Anchor component={Link} to={`/datasets/${id}`} fw={500} className="name">
        {name}
      </Anchor>
    ),
  },
  number("Version", (row) => row.version),
  number("Entities", (row) => row.entities),
  number("Relations", (row) => row.relations),
  number("Train", (row) => row.triples.train),
  number("Valid", (row) => row.triples.valid),
  number("Test", (row) => row.triples.test),
  {
    key: "added",
    label: "Added",
    numeric: true,
    cell: (row) => (
      <Text size="xs" c="dimmed" title={moment(row.created_at)}>
        {ago(row.created_at)}
      </Text>
    ),
  },
];

export function DatasetsPage() {
  const [state, change] = useUrlState({ page: "1" });
  const { pager, window } = paging(state.page, change);
  const datasets = api.useQuery(
    "get",
    "/api/datasets",
    { params: { query: window } },
    { placeholderData: keepPreviousData },
  );
  return (
    <Page
      title="Datasets"
      about="Each version of a graph stays as it was uploaded, so its runs stay comparable"
    >
      <UploadForm />
      <Loaded query={datasets} height={120}>
        {({ items, total }) =>
          total > 0 && (
            <Panel title="Your datasets">
              <DataTable
                label="Datasets"
                columns={COLUMNS}
                rows={items}
                rowKey={({ id }) => id}
                minWidth={720}
              />
              <Pager {...pager} total={total} />
            </Panel>
          )
        }
      </Loaded>
    </Page>
  );
}
