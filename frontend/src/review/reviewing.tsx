import { Button, Group, Stack, Text, TextInput } from "@mantine/core";
import { modals } from "@mantine/modals";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { http, type Schemas } from "../api/client";
import { type Fact, inWords } from "../facts/changes";
import { Form } from "../ui/Form";

export type Decision = Schemas["Decision"];
export type Verdict = Decision["verdict"];
export type Proposal = Fact & { confidence?: number | null };
export type Reviewing = ReturnType<typeof useReviewing>;

export const VERBS = { accepted: "Accept", rejected: "Reject" };

/** Deciding on the facts that `run` has proposed. */
export function useReviewing(dataset: string, run?: number) {
  // One at a time, so that quick keys reach the service in the order they were pressed.
  const scope = { id: `review ${dataset}` };
  const deciding = useMutation({
    scope,
    mutationFn: (decision: Schemas["NewDecision"]) =>
      http.POST("/api/datasets/{dataset}/reviews", {
        params: { path: { dataset } },
        body: { run, decisions: [decision] },
      }),
  });
  const undoing = useMutation({
    scope,
    mutationFn: ({ id }: Decision) =>
      http.DELETE("/api/datasets/{dataset}/reviews/{review}", {
        params: { path: { dataset, review: id } },
      }),
  });

  function decide({ head, relation, tail, confidence }: Proposal, verdict: Verdict, note?: string) {
    deciding.mutate({ head, relation, tail, confidence, verdict, note });
  }

  /** Asks for a note first. Enter gives `verdict`. */
  function decideWithNote(proposal: Proposal, verdict: Verdict, note = "") {
    function onDecide(chosen: Verdict, text: string) {
      modals.closeAll();
      decide(proposal, chosen, text);
    }
    const form = <NoteForm proposal={proposal} verdict={verdict} note={note} onDecide={onDecide} />;
    modals.open({ title: "Review this fact", children: form });
  }

  return { decide, decideWithNote, undo: undoing.mutate, isUndoing: undoing.isPending };
}

interface FormProps {
  proposal: Proposal;
  verdict: Verdict;
  note: string;
  onDecide: (verdict: Verdict, note: string) => void;
}

function NoteForm({ proposal, verdict, note, onDecide }: FormProps) {
  const [text, setText] = useState(note);
  const other = verdict === "accepted" ? "rejected" : "accepted";
  return (
    <Form onSubmit={() => onDecide(verdict, text)}>
      <Stack gap="sm">
        <Text className="name">{inWords(proposal)}</Text>
        <TextInput
          data-autofocus
          label="Note"
          placeholder="Optional"
          value={text}
          onChange={({ target }) => setText(target.value)}
        />
        <Group justify="end" gap="xs">
          <Button variant="default" onClick={() => onDecide(other, text)}>
            {VERBS[other]}
          </Button>
          <Button type="submit">{VERBS[verdict]}</Button>
        </Group>
      </Stack>
    </Form>
  );
}
