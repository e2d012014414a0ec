import type { Dataset } from "../datasets/dataset";
import type { UrlChange } from "../ui/useUrlState";
import { runReference } from "./runReference";

export type Part = "head" | "relation" | "tail";

export const DEFAULTS = {
  dataset: "",
  run: "",
  find: "tail" as Part,
  head: "",
  relation: "",
  tail: "",
  k: "10",
  novel: "false",
  seen: "false",
  type: "",
  description: "",
  suppose: "",
};

type Question = typeof DEFAULTS;

export interface AskProps {
  /** The version that answers. */
  dataset: Dataset;
  question: Question;
  change: UrlChange<Question>;
}

export const PARTS = { head: "Head", relation: "Relation", tail: "Tail" };

export const givenParts = (find: Part) =>
  (Object.keys(PARTS) as Part[]).filter((part) => part !== find);

/** The entity that the question is about. */
export const subjectPart = (find: Part) => (find === "head" ? "tail" : "head");

/** Ask for another part. The subject stays, on whichever side must now be given. */
export function turn(question: Question, find: Part): Partial<Question> {
  const subject = question[subjectPart(question.find)];
  return { find, head: "", tail: "", type: "", [subjectPart(find)]: subject };
}

/** Go on from an answer: an entity becomes the subject; a relation is asked for its tails. */
export function goOn({ find }: Question, answer: string): Partial<Question> {
  return find === "relation"
    ? { find: "tail", relation: answer, tail: "" }
    : { [subjectPart(find)]: answer, description: "" };
}

export const modelChoice = ({ dataset, run }: Pick<Question, "dataset" | "run">) =>
  run ? { run: runReference(dataset, run) } : { dataset };

/** Whether it is about an entity that the graph lacks, and that the user has described. */
export const isNew = ({ description, find }: Question) => description !== "" && find !== "relation";
