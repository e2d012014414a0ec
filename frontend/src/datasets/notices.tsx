import { Alert, List } from "@mantine/core";
import { TriangleAlert } from "lucide-react";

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
