import { Copy, Crown, GitCompare, Play, Search, Square } from "lucide-react";
import { api, http } from "../api/client";
import { Action } from "../ui/Action";
import { DeleteButton } from "../ui/DeleteButton";
import { ExportMenu } from "../ui/ExportMenu";
import { Extend } from "./Extend";
import { describeDependants } from "./lineage";
import { canRepeat } from "./origins";
import { hasModel, isLive, isSelfReported, type Run } from "./status";
import { useAliasing } from "./useAliasing";

export function RunActions({ run }: { run: Run }) {
  const cancel = api.useMutation("post", "/api/runs/{id}/cancel");
  const resume = api.useMutation("post", "/api/runs/{id}/resume");
  const { give, remove } = useAliasing(run);
  const thisRun = { params: { path: { id: run.id } } };
  const vectors = (of: "entities" | "relations", format: "parquet" | "tsv") => () =>
    http.GET("/api/runs/{id}/embeddings", {
      params: { ...thisRun.params, query: { of, format } },
      parseAs: "blob",
    });
  return (
    <>
      {isLive(run) && (
        <Action
          icon={Square}
          loading={cancel.isPending || run.cancel_requested}
          onClick={() => cancel.mutate(thisRun)}
        >
          Cancel
        </Action>
      )}
      {(run.status === "cancelled" || run.status === "failed") && !isSelfReported(run) && (
        <Action icon={Play} loading={resume.isPending} onClick={() => resume.mutate(thisRun)}>
          Resume
        </Action>
      )}
      {hasModel(run) && (
        <>
          <Action primary icon={Search} to={`/ask?dataset=${run.dataset_id}&run=${run.id}`}>
            Predict
          </Action>
          {run.aliases.includes("champion") ? (
            <Action icon={Crown} onClick={() => remove.mutate("champion")}>
              Remove as champion
            </Action>
          ) : (
            <Action icon={Crown} loading={give.isPending} onClick={() => give.mutate("champion")}>
              Make champion
            </Action>
          )}
          {/* A run that re-ranks another's model has no epochs of its own. */}
          {run.origin === "trained" && !run.config.base_run && <Extend run={run} />}
          <ExportMenu
            files={{
              "Model, for kgmodels.load_model": () =>
                http.GET("/api/runs/{id}/model", { ...thisRun, parseAs: "blob" }),
              "Entity vectors, Parquet": vectors("entities", "parquet"),
              "Entity vectors, TSV": vectors("entities", "tsv"),
              "Relation vectors, Parquet": vectors("relations", "parquet"),
              "Relation vectors, TSV": vectors("relations", "tsv"),
            }}
          />
        </>
      )}
      <Action icon={GitCompare} to={`/compare?runs=${run.id}`}>
        Compare
      </Action>
      {canRepeat(run) && (
        <Action icon={Copy} to={`/new?clone=${run.id}`}>
          Clone
        </Action>
      )}
      {!isLive(run) && (
        <DeleteButton
          title={`Delete run ${run.id}?`}
          loses="Its model, results, curves and log will be removed."
          affects={() => describeDependants(run)}
          remove={() => http.DELETE("/api/runs/{id}", thisRun)}
          leaveTo="/runs"
        />
      )}
    </>
  );
}
