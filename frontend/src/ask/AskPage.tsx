import {
  Anchor,
  Grid,
  Group,
  Input,
  Paper,
  Select,
  SimpleGrid,
  Stack,
  Switch,
  Text,
} from "@mantine/core";
import { useClipboard } from "@mantine/hooks";
import { Check, Link2, Search, Trophy } from "lucide-react";
import { Link } from "react-router";
import { api, type Schemas } from "../api/client";
import { type Dataset, DatasetSelect, WithDataset } from "../datasets/DatasetChoice";
import { share } from "../format";
import { Action } from "../ui/Action";
import { useModels } from "../ui/ModelName";
import { Page, Panel } from "../ui/Page";
import { curl, Snippet } from "../ui/Snippet";
import { Choice } from "../ui/Switches";
import { Empty, Loaded } from "../ui/states";
import { type UrlChange, useUrlState } from "../ui/useUrlState";
import { Answers } from "./Answers";
import { NameInput, useLabel } from "./NameInput";
import {
  DEFAULTS,
  givenParts,
  goOn,
  PARTS,
  type Part,
  type Question,
  subjectPart,
  turn,
} from "./question";

interface Props {
  dataset: Dataset;
  question: Question;
  change: UrlChange<Question>;
}

export function AskPage() {
  const [question, change] = useUrlState(DEFAULTS);
  return (
    <WithDataset wanted={question.dataset}>
      {(dataset) => (
        <Ask
          key={dataset.id}
          dataset={dataset}
          question={question}
          change={(changes) => change({ dataset: String(dataset.id), ...changes })}
        />
      )}
    </WithDataset>
  );
}

function Ask({ dataset, question, change }: Props) {
  const board = api.useQuery("get", "/api/leaderboard", {
    params: { query: { dataset: String(dataset.id) } },
  });
  return (
    <Page
      title="Predict"
      about="Give two parts of a fact, and a trained model ranks the third"
      actions={
        <DatasetSelect
          dataset={dataset}
          w={240}
          onChange={(id) => change({ ...DEFAULTS, dataset: id })}
        />
      }
    >
      <Loaded query={board}>
        {({ items }) =>
          items.length === 0 ? (
            <Empty
              icon={Trophy}
              title="No model to ask yet"
              next={{ to: `/new?dataset=${dataset.id}`, label: "Start a run" }}
            >
              Predictions need a finished run on this dataset.
            </Empty>
          ) : (
            <>
              <QuestionForm dataset={dataset} question={question} change={change} runs={items} />
              <Grid>
                <Grid.Col span={{ base: 12, md: 8 }}>
                  <Predictions dataset={dataset} question={question} change={change} />
                </Grid.Col>
                <Grid.Col span={{ base: 12, md: 4 }}>
                  <Nearest dataset={dataset} question={question} change={change} />
                </Grid.Col>
              </Grid>
            </>
          )
        }
      </Loaded>
    </Page>
  );
}

function QuestionForm({ dataset, question, change, runs }: Props & { runs: Schemas["Entry"][] }) {
  const { title } = useModels();
  const choices = new Map([
    ["", "Champion, else the leader"],
    ...runs.map(
      ({ id, model, valid_mrr }) =>
        [String(id), `Run ${id} · ${title(model)} · ${share(valid_mrr)}`] as const,
    ),
  ]);
  if (!choices.has(question.run)) choices.set(question.run, `Run ${question.run}`);
  return (
    <Paper withBorder p="md">
      <Stack gap="sm">
        <Group gap="xs">
          <Choice
            label="Find"
            options={{ tail: "Find tails", head: "Find heads", relation: "Find relations" }}
            value={question.find}
            onChange={(find) => change(turn(question, find))}
          />
          <Switch
            size="xs"
            label="Only new facts"
            checked={question.novel === "true"}
            onChange={({ target }) => change({ novel: String(target.checked) })}
          />
          <Select
            size="xs"
            ml="auto"
            w={230}
            aria-label="Run"
            allowDeselect={false}
            data={[...choices].map(([value, label]) => ({ value, label }))}
            value={question.run}
            onChange={(run) => change({ run: run ?? "" })}
          />
        </Group>
        <SimpleGrid cols={{ base: 1, sm: 3 }}>
          {(Object.keys(PARTS) as Part[]).map((part) =>
            part === question.find ? (
              <Input.Wrapper key={part} label={PARTS[part]} labelElement="div">
                <Input component="div" variant="filled" aria-hidden>
                  ?
                </Input>
              </Input.Wrapper>
            ) : (
              <NameInput
                key={part}
                dataset={dataset.id}
                kind={part === "relation" ? "relation" : "entity"}
                label={PARTS[part]}
                value={question[part]}
                onChange={(name) => change({ [part]: name })}
              />
            ),
          )}
        </SimpleGrid>
      </Stack>
    </Paper>
  );
}

