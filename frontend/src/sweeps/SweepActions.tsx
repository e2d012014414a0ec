import { Play, Square, Trophy } from "lucide-react";
import { api, http } from "../api/client";
import { Action } from "../ui/Action";
import { DeleteButton } from "../ui/DeleteButton";
import { isChanging, type Sweep } from "./status";

export function SweepActions({ sweep }: { sweep: Sweep }) {
  const cancel = api.useMutation("post", "/api/sweeps/{id}/cancel");
  const resume = api.useMutation("post", "/api/sweeps/{id}/resume");
  const params = { path: { id: sweep.id } };
  return (
    <>
      {sweep.status === "running" && (
        <Action icon={Square} loading={cancel.isPending} onClick={() => cancel.mutate({ params })}>
          Cancel
        </Action>
      )}
      {(sweep.status === "cancelled" || sweep.status === "failed") && (
        <Action icon={Play} loading={resume.isPending} onClick={() => resume.mutate({ params })}>
          Resume
        </Action>
      )}
      {sweep.best && (
        <Action icon={Trophy} to={`/runs/${sweep.best.runs[0]}`}>
          Best run
        </Action>
      )}
      {!isChanging(sweep) && (
        <DeleteButton
          title={`Delete sweep ${sweep.id}?`}
          loses="Its trials will be removed too, with their models and results."
          remove={() =>
            http.DELETE("/api/sweeps/{id}", { params: { ...params, query: { with_runs: true } } })
          }
          leaveTo="/sweeps"
        />
      )}
    </>
  );
}
