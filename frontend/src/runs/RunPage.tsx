import { Alert, Anchor, Group, Paper, SimpleGrid, Stack, Text } from "@mantine/core";
import { Link, Navigate, useParams } from "react-router";
import { api, LIVE } from "../api/client";
import { datasetName } from "../datasets/DatasetChoice";
import { ModelDetails } from "../evidence/ModelDetails";
import { count, duration, moment, plural, setting, share, size } from "../format";
import { Facts, Figures } from "../ui/Facts";
import { ModelName } from "../ui/ModelName";
import { Page, Panel } from "../ui/Page";
import { Loaded } from "../ui/states";
import { AliasBadges } from "../ui/Tags";
import { Aliases } from "./Aliases";
import { Annotations } from "./Annotations";
import { Breakdown } from "./Breakdown";
import { Curves } from "./Curves";
import { Log } from "./Log";
import { RunActions } from "./RunActions";
import { isLive, type Run, RunProgress, StatusBadge } from "./status";

export function RunPage() {
  const { id = "" } = useParams();
  const query = api.useQuery(
    "get",
    "/api/runs/{id}",
    { params: { path: { id } } },
    {
      refetchInterval: ({ state }) => (state.data && isLive(state.data) ? LIVE : false),
      // Where an alias led last time says nothing of where it leads now.
      ...(!Number(id) && { gcTime: 0 }),
    },
  );
  return (
    <Loaded query={query} height={420}>
      {(run) =>
        String(run.id) === id ? (
          <RunDetails key={run.id} run={run} />
        ) : (
          // An alias may move, and the page must not change runs under the reader's hands.
          <Navigate to={`/runs/${run.id}${location.search}`} replace />
        )
      }
    </Loaded>
  );
}

function RunDetails({ run }: { run: Run }) {
  const { valid, test } = run.metrics ?? {};
  return (
    <Page
      title={`Run ${run.id}`}
      about={
        <Group gap="xs">
          <StatusBadge run={run} />
          <AliasBadges aliases={run.aliases} />
          <span>
            <ModelName model={run.model} /> on{" "}
            <Anchor component={Link} to={`/?dataset=${run.dataset_id}`}>
              {datasetName({ name: run.dataset, version: run.dataset_version })}
            </Anchor>
            , {run.recipe} recipe
            {run.sweep_id && (
              <>
                , trial {run.trial} of{" "}
                <Anchor component={Link} to={`/sweeps/${run.sweep_id}`}>
                  sweep {run.sweep_id}
                </Anchor>
              </>
            )}
            {run.start_from && !run.extends && (
              <>
                , starting from{" "}
                <Anchor component={Link} to={`/runs/${run.start_from}`}>
                  run {run.start_from}
                </Anchor>
              </>
            )}
            {run.extends && (
              <>
                , extending{" "}
                <Anchor component={Link} to={`/runs/${run.extends}`}>
                  run {run.extends}
                </Anchor>
              </>
            )}
          </span>
        </Group>
      }
      actions={<RunActions run={run} />}
    >
      {isLive(run) && (
        <Paper withBorder p="md">
          <RunProgress run={run} size="sm" />
        </Paper>
      )}
      {run.status === "failed" && (
        <Alert color="red" title="This run failed" className="name">
          {run.error} Clone it to change its settings, or resume it if the cause has passed.
        </Alert>
      )}
      {run.pruned && (
        <Alert color="gray" title="This trial was pruned">
          After {plural(run.epoch, "epoch")} it lagged behind the sweep's other trials on
          validation. Resume it to train it to the end.
        </Alert>
      )}
      {run.metrics && (
        <Figures
          entries={[
            ["Validation MRR", share(valid?.filtered.both.mrr)],
            ["Test MRR", share(test?.filtered.both.mrr)],
            ["Test Hits@10", share(test?.filtered.both.hits_at_10)],
            ["Best epoch", `${count(run.best_epoch)} of ${count(run.epoch)}`],
            ["Training time", duration(run.training_seconds)],
            ["Parameters", size(run.parameter_count)],
          ]}
        />
      )}
      {(isLive(run) || run.epoch > 0) && (
        <Curves runs={[{ id: run.id, name: `Run ${run.id}` }]} live={isLive(run)} />
      )}
      {(valid || test) && <Breakdown run={run} />}
      {run.status === "succeeded" && <ModelDetails run={run} />}
      <Log run={run} />
      <SimpleGrid cols={{ base: 1, sm: 2 }} style={{ alignItems: "start" }}>
        <Panel
          title="Configuration"
          about="Bold settings were submitted; the rest came from the recipe."
        >
          <Facts
            entries={Object.entries(run.config).map(([name, value]) => [
              name,
              <Text key={name} span inherit fw={name in run.overrides ? 700 : undefined}>
                {setting(value)}
              </Text>,
            ])}
          />
        </Panel>
        <Stack>
          <Annotations run={run} />
          {run.status === "succeeded" && <Aliases run={run} />}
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
        </Stack>
      </SimpleGrid>
    </Page>
  );
}
