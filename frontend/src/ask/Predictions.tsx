import { Paper, Text } from "@mantine/core";
import { useClipboard } from "@mantine/hooks";
import { Check, Link2, Search } from "lucide-react";
import { api } from "../api/client";
import { supposedFacts } from "../facts/supposing";
import { Action } from "../ui/Action";
import { Choice } from "../ui/Choice";
import { Panel } from "../ui/Page";
import { curl, Snippet } from "../ui/Snippet";
import { Empty, Loaded } from "../ui/states";
import { Aside } from "../ui/text";
import { AnsweredBy } from "./AnsweredBy";
import { CONFIDENCE } from "./confidence";
import { LikelyAnswers } from "./LikelyAnswers";
import { type AskProps, givenParts, goOn, isNew, modelChoice } from "./question";
import { ShortlistMenu } from "./ShortlistMenu";

export function Predictions({ question, change }: AskProps) {
  const clipboard = useClipboard();
  const given = givenParts(question.find);
  const complete = given.every((part) => question[part]);
  const query = {
    ...Object.fromEntries(given.map((part) => [part, question[part]])),
    ...modelChoice(question),
    k: Number(question.k),
    explain: true,
    ...(question.novel === "true" && { novel: true }),
    ...(question.seen === "true" && question.find !== "relation" && { seen: true }),
    ...(question.type && question.find !== "relation" && { type: question.type }),
    ...(isNew(question) && { description: question.description }),
  };
  const supposed = supposedFacts(question.suppose);
  const body = { ...query, ...supposed };
  const plain = api.useQuery(
    "get",
    "/predict",
    { params: { query } },
    { enabled: complete && !supposed },
  );
  const whatIf = api.useQuery(
    "post",
    "/predict",
    { body },
    { enabled: complete && Boolean(supposed) },
  );
  const answer = supposed ? whatIf : plain;
  if (!complete) {
    return (
      <Paper withBorder>
        <Empty icon={Search} title={`Choose a ${given.join(" and a ")}`}>
          Type any part of a label or an id.
        </Empty>
      </Paper>
    );
  }
  const run = answer.data?.run;
  const found = answer.data?.predictions ?? [];
  const unexplained = !found.some(({ paths }) => paths?.length) && found.at(-1)?.note;
  const { head, relation, tail, find } = question;
  const triples = found.map(({ entity }) => ({ head, relation, tail, [find]: entity }));
  const asText = new URLSearchParams(
    Object.entries(query).map(([key, value]) => [key, String(value)]),
  );
  // The link names the run that answered, so that it still shows this after a new champion.
  const link = `${location.origin}/ask?${new URLSearchParams({ ...question, run: String(run) })}`;
  return (
    <Panel
      title={`Most plausible ${question.find}s`}
      about={
        answer.data && (
          <>
            <AnsweredBy answer={answer.data} asked={question} />{" "}
            {found.some(({ confidence }) => confidence != null) && `${CONFIDENCE} `}
            Scores order the answers; they are not probabilities.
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
          {!isNew(question) && run && (
            <ShortlistMenu of={{ triples, ...modelChoice(question), ...supposed }} />
          )}
        </>
      }
    >
      <Loaded query={answer} height={400}>
        {(data) =>
          data.predictions.length === 0 ? (
            <Text c="dimmed">
              {question.novel === "true"
                ? "Every candidate is a known fact. Switch off “Only new facts” to see them."
                : "No entity of this type has been seen with this relation."}
            </Text>
          ) : (
            <LikelyAnswers
              key={asText.toString()}
              answer={data}
              asked={question}
              onPick={(id) => change(goOn(question, id))}
            />
          )
        }
      </Loaded>
      {unexplained && <Aside>{unexplained}</Aside>}
      <Snippet text={supposed ? curl("/predict", body) : curl(`/predict?${asText}`)} />
    </Panel>
  );
}
