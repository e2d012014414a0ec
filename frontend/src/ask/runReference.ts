/** How to name a run in a request. An alias alone could be taken for another dataset's. */
export const runReference = (dataset: string, run: string) =>
  /^\d+$|:/.test(run) ? run : `${dataset}:${run}`;
