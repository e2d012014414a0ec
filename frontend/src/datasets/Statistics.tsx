import { Grid } from "@mantine/core";
import type { Schemas } from "../api/client";
import { EntityLink } from "../entity/links";
import { count } from "../format";
import { type Column, DataTable, numberColumn } from "../ui/DataTable";
import { Panel } from "../ui/Page";
import { type NumberColumn, RelationTable } from "../ui/RelationTable";
import { Loaded } from "../ui/states";
import { DegreeChart } from "./DegreeChart";
import { useStatistics } from "./dataset";

const SPLIT_COLUMNS: NumberColumn<Schemas["RelationCounts"]>[] = [
  { key: "train", label: "Train", value: ({ triples }) => triples.train },
  { key: "valid", label: "Valid", value: ({ triples }) => triples.valid },
  { key: "test", label: "Test", value: ({ triples }) => triples.test },
];

export function Statistics({ dataset }: { dataset: number }) {
  const statistics = useStatistics(dataset);
  const hubColumns: Column<Schemas["Hub"]>[] = [
    {
      key: "entity",
      label: "Entity",
      cell: ({ entity }) => (
        <EntityLink id={entity.id} label={entity.label} dataset={String(dataset)} />
      ),
    },
    numberColumn("Degree", ({ degree }) => count(degree)),
  ];
  return (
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
  );
}
