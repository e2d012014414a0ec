import { useMutation } from "@tanstack/react-query";
import { http } from "../api/client";
import { aliasesOf } from "../datasets/aliases";
import { PromotionPreview } from "../team/PromotionPreview";
import { confirm } from "../ui/confirm";
import type { Run } from "./status";

const ALIAS = "/api/datasets/{dataset}/aliases/{alias}";

/** Programs ask for a model by its alias, so taking one from a run needs the user's agreement. */
export function useAliasing(run: Run) {
  const params = (alias: string) => ({ path: { dataset: run.dataset, alias } });
  // Asked afresh, since someone may have moved it while this page was open.
  const holder = async (alias: string) =>
    (await aliasesOf(run.dataset)).find(({ name }) => name.toLowerCase() === alias.toLowerCase())
      ?.run_id;

  async function give(alias: string) {
    const from = (await holder(alias)) ?? run.id;
    const question = {
      title: `Move ${alias} from run ${from} to run ${run.id}?`,
      consequence: `${askers(alias)} will be answered by run ${run.id} from now on.`,
      action: "Move",
      details: <PromotionPreview dataset={run.dataset} alias={alias} run={run.id} />,
    };
    if (from === run.id || (await confirm(question)))
      await http.PUT(ALIAS, { params: params(alias), body: { run: run.id } });
  }

  async function remove(alias: string) {
    const fate =
      alias === "champion"
        ? "will be answered by the leader of its newest version that has one"
        : "will fail";
    const question = {
      title: `Remove ${alias} from run ${run.id}?`,
      consequence: `${askers(alias)} ${fate}.`,
      action: "Remove",
    };
    if (!(await confirm(question))) return;
    if ((await holder(alias)) !== run.id)
      throw new Error(`Someone has already taken ${alias} from this run, so nothing was removed.`);
    await http.DELETE(ALIAS, { params: params(alias) });
  }

  const askers = (alias: string) =>
    `Requests for ${alias.toLowerCase() === "champion" ? run.dataset : alias}`;
  return { give: useMutation({ mutationFn: give }), remove: useMutation({ mutationFn: remove }) };
}
