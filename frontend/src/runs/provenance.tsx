import { Text } from "@mantine/core";
import { api } from "../api/client";
import { trainedOn } from "../datasets/dataset";
import { count, moment, setting } from "../format";
import { Facts } from "../ui/Facts";
import { ModelName } from "../ui/ModelName";
import { Panel } from "../ui/Page";
import { Snippet } from "../ui/Snippet";
import { TextLink } from "../ui/text";
import { EarlierRun } from "./lineage";
import { canRepeat } from "./origins";
import type { Run } from "./status";

export function Origin({ run }: { run: Run }) {
  const isOurs = run.origin === "trained";
  const earlier =
    isOurs && (run.extends ?? run.start_from ?? (run.config.base_run as number | null));
  const how = run.extends ? "extending" : run.start_from ? "starting from" : "re-ranking";
  return (
    <span>
      <ModelName model={run.model} /> on{" "}
      <TextLink to={`/?dataset=${run.dataset_id}`}>{trainedOn(run)}</TextLink>
      {isOurs && `, ${run.recipe} recipe`}
      {run.sweep_id && (
        <>
          , trial {run.trial} of{" "}
          <TextLink to={`/sweeps/${run.sweep_id}`}>sweep {run.sweep_id}</TextLink>
        </>
      )}
      {earlier && (
        <>
          , {how} <EarlierRun id={earlier} />
        </>
      )}
    </span>
  );
}

export function Configuration({ run }: { run: Run }) {
  const { base_run: base } = run.config;
  const unused = base ? ` Those of the base, such as dim, are run ${base}'s.` : "";
  return (
    <Panel
      title="Configuration"
      about={
        run.origin === "trained"
          ? `Bold settings were submitted; the rest came from the recipe.${unused}`
          : "As its sender stated it."
      }
    >
      <Facts
        entries={Object.entries(run.config)
          .filter(([name]) => !run.unused_settings.includes(name))
          .map(([name, value]) => [
            name,
            <Text key={name} span inherit fw={name in run.overrides ? 700 : undefined}>
              {setting(value)}
            </Text>,
          ])}
      />
    </Panel>
  );
}

export function Repeat({ run }: { run: Run }) {
  const { data } = api.useQuery(
    "get",
    "/api/runs/{id}/repeat",
    { params: { path: { id: run.id } } },
    { enabled: canRepeat(run), staleTime: "static" },
  );
  if (!data?.command) return null;
  return (
    <Panel title="Repeat it" about="Trains with the same settings on the same version.">
      <Snippet text={data.command} />
    </Panel>
  );
}

export function Environment({ run }: { run: Run }) {
  return (
    <Panel title="Environment">
      <Facts
        entries={[
          [
            "Device",
            run.origin === "trained"
              ? (run.device_name ?? `${run.device} (asked for)`)
              : "elsewhere",
          ],
          ["Worker", setting(run.worker ?? undefined)],
          ["Attempts", count(run.attempt)],
          ["Submitted", moment(run.created_at)],
          ["By", run.created_by ?? "Not recorded"],
          ["Started", moment(run.started_at)],
          ["Ended", moment(run.finished_at)],
          ...Object.entries(run.versions ?? {}),
        ]}
      />
    </Panel>
  );
}
