import { LaunchForm } from "./LaunchForm";
import { RunSettings } from "./RunSettings";
import { type DraftStart, useDraft } from "./useDraft";
import { WhatToTrain } from "./WhatToTrain";

export function RunForm(start: DraftStart) {
  const draft = useDraft(start);
  return (
    <LaunchForm makes="runs" action="Start run" objection={draft.resolved.error} {...draft}>
      {(faults) => (
        <>
          <WhatToTrain draft={draft} faults={faults} />
          <RunSettings draft={draft} faults={faults} />
        </>
      )}
    </LaunchForm>
  );
}
