import { Alert, SimpleGrid, Text } from "@mantine/core";
import { Gauge, RefreshCw, Square } from "lucide-react";
import { api, type Schemas } from "../api/client";
import { Action } from "../ui/Action";
import { confirm } from "../ui/confirm";
import { Panel } from "../ui/Page";
import { Reliability, type ReliabilityPoint } from "./Reliability";
import { isRefitting, type Run, waiting } from "./status";
import { useDetails } from "./useDetails";

/** Runs that were stored before refitting existed have neither. */
interface Details {
  answers_from?: string[];
  confidence?: { reliability: ReliabilityPoint[] | null } | null;
}

/** By the number of held-out splits that a run answers from, the choice that keeps it so. */
const KEEPING = ["none", "drawn", "all"] as const;
const and = new Intl.ListFormat("en-GB");

export function Answering({ run }: { run: Run }) {
  const details = useDetails<Details>(run);
  if (!details) return null;
  const splits = details.answers_from ?? ["train"];
  const points = details.confidence?.reliability;
  return (
    <SimpleGrid cols={{ base: 1, sm: points ? 2 : 1 }} style={{ alignItems: "start" }}>
      <Panel
        title="Which model answers"
        actions={<RefitActions run={run} splits={splits} hasConfidence={Boolean(points)} />}
      >
        <Text size="sm">
          The metrics describe the model that was trained on train alone.{" "}
          {splits.length > 1
            ? `Predictions, discoveries and vectors come from a copy that was refitted on ${and.format(splits)}. It puts those facts first, as known.`
            : "Predictions, discoveries and vectors come from that model too, so valid and test stay held out."}{" "}
          {run.refit_deferred && "A sweep refits only its best run, and any that gets an alias."}
        </Text>
        {isRefitting(run) && (
          <Text size="sm" c="dimmed" role="status">
            {run.refit?.waiting_for ? waiting(run.refit.waiting_for) : "Refitting."} Until it ends,
            the run answers as it does now.
          </Text>
        )}
        {run.refit?.error && (
          <Alert color="red" title="The refit failed" className="name">
            {run.refit.error}
          </Alert>
        )}
      </Panel>
      {points && <Reliability points={points} />}
    </SimpleGrid>
  );
}

function RefitActions({
  run,
  splits,
  hasConfidence,
}: {
  run: Run;
  splits: string[];
  hasConfidence: boolean;
}) {
  const refit = api.useMutation("post", "/api/runs/{id}/refit");
  const cancel = api.useMutation("delete", "/api/runs/{id}/refit");
  const params = { path: { id: run.id } };
  const start = (splits: Schemas["Refit"]["splits"]) => refit.mutate({ params, body: { splits } });
  const question = {
    title: `Refit run ${run.id} on every fact?`,
    consequence: "Its answers will change, also under its aliases. Its metrics stay as they are.",
    action: "Refit",
  };
  if (isRefitting(run)) {
    return (
      <Action icon={Square} onClick={() => cancel.mutate({ params })}>
        Stop refitting
      </Action>
    );
  }
  return (
    <>
      {splits.length < 3 && (
        <Action icon={RefreshCw} onClick={async () => (await confirm(question)) && start("all")}>
          Refit on every fact
        </Action>
      )}
      {!hasConfidence && (
        <Action icon={Gauge} onClick={() => start(KEEPING[splits.length - 1] ?? "all")}>
          Fit a confidence
        </Action>
      )}
    </>
  );
}
