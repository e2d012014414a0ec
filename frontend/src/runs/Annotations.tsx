import { Button, Group, TagsInput, Textarea } from "@mantine/core";
import { useState } from "react";
import { api } from "../api/client";
import { Panel } from "../ui/Page";
import type { Run } from "./status";

export function Annotations({ run }: { run: Run }) {
  // Edits in hand. Without one, a field follows the service, where others may change it.
  const [tags, setTags] = useState<string[]>();
  const [notes, setNotes] = useState<string>();
  // One scope sends quick edits in the order they were made.
  const annotate = api.useMutation("patch", "/api/runs/{id}", { scope: { id: `run ${run.id}` } });
  const params = { path: { id: run.id } };
  return (
    <Panel title="Tags and notes">
      <TagsInput
        aria-label="Tags"
        placeholder="Add a tag, then Enter"
        maxLength={64}
        value={tags ?? run.tags}
        onChange={(next) => {
          setTags(next);
          annotate.mutate({ params, body: { tags: next } }, { onError: () => setTags(undefined) });
        }}
      />
      <Textarea
        aria-label="Notes"
        placeholder="What this run was for, and what it showed"
        autosize
        minRows={3}
        maxRows={14}
        value={notes ?? run.notes}
        onChange={({ target }) => setNotes(target.value)}
      />
      <Group justify="end">
        <Button
          size="xs"
          disabled={(notes ?? run.notes) === run.notes}
          onClick={() => annotate.mutate({ params, body: { notes } })}
        >
          Save notes
        </Button>
      </Group>
    </Panel>
  );
}
