import { Text } from "@mantine/core";
import { trainedOn } from "../datasets/dataset";
import { count, moment, setting } from "../format";
import { Facts } from "../ui/Facts";
import { ModelName } from "../ui/ModelName";
import { Panel } from "../ui/Page";
import { TextLink } from "../ui/text";
import { EarlierRun } from "./lineage";
import type { Run } from "./status";
import { useUsedSettings } from "./useUsedSettings";

export function Origin({ run }: { run: Run }) {
  const earlier = run.extends ?? run.start_from ?? (run.config.base_run as number | null);
  const how = run.extends ? "extending" : run.start_from ? "starting from" : "re-ranking";
  return (
    <span>
      <ModelName model={run.model} /> on{" "}
      <TextLink to={`/?dataset=${run.dataset_id}`}>{trainedOn(run)}</TextLink>, {run.recipe} recipe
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
  const isUsed = useUsedSettings();
  const unused = base ? ` Those of the base, such as dim, are run ${base}'s.` : "";
  return (
    <Panel
      title="Configuration"
      about={`Bold settings were submitted; the rest came from the recipe.${unused}`}
    >
      <Facts
        entries={Object.entries(run.config)
          .filter(([name]) => isUsed(run, name))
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

export function Environment({ run }: { run: Run }) {
  return (
    <Panel title="Environment">
      <Facts
        entries={[
          ["Device", run.device_name ?? `${run.device} (asked for)`],
          ["Worker", setting(run.worker ?? undefined)],
          ["Attempts", count(run.attempt)],
          ["Submitted", moment(run.created_at)],
          ["Started", moment(run.started_at)],
          ["Ended", moment(run.finished_at)],
          ...Object.entries(run.versions ?? {}),
        ]}
      />
    </Panel>
  );
}
