import { isBareName } from "../datasets/dataset";

/**
 * How to name a run in a request. An alias alone could be taken for another dataset's, and an id
 * alone would not follow the facts of a dataset's bare name.
 */
export function runReference(dataset: string, run: string) {
  if (/^\d+$/.test(run)) return isBareName(dataset) ? `${run}@newest` : run;
  return run.includes(":") ? run : `${dataset}:${run}`;
}