const modelChoice = (dataset: Dataset, { run }: Question) =>
  run ? { run } : { dataset: String(dataset.id) };

function Predictions({ dataset, question, change }: Props) {
  const clipboard = useClipboard();
  const given = givenParts(question.find);
  const complete = given.every((part) => question[part]);
  const query = {
    ...Object.fromEntries(given.map((part) => [part, question[part]])),
    ...modelChoice(dataset, question),
    k: Number(question.k),
    novel: question.novel === "true",
  };
  const answer = api.useQuery("get", "/predict", { params: { query } }, { enabled: complete });
  if (!complete) {
    return (
      <Paper withBorder>
        <Empty icon={Search} title={`Choose a ${given.join(" and a ")}`}>
          Type any part of a label or an id. Then click an answer to go on from it.
        </Empty>
      </Paper>
    );
  }
  const run = answer.data?.run;
  const asText = new URLSearchParams(
    Object.entries(query).map(([key, value]) => [key, String(value)]),
  );
  // The link names the run that answered, so that it still shows this after a new champion.
  const link = `${location.origin}/ask?${new URLSearchParams({ ...question, dataset: String(dataset.id), run: String(run) })}`;
  return (
    <Panel
      title={`Most plausible ${question.find}s`}
      about={
        run && (
          <>
            Answered by{" "}
            <Anchor component={Link} to={`/runs/${run}`}>
              run {run}
            </Anchor>
            . Scores order the answers; they are not probabilities.
          </>
        )
      }
      actions={
        <>
          <Choice
            label="Number of answers"
            options={{ 10: "10", 25: "25", 100: "100" } as Record<string, string>}
            value={question.k}
            onChange={(k) => change({ k })}
          />
          {isSecureContext && run && (
            <Action icon={clipboard.copied ? Check : Link2} onClick={() => clipboard.copy(link)}>
              {clipboard.copied ? "Copied" : "Copy link"}
            </Action>
          )}
        </>
      }
    >
      <Loaded query={answer} height={400}>
        {({ predictions }) =>
          predictions.length === 0 ? (
            <Text c="dimmed">
              Every candidate is a known fact. Switch off “Only new facts” to see them.
            </Text>
          ) : (
            <Answers
              label="Predictions"
              answers={predictions}
              scoreName="Score"
              marksKnown
              onPick={(id) => change(goOn(question, id))}
            />
          )
        }
      </Loaded>
      <Snippet text={curl(`/predict?${asText}`)} />
    </Panel>
  );
}

function Nearest({ dataset, question, change }: Props) {
  const part = subjectPart(question.find);
  const entity = question[part];
  const label = useLabel(dataset.id, "entity", entity);
  const nearest = api.useQuery(
    "get",
    "/api/nearest",
    { params: { query: { entity, ...modelChoice(dataset, question) } } },
    { enabled: entity !== "" },
  );
  return (
    <Panel
      title="Nearest entities"
      about={
        entity
          ? `Most like ${label}, in the model's vectors`
          : `Choose a ${part} to see what the model finds alike.`
      }
    >
      {entity && (
        <Loaded query={nearest} height={400}>
          {({ predictions }) => (
            <Answers
              label="Nearest entities"
              answers={predictions}
              scoreName="Cosine"
              onPick={(id) => change({ [part]: id })}
            />
          )}
        </Loaded>
      )}
    </Panel>
  );
}
