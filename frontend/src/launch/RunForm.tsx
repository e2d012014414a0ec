import { useNavigate } from "react-router";
import { api } from "../api/client";
import { LaunchForm } from "./LaunchForm";
import { RunSettings } from "./RunSettings";
import { type DraftStart, useDraft } from "./useDraft";
import { WhatToTrain } from "./WhatToTrain";

export function RunForm(start: DraftStart) {
  const navigate = useNavigate();
  const draft = useDraft(start);
  const submit = api.useMutation("post", "/api/runs", {
    meta: { showsErrors: true },
    onSuccess: (run) => navigate(`/runs/${run.id}`),
  });
  return (
    <LaunchForm
      path="/api/runs"
      action="Start run"
      submit={submit}
      objection={draft.resolved.error}
      {...draft}
    >
      {(faults) => (
        <>
          <WhatToTrain draft={draft} faults={faults} />
          <RunSettings draft={draft} faults={faults} />
        </>
      )}
    </LaunchForm>
  );
}
