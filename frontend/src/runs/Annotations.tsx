import { TagsInput } from "@mantine/core";
import { useState } from "react";
import { Panel } from "../ui/Page";
import { RemovablePill } from "../ui/RemovablePill";
import { Notes } from "./Notes";
import type { Run } from "./status";
import { useAnnotating } from "./useAnnotating";

export function Annotations({ run }: { run: Run }) {
  return (
    <Panel title="Tags and notes">
      <TagEditor run={run} />
      <Notes run={run} />
    </Panel>
  );
}

function TagEditor({ run }: { run: Run }) {
  const annotate = useAnnotating(run);
  // The tags as they will be, until the service has answered the last edit.
  const [expected, setExpected] = useState<string[]>();
  const tags = expected ?? run.tags;

  /** Sends only the difference, so that tags which others have changed meanwhile stay so. */
  function change(next: string[]) {
    setExpected(next);
    const add_tags = next.filter((tag) => !tags.includes(tag));
    const remove_tags = tags.filter((tag) => !next.includes(tag));
    annotate.mutate({ add_tags, remove_tags }, { onSettled: () => setExpected(undefined) });
  }

  return (
    <TagsInput
      aria-label="Tags"
      placeholder="Add a tag, then Enter"
      maxLength={64}
      value={tags}
      onChange={change}
      // Mantine would remove a saved tag at one Backspace too many, unless the key is stopped.
      onKeyDown={(event) => event.key === "Backspace" && event.stopPropagation()}
      renderPill={({ value, onRemove }) => (
        <RemovablePill removeLabel={`Remove tag ${value}`} onRemove={onRemove}>
          {value}
        </RemovablePill>
      )}
    />
  );
}
