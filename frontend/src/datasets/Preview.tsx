import { Alert, List, Stack, Text } from "@mantine/core";
import { TriangleAlert } from "lucide-react";
import type { Schemas } from "../api/client";
import { count, plural } from "../format";
import { DataTable } from "../ui/DataTable";

const PARTS = ["Head", "Relation", "Tail"];
const ROWS_SHOWN = 5;

export function LeakWarning({ warning }: { warning: string | null }) {
  return (
    warning && (
      <Alert
        color="yellow"
        title="Train gives much of test away"
        icon={<TriangleAlert size={18} />}
      >
        {warning}
      </Alert>
    )
  );
}

export function ReadingNotes({ notes }: { notes: string[] }) {
  return (
    notes.length > 0 && (
      <Alert title="How the files were read" role="note">
        <List size="sm" className="name">
          {notes.map((note) => (
            <List.Item key={note}>{note}</List.Item>
          ))}
        </List>
      </Alert>
    )
  );
}

export function Preview({ preview }: { preview: Schemas["Preview"] }) {
  const { entities, relations, triples, files, notes, warning } = preview;
  return (
    <>
      <Text size="sm" fw={600}>
        This would give {count(entities)} entities, {plural(relations, "relation")}, and{" "}
        {count(triples.train)} train, {count(triples.valid)} valid and {count(triples.test)} test
        triples.
      </Text>
      <LeakWarning warning={warning} />
      {files.map(({ split, name, format, rows, columns, first_rows }) => (
        <Stack key={split} gap={0}>
          <Text size="xs" c="dimmed" className="name">
            {name}: {format}, {plural(rows, "row")}
          </Text>
          <DataTable
            label={`First rows of ${name}`}
            rows={[...first_rows.slice(0, ROWS_SHOWN).entries()]}
            rowKey={([index]) => index}
            minWidth={480}
            columns={PARTS.map((part, at) => ({
              key: part,
              label: columns[at] ? `${part} (${columns[at]})` : part,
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
