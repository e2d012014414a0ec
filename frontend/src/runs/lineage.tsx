import { api, http } from "../api/client";
import { ApiError } from "../api/errors";
import { RunLink } from "../ui/text";
import type { Run } from "./status";

const MOST_SEARCHED = 500;

export const isMissing = (error: unknown) => error instanceof ApiError && error.status === 404;

/** The run with this id or alias, unless there is none any more. */
export async function findRun(id: number | string) {
  try {
    return (await http.GET("/api/runs/{id}", { params: { path: { id } } })).data;
  } catch (error) {
    if (!isMissing(error)) throw error;
  }
}

/** A link to a run that something still names, though the run may have been deleted since. */
export function EarlierRun({ id }: { id: number }) {
  const { error } = api.useQuery("get", "/api/runs/{id}", { params: { path: { id } } });
  return isMissing(error) ? `run ${id} (deleted)` : <RunLink id={id} />;
}

const builtOn = ({ config, start_from, ...run }: Run) =>
  [run.extends, start_from, config.base_run, config.members].flat();

/** A sentence that names the runs which were built on this one, if there are any. */
export async function describeDependants({ id }: Run) {
  const { data } = await http.GET("/api/runs", { params: { query: { limit: MOST_SEARCHED } } });
  const newest = data?.items ?? [];
  const found = newest.filter((run) => builtOn(run).includes(id)).map((run) => `run ${run.id}`);
  return [
    found.length > 0 &&
      `Built on it: ${found.toReversed().join(", ")}. Those that have succeeded keep their models.`,
    newest.every((run) => run.id > id) &&
      `Only the newest ${MOST_SEARCHED} runs were searched for those that are built on it.`,
  ]
    .filter(Boolean)
    .join(" ");
}
