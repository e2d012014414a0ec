import { Grid, Group, Paper, Stack, Text } from "@mantine/core";
import { Waypoints } from "lucide-react";
import { useEffect } from "react";
import { api, type Schemas } from "../api/client";
import { AnsweredBy } from "../ask/AnsweredBy";
import { Answers } from "../ask/Answers";
import { CONFIDENCE } from "../ask/confidence";
import { ModelPage } from "../ask/ModelPage";
import { NameInput } from "../ask/NameInput";
import { modelChoice } from "../ask/question";
import { Types } from "../ask/types";
import { percent } from "../format";
import { type Column, DataTable } from "../ui/DataTable";
import { Facts } from "../ui/Facts";
import { Panel } from "../ui/Page";
import { Empty, Loaded } from "../ui/states";
import { Aside } from "../ui/text";
import { useUrlState } from "../ui/useUrlState";
import { Fact } from "./Fact";
import { KnownFacts } from "./KnownFacts";
import { WhyLink } from "./links";
import { Neighbourhood } from "./Neighbourhood";

const DEFAULTS = { dataset: "", run: "", entity: "" };

export function EntityPage() {
  const [state, change] = useUrlState(DEFAULTS);
  // biome-ignore lint/correctness/useExhaustiveDependencies: each entity's page starts at its top.
  useEffect(() => void scrollTo(0, 0), [state.entity]);
  return (
    <ModelPage
      title="Entity"
      about="What the graph knows of one entity, and what it may lack"
      wanted={state}
      onDataset={(dataset) => change({ ...DEFAULTS, dataset })}
    >
      {({ reference, dataset }) => (
        <>
          <Group maw={480}>
            <NameInput
              dataset={dataset.id}
              kind="entity"
              label="Entity"
              value={state.entity}
              onChange={(entity) => change({ dataset: reference, entity })}
            />
          </Group>
          {state.entity ? (
            <Entity {...state} dataset={reference} />
          ) : (
            <Paper withBorder>
              <Empty icon={Waypoints} title="Choose an entity">
                Type any part of a label or an id.
              </Empty>
            </Paper>
          )}
        </>
      )}
    </ModelPage>
  );
}

const MISSING: Column<Schemas["LabelledFact"]>[] = [
  { key: "fact", label: "Fact", cell: (fact) => <Fact fact={fact} /> },
  {
    key: "confidence",
    label: "Confidence",
    numeric: true,
    cell: ({ confidence }) => (confidence == null ? "–" : percent(confidence)),
  },
  { key: "why", label: "Evidence", width: 70, cell: (fact) => <WhyLink fact={fact} /> },
];

function Entity(asked: typeof DEFAULTS) {
  const query = { entity: asked.entity, ...modelChoice(asked) };
  return (
    <Loaded query={api.useQuery("get", "/api/entity", { params: { query } })} height={500}>
      {(page) => (
        <>
          <Panel
            title={page.label}
            about={
              <>
                <Types types={page.types} />
                {page.entity !== page.label && page.entity}
              </>
            }
          >
            {page.description && <Text className="name">{page.description}</Text>}
            {Object.keys(page.attributes).length > 0 && (
              <Facts entries={Object.entries(page.attributes)} />
            )}
            <Neighbourhood page={page} />
          </Panel>
          <Grid>
            <Grid.Col span={{ base: 12, md: 7 }}>
              <KnownFacts page={page} />
            </Grid.Col>
            <Grid.Col span={{ base: 12, md: 5 }}>
              <Stack>
                <Panel title="Likeliest missing facts">
                  <DataTable
                    label="Likeliest missing facts"
                    columns={MISSING}
                    rows={page.missing}
                    rowKey={({ head, relation, tail }) => JSON.stringify([head, relation, tail])}
                  />
                  <Aside>
                    <AnsweredBy answer={page} asked={asked} /> {CONFIDENCE}
                  </Aside>
                </Panel>
                {page.similar.length > 0 && (
                  <Panel title="Similar entities" about="In the model's vectors">
                    <Answers label="Similar entities" answers={page.similar} scoreName="Cosine" />
                  </Panel>
                )}
              </Stack>
            </Grid.Col>
          </Grid>
        </>
      )}
    </Loaded>
  );
}
