import { Alert, Group, Paper, SimpleGrid, Stack } from "@mantine/core";
import { SearchX } from "lucide-react";
import { Navigate, useParams } from "react-router";
import { api, LIVE } from "../api/client";
import { ModelDetails } from "../evidence/ModelDetails";
import { count, duration, moment, plural, share, size } from "../format";
import { Acceptance } from "../review/Acceptance";
import { type Entries, Figures } from "../ui/Facts";
import { Page } from "../ui/Page";
import { Empty, Loaded } from "../ui/states";
import { AliasBadges } from "../ui/Tags";
import { Aliases } from "./Aliases";
import { Annotations } from "./Annotations";
import { Answering } from "./Answering";
import { Breakdown } from "./Breakdown";
import { Classification } from "./Classification";
import { Curves } from "./Curves";
import { Log } from "./Log";
import { isMissing } from "./lineage";
import { OriginBadge, SelfReported } from "./origins";
import { Configuration, Environment, Origin, Repeat } from "./provenance";
import { RunActions } from "./RunActions";
import { selection } from "./selection";
import {
  hasModel,
  isLive,
  isRefitting,
  isSelfReported,
  type Run,
  RunProgress,
  StatusBadge,
} from "./status";

export function RunPage() {
  const { id = "" } = useParams();
  const query = api.useQuery(
    "get",
    "/api/runs/{id}",
    { params: { path: { id } } },
    {
      refetchInterval: ({ state: { data } }) =>
        data && (isLive(data) || isRefitting(data)) ? LIVE : false,
      // Where an alias led last time says nothing of where it leads now.
      ...(!Number(id) && { gcTime: 0 }),
    },
  );
  if (isMissing(query.error)) {
    return (
      <Empty
        icon={SearchX}
        title={`There is no run ${id}`}
        next={{ to: "/runs", label: "See all runs" }}
      >
        It may have been deleted, or the address may hold a slip.
      </Empty>
    );
  }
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

const stoppedEarly = ({ status, origin, epoch, config }: Run) =>
  origin === "trained" &&
  status === "succeeded" &&
  Boolean(config.patience) &&
  !config.base_run &&
  epoch < Number(config.epochs);

function RunDetails({ run }: { run: Run }) {
  const { valid, test } = run.metrics ?? {};
  const training: Entries = [
    ["Best epoch", `${count(run.best_epoch)} of ${count(run.epoch)}`],
    [
      "Training time",
      duration(run.training_seconds),
      run.inherited_seconds > 0 &&
        `${duration(run.inherited_seconds)} of it in the runs it is built on`,
    ],
  ];
  return (
    <Page
      title={`Run ${run.id}`}
      about={
        <Group gap="xs">
          <StatusBadge run={run} />
          <OriginBadge run={run} />
          <AliasBadges aliases={run.aliases} />
          <Origin run={run} />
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
          {run.error}{" "}
          {run.origin === "trained" &&
            "Clone it to change its settings, or resume it if the cause has passed."}
        </Alert>
      )}
      {run.freed_at && (
        <Alert color="gray" role="note" title="Its model was deleted to free space">
          That was on {moment(run.freed_at)}. Its metrics, curves and log stay. Clone it to train it
          again.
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
            ...(run.origin === "trained" ? training : []),
            ["Parameters", size(run.parameter_count)],
          ]}
        />
      )}
      {selection(run.config) && (
        <Alert color="gray" role="note">
          Its validation curve and its best epoch go by the ranks {selection(run.config)}.
        </Alert>
      )}
      {isSelfReported(run) && <SelfReported run={run} />}
      {stoppedEarly(run) && (
        <Alert color="gray" role="note" title="Training stopped early">
          It ended after {count(run.epoch)} of {plural(Number(run.config.epochs), "epoch")}, because{" "}
          {plural(Number(run.config.patience), "validation")} in a row brought no improvement. The
          model is that of its best epoch. To go on, choose “Train longer” and raise the patience.
        </Alert>
      )}
      {hasModel(run) && <Answering run={run} />}
      {((isLive(run) && run.origin === "trained") || isSelfReported(run) || run.epoch > 0) && (
        <Curves runs={[{ ...run, name: `Run ${run.id}` }]} live={isLive(run)} />
      )}
      {(valid || test) && <Breakdown run={run} />}
      <Classification run={run} />
      {run.status === "succeeded" && <Acceptance run={run.id} />}
      {hasModel(run) && <ModelDetails run={run} />}
      <Log run={run} />
      <SimpleGrid cols={{ base: 1, sm: 2 }} style={{ alignItems: "start" }}>
        <Configuration run={run} />
        <Stack>
          <Annotations run={run} />
          {hasModel(run) && <Aliases run={run} />}
          <Repeat run={run} />
          <Environment run={run} />
        </Stack>
      </SimpleGrid>
    </Page>
  );
}
