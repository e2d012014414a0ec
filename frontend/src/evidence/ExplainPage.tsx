import { Flex, Grid, Paper, Text } from "@mantine/core";
import { CircleHelp } from "lucide-react";
import { api, type Schemas } from "../api/client";
import { AnsweredBy } from "../ask/AnsweredBy";
import { Answers } from "../ask/Answers";
import { CONFIDENCE } from "../ask/confidence";
import { ModelPage } from "../ask/ModelPage";
import { NameInput } from "../ask/NameInput";
import { modelChoice, PARTS, type Part } from "../ask/question";
import { Fact, Known } from "../entity/Fact";
import { count, percent } from "../format";
import { Choice } from "../ui/Choice";
import { Figures } from "../ui/Facts";
import { Panel } from "../ui/Page";
import { Empty, Loaded } from "../ui/states";
import { Aside } from "../ui/text";
import { useUrlState } from "../ui/useUrlState";
import { Paths } from "./Paths";

type Side = "head" | "tail";

const DEFAULTS = { dataset: "", run: "", head: "", relation: "", tail: "", side: "tail" as Side };

export function ExplainPage() {
  const [state, change] = useUrlState(DEFAULTS);
  return (
    <ModelPage
      title="Explain"
      about="Why a model believes a fact, or why it does not"
      wanted={state}
      onDataset={(dataset) => change({ ...DEFAULTS, dataset })}
    >
      {({ reference, dataset }) => (
        <>
          <Paper withBorder p="md">
            <Flex gap="sm" direction={{ base: "column", sm: "row" }}>
              {(Object.keys(PARTS) as Part[]).map((part) => (
                <NameInput
                  key={part}
                  dataset={dataset.id}
                  kind={part === "relation" ? "relation" : "entity"}
                  label={PARTS[part]}
                  value={state[part]}
                  onChange={(name) => change({ dataset: reference, [part]: name })}
                />
              ))}
            </Flex>
          </Paper>
          {state.head && state.relation && state.tail ? (
            <Explanation
              asked={{ ...state, dataset: reference }}
              onSide={(side) => change({ side })}
            />
          ) : (
            <Paper withBorder>
              <Empty icon={CircleHelp} title="Choose a head, a relation and a tail">
                It may be any fact, known or not, likely or not.
              </Empty>
            </Paper>
          )}
        </>
      )}
    </ModelPage>
  );
}

function standing({ fact, rejected, answers_from }: Schemas["Explained"]) {
  if (rejected) return "Rejected";
  return <Known split={fact.known} heldOut={!answers_from.some((split) => split === fact.known)} />;
}

function Explanation({ asked, onSide }: { asked: typeof DEFAULTS; onSide: (side: Side) => void }) {
  const { head, relation, tail, side } = asked;
  const query = { head, relation, tail, side, ...modelChoice(asked) };
  return (
    <Loaded query={api.useQuery("get", "/api/explain", { params: { query } })} height={400}>
      {(found) => (
        <>
          <Figures
            entries={[
              ["Confidence", found.fact.confidence == null ? "–" : percent(found.fact.confidence)],
              [`Rank among new ${side}s`, count(found.rank)],
              ["In the graph", standing(found)],
            ]}
          />
          <Grid>
            <Grid.Col span={{ base: 12, md: 7 }}>
              <Panel title="Paths" about={<Fact fact={found.fact} />}>
                {found.paths.length > 0 ? (
                  <Paths paths={found.paths} />
                ) : (
                  <Text c="dimmed">No path supports this fact.</Text>
                )}
                <Aside>
                  <AnsweredBy answer={found} asked={asked} /> {CONFIDENCE}
                </Aside>
              </Panel>
            </Grid.Col>
            <Grid.Col span={{ base: 12, md: 5 }}>
              <Panel
                title="Outranked by"
                actions={
                  <Choice
                    label="Ranked end"
                    options={{ tail: "Other tails", head: "Other heads" }}
                    value={side}
                    onChange={onSide}
                  />
                }
              >
                <Answers
                  label="Outranked by"
                  answers={found.outranked_by}
                  scoreName="Score"
                  answersFrom={found.answers_from}
                />
                {found.outranked_by.length === 0 && <Text c="dimmed">It is the best {side}.</Text>}
              </Panel>
            </Grid.Col>
          </Grid>
        </>
      )}
    </Loaded>
  );
}
