import { Badge, Progress, Stack, Text } from "@mantine/core";
import type { Schemas } from "../api/client";
import { count, duration } from "../format";

export type Run = Schemas["Run"];

export const STATUSES = {
  queued: { label: "Queued", color: "gray" },
  running: { label: "Running", color: "blue" },
  succeeded: { label: "Succeeded", color: "teal" },
  failed: { label: "Failed", color: "red" },
  cancelled: { label: "Cancelled", color: "orange" },
  pruned: { label: "Pruned", color: "gray" },
} satisfies Record<Run["status"] | "pruned", unknown>;

const PHASES = {
  preparing: "Preparing",
  encoding: "Encoding the texts",
  reranking: "Weighing evidence",
  evaluating: "Ranking the held-out triples",
  finishing: "Refitting and fitting the confidence",
  saving: "Saving the model",
};

export const isLive = ({ status }: { status: string }) =>
  status === "queued" || status === "running";

export const isSelfReported = ({ origin }: Run) => origin === "self_reported";

/** Whether it has a model to ask, and results that the service measured. */
export const hasModel = (run: Run) =>
  run.status === "succeeded" && !isSelfReported(run) && !run.freed_at;

export const isRefitting = ({ refit }: Run) => refit !== null && isLive(refit);

type HasStatus = Pick<Run, "status"> & Partial<Pick<Run, "pruned" | "cancel_requested">>;

export function StatusBadge({ run }: { run: HasStatus }) {
  const { label, color } = STATUSES[run.pruned ? "pruned" : run.status];
  return <Badge color={color}>{isLive(run) && run.cancel_requested ? "Cancelling" : label}</Badge>;
}

/** The service's reason why a job is still queued, as a sentence. */
export const waiting = (reason: string) =>
  `Waiting for ${reason.replaceAll("`", "").replace(/^A/, "a")}`;

function activity(run: Run): string {
  const { waiting_for, phase, epoch, config, progress } = run;
  if (waiting_for) return waiting(waiting_for);
  if (phase !== "training") return PHASES[phase ?? "preparing"];
  const epochs = Number(config.epochs);
  if (!(epochs > epoch) && isSelfReported(run)) return `Epoch ${count(epoch)} reported`;
  const place = `Epoch ${count(Math.min(epoch + 1, epochs))} of ${count(epochs)}`;
  if (epoch === 0) return place;
  const perEpoch = (run.training_seconds - run.inherited_seconds) / epoch;
  const left = perEpoch * epochs * (1 - progress);
  // Early stopping can only make it shorter.
  return `${place} · ${config.patience ? "up to" : "about"} ${duration(left)} left`;
}

export function RunProgress({ run, size }: { run: Run; size: "xs" | "sm" }) {
  return (
    <Stack gap={4} miw={180}>
      <Text size={size} c="dimmed">
        {activity(run)}
      </Text>
      {run.status === "running" && (
        <Progress
          size={size === "xs" ? "sm" : "lg"}
          value={100 * run.progress}
          aria-label="Progress"
          transitionDuration={600}
        />
      )}
    </Stack>
  );
}
