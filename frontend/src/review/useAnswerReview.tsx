import { Group } from "@mantine/core";
import { Trash2 } from "lucide-react";
import { api, type Schemas } from "../api/client";
import { type AskProps, givenParts, isNew } from "../ask/question";
import { isBareName } from "../datasets/dataset";
import { inWords, useFactChanging } from "../facts/changes";
import { confirm } from "../ui/confirm";
import { RemovablePill } from "../ui/RemovablePill";
import { Aside } from "../ui/text";
import { FactButton, ReviewButtons } from "./ReviewButtons";
import { useReviewing } from "./reviewing";

/** What can be done about each answer to a question, and the rejected ones, which it leaves out. */
export function useAnswerReview(question: AskProps["question"], answer: Schemas["Predictions"]) {
  const { head, relation, tail, find } = question;
  const given = Object.fromEntries(givenParts(find).map((part) => [part, question[part]]));
  const params = { path: { dataset: answer.dataset }, query: given };
  const decisions =
    api.useQuery("get", "/api/datasets/{dataset}/reviews", { params }).data?.items ?? [];
  const reviewing = useReviewing(answer.dataset, answer.run);
  const changing = useFactChanging(answer.dataset);

  function actions({ entity, known, confidence }: Schemas["Prediction"]) {
    const fact = { head, relation, tail, [find]: entity };
    const decision = decisions.find((one) => one[find] === entity);
    if (decision || !known)
      return (
        <ReviewButtons
          proposal={{ ...fact, confidence }}
          decision={decision}
          reviewing={reviewing}
        />
      );

    async function remove() {
      const consequence = `${inWords(fact)} will no longer be known, in anyone's answers.`;
      if (await confirm({ title: "Remove this fact?", consequence, action: "Remove" }))
        changing.mutate({ remove: [fact] });
    }
    return (
      isBareName(question.dataset) && (
        <FactButton icon={Trash2} does="Remove" fact={fact} onClick={remove} />
      )
    );
  }

  const listed = new Set(answer.predictions.map(({ entity }) => entity));
  const hidden = decisions.filter((one) => one.verdict === "rejected" && !listed.has(one[find]));
  const rejected = hidden.length > 0 && (
    <Group gap="xs">
      <Aside>Rejected:</Aside>
      {hidden.map((decision) => (
        <RemovablePill
          key={decision.id}
          removeLabel={`Undo the review of ${inWords(decision)}`}
          onRemove={() => reviewing.undo(decision)}
        >
          {decision[find]}
        </RemovablePill>
      ))}
    </Group>
  );
  // What rests on supposed facts, or on a description, is no proposal about the real graph.
  return question.suppose || isNew(question) ? {} : { actions, rejected };
}
