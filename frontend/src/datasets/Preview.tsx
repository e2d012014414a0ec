import { Stack, Text } from "@mantine/core";
import type { Schemas } from "../api/client";
import { count, plural } from "../format";
import { DataTable } from "../ui/DataTable";
import { Aside } from "../ui/text";
import { Extras } from "./Extras";
import { ReadingNotes, SplitWarning } from "./notices";

const PARTS = ["Head", "Relation", "Tail"];
const ROWS_SHOWN = 5;

/** An edge list has no column for the relation. */
const byPart = (columns: string[]) =>
  columns.length === 2 ? [columns[0], undefined, columns[1]] : columns;

const heading = (part: string, column?: string) => (column ? `${part} (${column})` : part);

export function Preview({ preview }: { preview: Schemas["Preview"] }) {
  const { entities, relations, triples, negatives, files, notes, warning } = preview;
  return (
    <>
      <Text size="sm" fw={600}>
        This would give {count(entities)} entities, {plural(relations, "relation")}, and{" "}
        {count(triples.train)} train, {count(triples.valid)} valid and {count(triples.test)} test
        triples.
        {negatives.valid + negatives.test > 0 &&
          ` It has ${plural(negatives.valid, "false triple")} for valid and ${count(negatives.test)} for test.`}
      </Text>
      <Extras graph={preview} />
      <SplitWarning warning={warning} />
      {files.map(({ split, name, format, rows, columns, first_rows }) => (
        <Stack key={`${split} ${name}`} gap={0}>
          <Aside className="name">
            {name}: {format}, {plural(rows, "row")}
            {split !== "train" &&
              (split === "add" || split === "remove" ? ` to ${split}` : `, as ${split}`)}
          </Aside>
          <DataTable
            label={`First rows of ${name}`}
            rows={[...first_rows.slice(0, ROWS_SHOWN).entries()]}
            rowKey={([index]) => index}
            minWidth={480}
            columns={PARTS.map((part, at) => ({
              key: part,
              label: heading(part, byPart(columns)[at]),
              width: "33%",
              cell: ([, triple]) => <span className="name">{triple[at]}</span>,
            }))}
          />
        </Stack>
      ))}
      <ReadingNotes notes={notes} />
    </>
  );
}
