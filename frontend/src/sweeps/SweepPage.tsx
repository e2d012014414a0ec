import { Alert, Grid, Group, Paper } from "@mantine/core";
import { useParams } from "react-router";
import { api, LIVE } from "../api/client";
import { trainedOn } from "../datasets/dataset";
import { count, duration, setting } from "../format";
import { selection } from "../runs/selection";
import { StatusBadge } from "../runs/status";
import { Facts, Figures } from "../ui/Facts";
import { ModelName } from "../ui/ModelName";
import { Page, Panel } from "../ui/Page";
import { Loaded } from "../ui/states";
import { TextLink } from "../ui/text";
import { BestSoFar } from "./BestSoFar";
import { Importance } from "./Importance";
import { Parallel } from "./Parallel";
import { SweepActions } from "./SweepActions";
import { bySetting, spacesText } from "./spaceText";
import {
  isChanging,
  SAMPLERS,
  type Sweep,
  SweepProgress,
  seedCount,
  sweepName,
  withDeviation,
} from "./status";
import { Configurations, Trials } from "./tables";
import { useSweepList } from "./useSweepList";

export function SweepPage() {
  const query = api.useQuery(
    "get",
    "/api/sweeps/{id}",
    { params: { path: { id: Number(useParams().id) } } },
    { refetchInterval: ({ state }) => (state.data && isChanging(state.data) ? LIVE : false) },
  );
  return (
    <Loaded query={query} height={420}>
      {(sweep) => <SweepDetails key={sweep.id} sweep={sweep} />}
    </Loaded>
  );
}

function SweepDetails({ sweep }: { sweep: Sweep }) {
  const { best, plan, spaces, started_at, finished_at } = sweep;
  const trials = useSweepList(sweep, "trials");
  const searches = bySetting(spaces).size > 0 || Object.keys(spaces).length > 1;
  const ended = finished_at ? Date.parse(finished_at) : Date.now();
  return (
    <Page
      title={sweepName(sweep)}
      about={
        <Group gap="xs">
          <StatusBadge run={sweep} />
          {Object.keys(spaces).map((model) => (
            <ModelName key={model} model={model} />
          ))}
          <span>
            on <TextLink to={`/?dataset=${sweep.dataset_id}`}>{trainedOn(sweep)}</TextLink>,{" "}
            {plan.recipe} recipe{searches && `, ${SAMPLERS[plan.sampler ?? "tpe"]} search`}
          </span>
        </Group>
      }
      actions={<SweepActions sweep={sweep} />}
    >
      <Paper withBorder p="md">
        <SweepProgress sweep={sweep} size="sm" />
      </Paper>
      {sweep.error && (
        <Alert color="red" title="This sweep failed" className="name">
          {sweep.error}
        </Alert>
      )}
      <Figures
        entries={[
          [
            "Best validation MRR",
            withDeviation(best?.valid_mrr, best?.valid_mrr_deviation),
            selection(sweep.plan.config ?? {}),
          ],
          [
            "Its test MRR",
            withDeviation(best?.test?.mrr, best?.test_deviation?.mrr),
            selection(sweep.plan.config ?? {}),
          ],
          ["Epochs trained", count(sweep.epochs)],
          [
            "Time",
            duration(started_at ? Math.max(0, ended - Date.parse(started_at)) / 1000 : null),
          ],
        ]}
      />
      <Loaded query={trials} height={300}>
        {({ items }) => (
          <>
            {searches && (
              <>
                <Grid>
                  <Grid.Col span={{ base: 12, md: 8 }}>
                    <BestSoFar trials={items} />
                  </Grid.Col>
                  <Grid.Col span={{ base: 12, md: 4 }}>
                    <Importance sweep={sweep} />
                  </Grid.Col>
                </Grid>
                <Parallel sweep={sweep} trials={items} />
              </>
            )}
            {best && seedCount(best) > 1 && <Configurations sweep={sweep} />}
            <Trials sweep={sweep} trials={items} />
          </>
        )}
      </Loaded>
      <Panel title="Plan" about="Every other setting comes from the recipe.">
        <Facts
          entries={[
            ...[...bySetting(spaces)].map(([name, each]): [string, string] => [
              name,
              spacesText(each),
            ]),
            ...Object.entries(plan.config ?? {}).map(([name, value]): [string, string] => [
              name,
              setting(value),
            ]),
            ["Time budget", plan.seconds ? duration(plan.seconds) : "None"],
            ["Device", sweep.device],
          ]}
        />
      </Panel>
    </Page>
  );
}
