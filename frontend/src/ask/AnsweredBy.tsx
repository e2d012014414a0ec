import type { Schemas } from "../api/client";
import { isBareName } from "../datasets/dataset";
import { plural } from "../format";
import { RunLink } from "../ui/text";

interface Props {
  answer: Omit<Schemas["Predictions"], "predictions" | "unlikely">;
  asked: { dataset: string; run: string };
}

/** A sentence that says which run of which version gave an answer, and why that one. */
export function AnsweredBy({ answer, asked }: Props) {
  const bare = isBareName(asked.dataset);
  const { facts_version, pending_changes } = answer;
  const hasMoved = pending_changes > 0 || facts_version !== answer.dataset_version;
  const pending = pending_changes ? `, with ${plural(pending_changes, "pending change")}` : "";
  const reasons = {
    id: "you chose it",
    alias: bare ? `it has the alias ${asked.run}` : `${asked.run} last pointed at it there`,
    champion: bare ? "it is the champion" : "it is that version's last champion",
    leader: bare
      ? "there is no champion, and it leads the newest version that has a finished run"
      : "it leads that version, which has no champion",
  };
  return (
    <>
      Answered by <RunLink id={answer.run} />, from version {answer.dataset_version} of{" "}
      {answer.dataset}, because {reasons[answer.chosen_by]}.
      {hasMoved && ` It answers from the facts of version ${facts_version}${pending}.`}
    </>
  );
}
