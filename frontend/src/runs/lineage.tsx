import { api, http } from "../api/client";
import { ApiError } from "../api/errors";
import { count } from "../format";
import { RunLink } from "../ui/text";
import type { Run } from "./status";

const MOST_NAMED = 20;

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

/** A sentence that names the runs which were built on this one, if there are any. */
export async function describeDependants({ id }: Run) {
  const { data } = await http.GET("/api/runs", { params: { query: { built_on: id } } });
  if (!data?.total) return "";
  const named = data.items.slice(0, MOST_NAMED).map((run) => `run ${run.id}`);
  const more = data.total > named.length ? ` and ${count(data.total - named.length)} more` : "";
  return `Built on it: ${named.toReversed().join(", ")}${more}. Those that have succeeded keep their models.`;
}
