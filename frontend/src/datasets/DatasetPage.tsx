import { Anchor, Grid } from "@mantine/core";
import { Play, Search, Trophy } from "lucide-react";
import { Link, useParams } from "react-router";
import { http, type Schemas } from "../api/client";
import { count, moment } from "../format";
import { Action } from "../ui/Action";
import { type Column, DataTable } from "../ui/DataTable";
import { DeleteButton } from "../ui/DeleteButton";
import { Figures } from "../ui/Facts";
import { Page, Panel } from "../ui/Page";
import { type NumberColumn, RelationTable } from "../ui/RelationTable";
import { Loaded } from "../ui/states";
import { Audit } from "./Audit";
import { type Dataset, datasetName, useStatistics, WithDataset } from "./DatasetChoice";
import { DegreeChart } from "./DegreeChart";
import { NewVersion } from "./NewVersion";
import { LeakWarning, ReadingNotes } from "./Preview";

const SPLIT_COLUMNS: NumberColumn<Schemas["RelationCounts"]>[] = [
  { key: "train", label: "Train", value: ({ triples }) => triples.train },
  { key: "valid", label: "Valid", value: ({ triples }) => triples.valid },
  { key: "test", label: "Test", value: ({ triples }) => triples.test },
];

export function DatasetPage() {
  return (
    <WithDataset wanted={useParams().id ?? ""}>
      {(dataset) => <Details key={dataset.id} dataset={dataset} />}
    </WithDataset>
  );
}

function Details({ dataset }: { dataset: Dataset }) {
  const { id, triples, notes } = dataset;
  const statistics = useStatistics(id);
  const hubColumns: Column<Schemas["Hub"]>[] = [
    {
      key: "entity",
      label: "Entity",
      cell: ({ entity }) => (
        <Anchor
          component={Link}
          className="name"
          to={`/ask?${new URLSearchParams({ dataset: String(id), head: entity.id })}`}
        >
          {entity.label}
        </Anchor>
      ),
    },
    { key: "degree", label: "Degree", numeric: true, cell: ({ degree }) => count(degree) },
  ];
  return (
    <Page
      title={dataset.name}
      about={`Version ${dataset.version}${dataset.parent_version ? `, made from version ${dataset.parent_version}` : ""}, added ${moment(dataset.created_at)}`}
      actions={
        <>
          <Action icon={Play} to={`/new?dataset=${id}`}>
            Train a model
          </Action>
          <Action icon={Trophy} to={`/?dataset=${id}`}>
            Leaderboard
          </Action>
          <Action icon={Search} to={`/ask?dataset=${id}`}>
            Predict
          </Action>
          <NewVersion dataset={dataset} />
          <DeleteButton
            title={`Delete ${datasetName(dataset)}?`}
            loses="This version will be removed, with all of its runs and their models."
            remove={() =>
              http.DELETE("/api/datasets/{dataset}", {
                params: { path: { dataset: String(id) }, query: { with_runs: true } },
              })
            }
            leaveTo="/datasets"
          />
        </>
      }
    >
      <Figures
        entries={[
          ["Entities", count(dataset.entities)],
          ["With a description", count(dataset.described)],
          ["Relations", count(dataset.relations)],
          ["Train triples", count(triples.train)],
          ["Validation triples", count(triples.valid)],
          ["Test triples", count(triples.test)],
        ]}
      />
      <LeakWarning warning={dataset.warning} />
      <ReadingNotes notes={notes} />
      <Loaded query={statistics} height={420}>
        {({ degrees, median_degree, hubs, relations }) => (
          <>
            <Grid>
              <Grid.Col span={{ base: 12, md: 8 }}>
                <Panel
                  title="Degree distribution"
                  about={`Entities by the number of training triples they stand in. The median is ${count(median_degree)}.`}
                >
                  <DegreeChart bins={degrees} />
                </Panel>
              </Grid.Col>
              <Grid.Col span={{ base: 12, md: 4 }}>
                <Panel title="Best connected">
                  <DataTable
                    label="Best connected entities"
                    columns={hubColumns}
                    rows={hubs}
                    rowKey={({ entity }) => entity.id}
                  />
                </Panel>
              </Grid.Col>
            </Grid>
            <Panel title="Relations">
              <RelationTable
                label="Relations"
                rows={relations}
                numbers={SPLIT_COLUMNS}
                sort="train"
              />
            </Panel>
          </>
        )}
      </Loaded>
      <Audit dataset={id} />
    </Page>
  );
}
