import type { paths } from "../api/schema";
import type { Sorting } from "../ui/DataTable";
import { DEFAULT_VIEW } from "../ui/ViewSwitches";

export type BoardQuery = NonNullable<paths["/api/leaderboard"]["get"]["parameters"]["query"]>;

export const DEFAULTS = {
  ...DEFAULT_VIEW,
  dataset: "",
  sort: "valid_mrr",
  order: "desc" as Sorting["order"],
  model: "",
  tag: "",
  search: "",
  seeds: "apart" as "apart" | "grouped",
  page: "1",
};

export type BoardState = typeof DEFAULTS;

export function boardQuery(dataset: number, state: BoardState): BoardQuery {
  return {
    dataset: String(dataset),
    protocol: state.protocol,
    side: state.side,
    sort: state.sort as BoardQuery["sort"],
    order: state.order,
    model: state.model || undefined,
    tag: state.tag || undefined,
    search: state.search || undefined,
    group_seeds: state.seeds === "grouped",
  };
}
