import { Flex, Group, Input, Paper, Select, Stack, Switch } from "@mantine/core";
import type { Schemas } from "../api/client";
import { isBareName } from "../datasets/dataset";
import { useRunChoices } from "../leaderboard/useRunChoices";
import { Choice } from "../ui/Choice";
import { Description } from "./Description";
import { NameInput } from "./NameInput";
import { type AskProps, PARTS, type Part, turn } from "./question";
import { TypeSelect } from "./types";

export function QuestionForm({
  dataset,
  question,
  change,
  runs,
  answering,
}: AskProps & { runs: Schemas["Entry"][]; answering: number }) {
  const choices = useRunChoices(runs, question.run);
  const champion = isBareName(question.dataset) ? "Champion" : "Last champion";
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
          <Switch
            size="xs"
            label="Only entities seen with this relation"
            disabled={question.find === "relation"}
            checked={question.seen === "true" && question.find !== "relation"}
            onChange={({ target }) => change({ seen: String(target.checked) })}
          />
          <TypeSelect
            size="xs"
            aria-label="Type of the answers"
            dataset={dataset.id}
            disabled={question.find === "relation"}
            value={question.type}
            onChange={(type) => change({ type })}
          />
          <Select
            size="xs"
            ml="auto"
            w={230}
            aria-label="Run"
            data={[{ value: "", label: `${champion}, else the leader` }, ...choices]}
            value={question.run}
            onChange={(run) => change({ run: run ?? "" })}
          />
        </Group>
        <Flex gap="sm" direction={{ base: "column", sm: "row" }}>
          {(Object.keys(PARTS) as Part[]).map((part) =>
            part === question.find ? (
              <Input.Wrapper key={part} label={PARTS[part]} labelElement="div" miw={110}>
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
        </Flex>
        {runs.find(({ id }) => id === answering)?.reads_text && question.find !== "relation" && (
          <Description
            key={question.description}
            value={question.description}
            onChange={(description) => change({ description })}
          />
        )}
      </Stack>
    </Paper>
  );
}
