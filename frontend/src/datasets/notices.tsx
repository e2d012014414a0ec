import { Alert, List } from "@mantine/core";
import { Crown, TriangleAlert } from "lucide-react";
import { RunLink } from "../ui/text";
import { championAmong, useAliases } from "./aliases";
import type { Dataset } from "./dataset";

export function OlderChampion({ dataset }: { dataset: Dataset }) {
  const champion = championAmong(useAliases(dataset.name).data);
  if (!champion || champion.dataset_version >= dataset.version) return null;
  return (
    <Alert
      title="The champion is of an older version"
      role="note"
      icon={<Crown size={18} />}
      className="name"
    >
      Predictions for {dataset.name} come from <RunLink id={champion.run_id} />, of version{" "}
      {champion.dataset_version}. It answers from the newest facts. For a model that has learned
      from them, make a run of version {dataset.version} the champion.
    </Alert>
  );
}

export function SplitWarning({ warning }: { warning: string | null }) {
  return (
    warning && (
      <Alert
        color="yellow"
        title="Metrics on this split can mislead"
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
