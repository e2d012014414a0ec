import { Alert, Badge, Group, Paper, Stack } from "@mantine/core";
import { keepPreviousData } from "@tanstack/react-query";
import { SearchX, Trophy } from "lucide-react";
import { api, NOW_AND_THEN } from "../api/client";
import { useComparisonPicker } from "../compare/useComparisonPicker";
import { DatasetSelect } from "../datasets/DatasetSelect";
import { type Dataset, datasetName } from "../datasets/dataset";
import { OlderChampion, SplitWarning } from "../datasets/notices";
import { WithDataset } from "../datasets/WithDataset";
import { CLASSIFICATION, count, METRICS, plural } from "../format";
import { Page } from "../ui/Page";
import { Pager, paging } from "../ui/paging";
import { Empty, Loaded } from "../ui/states";
import { Aside, TextLink } from "../ui/text";
import { type UrlChange, useUrlState } from "../ui/useUrlState";
import { NARROWED } from "../ui/ViewSwitches";
import { BoardTable } from "./BoardTable";
import { PrunedNote } from "./PrunedNote";
import { QualityPlot } from "./QualityPlot";
import { type BoardState, boardQuery, DEFAULTS } from "./state";
import { Toolbar } from "./Toolbar";

export function LeaderboardPage() {
  const [state, change] = useUrlState(DEFAULTS);
  return (
    <WithDataset wanted={state.dataset}>
      {(dataset) => (
        <Leaderboard
          key={dataset.id}
          dataset={dataset}
          state={state}
          // With the dataset written out, a copied link shows the same board to anyone.
          change={(changes, options) =>
            change({ dataset: String(dataset.id), ...changes }, options)
          }
        />
      )}
    </WithDataset>
  );
}

interface Props {
  dataset: Dataset;
  state: BoardState;
  change: UrlChange<BoardState>;
}

function Leaderboard({ dataset, state, change }: Props) {
  const query = boardQuery(dataset.id, state);
  const picker = useComparisonPicker(query.group_seeds);
  const { pager, slice } = paging(state.page, change);
  const board = api.useQuery(
    "get",
    "/api/leaderboard",
    { params: { query: { ...query, ...slice } } },
    { placeholderData: keepPreviousData, refetchInterval: NOW_AND_THEN },
  );
  const benchmark = board.data?.benchmark;
  return (
    <Page
      title="Leaderboard"
      about={
        <Group gap="xs">
          <span>
            <TextLink to={`/datasets/${dataset.id}`}>{datasetName(dataset)}</TextLink>:{" "}
            {count(dataset.entities)} entities, {plural(dataset.relations, "relation")},{" "}
            {plural(dataset.triples.test, "test triple")}
            {dataset.inductive && ", inductive: ranked from its inference graph"}
            {dataset.split_by === "time" && ", split by time"}
            {dataset.held_out.length > 0 && `, held out from ${dataset.held_out.join(", ")}`}
          </span>
          {benchmark && <Badge color="teal">Recognised as {benchmark.name}</Badge>}
        </Group>
      }
      actions={
        <DatasetSelect
          dataset={dataset}
          w={240}
          onChange={({ id }) => change({ dataset: String(id), model: "", tag: "" })}
        />
      }
    >
      <OlderChampion dataset={dataset} />
      <SplitWarning warning={dataset.warning} />
      <Loaded query={board} height={420}>
        {(data) =>
          data.models.length === 0 ? (
            <Empty
              icon={Trophy}
              title="No finished runs yet"
              next={{ to: `/new?dataset=${dataset.id}`, label: "Start a run" }}
            >
              A run appears here when it finishes. Those on their way are under{" "}
              <TextLink to="/runs">Runs</TextLink>.
            </Empty>
          ) : (
            <>
              <Paper withBorder p="md">
                <Stack gap="sm">
                  <Toolbar
                    state={state}
                    change={change}
                    query={query}
                    models={data.models}
                    narrowed={data.narrowed}
                    compare={picker.button}
                  />
                  {NARROWED[state.protocol] && (
                    <Alert color="gray" role="note" py={8}>
                      {NARROWED[state.protocol]} {data.warning?.replace(dataset.warning ?? "", "")}
                    </Alert>
                  )}
                  {[...METRICS, ...CLASSIFICATION].some(({ key }) => key === state.sort) && (
                    <Alert color="yellow" py={8}>
                      Sorted by a test metric. Choose models by validation MRR: picking the best on
                      test makes its test figure too hopeful.
                    </Alert>
                  )}
                  {data.total === 0 ? (
                    <Empty
                      icon={SearchX}
                      title="No run matches"
                      next={{ to: `/?dataset=${dataset.id}`, label: "Clear filters" }}
                    >
                      Search looks at a run's number, model, recipe, device, tags and notes.
                    </Empty>
                  ) : (
                    <BoardTable
                      board={data}
                      offset={slice.offset}
                      state={state}
                      change={change}
                      pick={picker.column}
                    />
                  )}
                  <Pager {...pager} total={data.total} />
                  <Aside>
                    Validation MRR is{" "}
                    {NARROWED[state.protocol] ? "of these ranks too" : "filtered, over both sides"}.
                    The interval is test MRR's, over test triples; ± is the deviation over seeds.
                    Size counts parameters.
                    {dataset.negatives.test > 0 &&
                      " Accuracy and the three after it are for telling true test triples from false ones."}
                    <PrunedNote dataset={dataset.id} />
                  </Aside>
                </Stack>
              </Paper>
              {data.total > 0 && <QualityPlot query={query} />}
            </>
          )
        }
      </Loaded>
    </Page>
  );
}
