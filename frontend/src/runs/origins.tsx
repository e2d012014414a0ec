import { Badge, Text } from "@mantine/core";
import { duration } from "../format";
import { Facts } from "../ui/Facts";
import { Panel } from "../ui/Page";
import type { Run } from "./status";

const ORIGINS = {
  published: ["Trained elsewhere", "violet", "Trained with kgmodels elsewhere, and measured here"],
  imported: ["Imported", "violet", "Another toolkit's vectors, measured here"],
  self_reported: ["Self-reported", "orange", "The service has not checked this run's figures"],
} as const;

/** Whether the service could train it again: it must know all that went into it. */
export const canRepeat = ({ origin, unused_settings }: Run) =>
  origin === "trained" || (origin === "published" && unused_settings.length === 0);

export function OriginBadge({
  run: { origin = "trained" },
}: {
  run: Partial<Pick<Run, "origin">>;
}) {
  if (origin === "trained") return null;
  const [label, color, meaning] = ORIGINS[origin];
  return (
    <Badge color={color} title={meaning}>
      {label}
    </Badge>
  );
}

interface FigureProps {
  measured?: number;
  reported?: number;
  format: (value?: number) => string;
}

/** A figure that the service measured, or else, set apart, the one that the run reported. */
export function Figure({ measured, reported, format }: FigureProps) {
  if (reported === undefined) return format(measured);
  return (
    <Text span inherit fs="italic" c="dimmed" title="Self-reported">
      {format(reported)}
    </Text>
  );
}

export function SelfReported({ run }: { run: Run }) {
  return (
    <Panel
      title="Self-reported figures"
      about="This run trains elsewhere. The service has not checked its figures and has no model of it, so it is on no leaderboard and answers no predictions. For those, publish its model."
    >
      <Facts
        entries={[
          ...Object.entries(run.reported ?? {}).map(([name, value]): [string, string] => [
            name,
            String(Number(value.toPrecision(4))),
          ]),
          ["Time", duration(run.training_seconds)],
        ]}
      />
    </Panel>
  );
}
