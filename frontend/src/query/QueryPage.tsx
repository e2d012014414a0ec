import { Alert, Badge, Group, Paper, Stack, Text } from "@mantine/core";
import { useClipboard } from "@mantine/hooks";
import { Check, Link2, Route } from "lucide-react";
import { api, type Schemas } from "../api/client";
import { AnsweredBy } from "../ask/AnsweredBy";
import { CONFIDENCE } from "../ask/confidence";
import { ModelPage } from "../ask/ModelPage";
import { modelChoice } from "../ask/question";
import { ShortlistMenu } from "../ask/ShortlistMenu";
import { Fact, isVariable, Known } from "../entity/Fact";
import { EntityLink, WhyLink } from "../entity/links";
import { percent, plural } from "../format";
import { Action } from "../ui/Action";
import { Choice } from "../ui/Choice";
import { type Column, DataTable, numberColumn } from "../ui/DataTable";
import { Panel } from "../ui/Page";
import { curl, Snippet } from "../ui/Snippet";
import { Empty, Loaded } from "../ui/states";
import { Aside } from "../ui/text";
import { type UrlChange, useUrlState } from "../ui/useUrlState";
import { Builder } from "./Builder";
import { DEFAULTS, questionIn, type State } from "./conditions";

export function QueryPage() {
  const [given, changeUrl] = useUrlState(DEFAULTS);
  return (
    <ModelPage
      title="Query"
      about="Entities that meet several conditions, through known and predicted facts"
      wanted={given}
      onDataset={(dataset) => changeUrl({ ...DEFAULTS, dataset })}
    >
      {({ reference, dataset, runs }) => {
        const state = { ...given, dataset: reference };
        const change = (changes: Partial<State>) => changeUrl({ dataset: reference, ...changes });
        const question = questionIn(state);
        return (
          <>
            <Builder dataset={dataset} runs={runs} state={state} change={change} />
            {question ? (
              <Results question={question} state={state} change={change} />
            ) : (
              <Paper withBorder>
                <Empty icon={Route} title="Choose a relation and a tail">
                  ?x stands for what you are looking for. To go a step further, choose a new
                  variable as the tail, and then add a condition about that.
                </Empty>
              </Paper>
            )}
          </>
        );
      }}
    </ModelPage>
  );
}

interface Props {
  question: Schemas["Conditions"];
  state: State;
  change: UrlChange<State>;
}

function Results({ question, state, change }: Props) {
  const clipboard = useClipboard();
  const body = { ...question, ...modelChoice(state) };
  const query = api.useQuery("post", "/query", { body });
  const found = query.data;
  return (
    <Panel
      title="Answers"
      about={
        found && (
          <>
            <AnsweredBy answer={found} asked={state} /> An answer's confidence is the product of its
            facts'.{" "}
            {found.estimated
              ? "This run has no confidence, so these are estimates from its scores."
              : CONFIDENCE}
          </>
        )
      }
      actions={
        <>
          <Choice
            label="Number of answers"
            options={{ 10: "10", 25: "25", 100: "100", [state.k]: state.k }}
            value={state.k}
            onChange={(k) => change({ k })}
          />
          {isSecureContext && (
            <Action
              icon={clipboard.copied ? Check : Link2}
              onClick={() => clipboard.copy(location.href)}
            >
              {clipboard.copied ? "Copied" : "Copy link"}
            </Action>
          )}
          {found && <ShortlistMenu of={{ query: question, ...modelChoice(state) }} />}
        </>
      }
    >
      <Loaded query={query} height={400}>
        {(data) => <AnswerTable found={data} />}
      </Loaded>
      <Snippet text={curl("/query", body)} />
    </Panel>
  );
}

function AnswerTable({ found }: { found: Schemas["QueryAnswers"] }) {
  const { answers, unlikely } = found;
  if (answers.length === 0) return <Text c="dimmed">Nothing meets these conditions.</Text>;
  const columns: Column<Schemas["QueryAnswer"]>[] = [
    { key: "#", label: "#", width: 24, cell: (row) => <Aside>{answers.indexOf(row) + 1}</Aside> },
    {
      key: "name",
      label: "Name",
      cell: ({ entity, label }) => <EntityLink id={entity} label={label} fw={600} />,
    },
    { ...numberColumn("Confidence", ({ confidence }) => percent(confidence)), width: 80 },
    {
      key: "kind",
      label: "Answer",
      width: 110,
      cell: ({ proofs }) =>
        proofs ? (
          <Badge color="gray" title={`Known facts lead to it in ${plural(proofs, "way")}`}>
            Proven
          </Badge>
        ) : (
          <Badge>Predicted</Badge>
        ),
    },
    {
      key: "facts",
      label: "Facts that lead to it",
      cell: ({ facts }) => (
        <Stack gap={2} miw={240}>
          {[...facts.entries()].map(([place, fact]) => (
            <Support key={place} fact={fact} />
          ))}
        </Stack>
      ),
    },
  ];
  return (
    <>
      {unlikely && (
        <Alert color="gray" role="note" title="No predicted answer is likely">
          Those marked as predicted are only the least unlikely.
        </Alert>
      )}
      <DataTable label="Answers" columns={columns} rows={answers} rowKey={({ entity }) => entity} />
    </>
  );
}

function Support({ fact }: { fact: Schemas["SupportingFact"] }) {
  const isGiven = fact.known && fact.confidence === 1;
  return (
    <Group gap="2px 8px">
      <Fact fact={fact} />
      {isGiven ? <Aside>known</Aside> : <b>{percent(fact.confidence ?? 0)}</b>}
      {!isGiven && fact.known && <Known split={fact.known} heldOut />}
      {!isGiven && ![fact.head, fact.tail].some(isVariable) && <WhyLink fact={fact} />}
    </Group>
  );
}
