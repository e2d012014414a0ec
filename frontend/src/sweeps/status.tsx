import { Progress, Stack, Text } from "@mantine/core";
import type { Schemas } from "../api/client";
import { count, plural, share } from "../format";
import { STATUSES } from "../runs/status";

export type Sweep = Schemas["Sweep"];
export type Trial = Schemas["Trial"];

export const SAMPLERS = { tpe: "TPE", random: "Random", grid: "Grid" };
export const PRUNED_COLOR = "#adb5bd";
const OUTCOMES = ["succeeded", "pruned", "failed", "cancelled", "running"] as const;

export const sweepName = ({ id, name }: Sweep) => name || `Sweep ${id}`;

/** A cancelled sweep's trials take a moment to follow. */
export const isChanging = ({ status, counts }: Sweep) =>
  status === "running" || Boolean(counts.running || counts.queued);

/** A seed still counts in its configuration's figures after its run is deleted. */
export const seedCount = ({ runs, deleted_runs }: Schemas["Configuration"]) =>
  runs.length + deleted_runs;

export const withDeviation = (mean?: number | null, deviation?: number | null, format = share) =>
  deviation == null ? format(mean) : `${format(mean)} ± ${format(deviation)}`;

export function SweepProgress({ sweep, size }: { sweep: Sweep; size: "xs" | "sm" }) {
  const { counts, trials, plan, status, progress } = sweep;
  const parts = OUTCOMES.filter((outcome) => counts[outcome]);
  const made = parts.reduce((sum, outcome) => sum + (counts[outcome] ?? 0), 0);
  const timed = plan.seconds && status !== "succeeded";
  // Under a time budget the number of trials is not known, and the bar is as long as the time used.
  const unit = timed ? (100 * progress) / made : 100 / trials;
  const told = parts.map((outcome) => `${count(counts[outcome])} ${outcome}`).join(", ");
  return (
    <Stack gap={4} miw={180}>
      <Text size={size} c="dimmed">
        {timed ? `${Math.round(100 * progress)}% of the budget` : plural(trials, "trial")}:{" "}
        {told || "waiting for a worker"}
      </Text>
      <Progress.Root size={size === "xs" ? "sm" : "lg"} transitionDuration={600}>
        {parts.map((outcome) => (
          <Progress.Section
            key={outcome}
            aria-label={STATUSES[outcome].label}
            color={outcome === "pruned" ? PRUNED_COLOR : STATUSES[outcome].color}
            value={unit * (counts[outcome] ?? 0)}
          />
        ))}
      </Progress.Root>
    </Stack>
  );
}
