import { Alert, Button, Group, Stack, Text, Textarea } from "@mantine/core";
import { readLocalStorageValue, useLocalStorage } from "@mantine/hooks";
import { useEffect } from "react";
import { confirm } from "../ui/confirm";
import { singleClick } from "../ui/singleClick";
import { Aside } from "../ui/text";
import type { Run } from "./status";
import { useAnnotating } from "./useAnnotating";

interface Draft {
  text: string;
  /** The saved notes that the writer began from. */
  from: string;
}

/** Unsaved notes stay in local storage, so that no way of leaving the page can lose them. */
export function Notes({ run }: { run: Run }) {
  // Another service may later have this address, and a run of this number.
  const key = `kgmodels-notes ${run.id} ${run.created_at}`;
  const [stored, keep, drop] = useLocalStorage<Draft | undefined>({
    key,
    getInitialValueInEffect: false,
  });
  const annotate = useAnnotating(run);
  const isSaved = stored?.text === run.notes;
  const draft = isSaved ? undefined : stored;
  const overtaken = draft && draft.from !== run.notes && !annotate.isPending;
  useEffect(() => {
    if (isSaved) drop();
  }, [isSaved, drop]);

  function save({ text, from }: Draft) {
    annotate.mutateAsync({ notes: text, notes_were: from }).then(
      () => {
        // The writer may have typed on, or left, while this was on its way.
        const now = readLocalStorageValue<Draft | undefined>({ key });
        if (now && now.text !== text) keep({ text: now.text, from: text });
        else drop();
      },
      () => undefined, // The failure has been shown, and the draft stays.
    );
  }

  async function discard() {
    const consequence = "What you have typed since the notes were last saved will be lost.";
    if (await confirm({ title: "Discard your changes?", consequence, action: "Discard" })) drop();
  }

  return (
    <>
      <Textarea
        aria-label="Notes"
        placeholder="What this run was for, and what it showed"
        autosize
        minRows={3}
        maxRows={14}
        value={draft?.text ?? run.notes}
        onChange={({ target }) => keep({ text: target.value, from: draft?.from ?? run.notes })}
      />
      {overtaken && (
        <Alert color="yellow" title="Someone else has changed the notes">
          <Stack gap="xs" align="start">
            <Text size="sm" className="name" style={{ whiteSpace: "pre-wrap" }}>
              {run.notes || <i>They are now empty.</i>}
            </Text>
            <Aside>Copy what should stay into your own text, before you replace theirs.</Aside>
            <Button
              size="xs"
              variant="default"
              onClick={singleClick(() => save({ ...draft, from: run.notes }))}
            >
              Replace with mine
            </Button>
          </Stack>
        </Alert>
      )}
      <Group justify="end" gap="xs">
        {draft && (
          <>
            <Aside flex={1}>Not saved yet. This browser keeps your draft.</Aside>
            <Button size="xs" variant="default" onClick={discard}>
              Discard
            </Button>
          </>
        )}
        <Button
          size="xs"
          disabled={!draft || overtaken}
          loading={annotate.isPending}
          onClick={singleClick(() => draft && save(draft))}
        >
          Save notes
        </Button>
      </Group>
    </>
  );
}
