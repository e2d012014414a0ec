import { Alert, Button, Group } from "@mantine/core";
import { useState } from "react";
import type { Schemas } from "../api/client";
import { percent } from "../format";
import { useAnswerReview } from "../review/useAnswerReview";
import { Answers } from "./Answers";
import type { AskProps } from "./question";

interface Props {
  answer: Schemas["Predictions"];
  asked: AskProps["question"];
  onPick: (id: string) => void;
}

/** When no new answer is likely, it says so, and lists them only on request. */
export function LikelyAnswers({ answer, asked, onPick }: Props) {
  const { predictions, unlikely, answers_from } = answer;
  const { actions, rejected } = useAnswerReview(asked, answer);
  const [showAll, setShowAll] = useState(false);
  const best = Math.max(...predictions.map(({ confidence }) => confidence ?? 0));
  return (
    <>
      {unlikely && (
        <Alert color="gray" role="note" title="No new answer is likely">
          <Group justify="space-between" gap="xs">
            The best has a confidence of {percent(best)}.
            <Button size="compact-xs" variant="default" onClick={() => setShowAll(!showAll)}>
              {showAll ? "Hide unlikely answers" : "Show unlikely answers"}
            </Button>
          </Group>
        </Alert>
      )}
      <Answers
        label="Predictions"
        answers={predictions}
        scoreName="Score"
        answersFrom={answers_from}
        onlyKnown={unlikely && !showAll}
        asked={asked}
        actions={actions}
        onPick={onPick}
      />
      {rejected}
    </>
  );
}
