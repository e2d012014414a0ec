import { CloseButton, Flex, Group, Paper, Select, Stack, Switch } from "@mantine/core";
import { ArrowLeftRight, Plus } from "lucide-react";
import { NameInput } from "../ask/NameInput";
import { TypeSelect } from "../ask/types";
import type { Answerer } from "../ask/useAnswerer";
import { isVariable } from "../entity/Fact";
import { useRunChoices } from "../leaderboard/useRunChoices";
import { Action } from "../ui/Action";
import { Choice } from "../ui/Choice";
import type { UrlChange } from "../ui/useUrlState";
import {
  type Condition,
  conditionsIn,
  MOST_CONDITIONS,
  type State,
  typesIn,
  unusedVariable,
  variablesIn,
} from "./conditions";

type Props = Pick<Answerer, "dataset" | "runs"> & { state: State; change: UrlChange<State> };

export function Builder({ dataset, runs, state, change }: Props) {
  const conditions = conditionsIn(state);
  const variables = variablesIn(conditions);
  const types = typesIn(state, variables);
  const find = variables.includes(state.find) ? state.find : (variables[0] ?? state.find);
  const set = (where: Condition[]) => change({ where: JSON.stringify(where) });
  // A variable that stands only once says little, so the next condition is probably about it.
  const mentions = (name: string) => conditions.filter((c) => c.head === name || c.tail === name);
  const next = variables.find((name) => name !== find && mentions(name).length === 1) ?? find;
  const offered = [
    ...variables.map((id) => ({ id, about: id === find ? "What to find" : "A variable" })),
    { id: unusedVariable(variables), about: "A new variable, for some entity" },
  ];
  return (
    <Paper withBorder p="md">
      <Stack gap="sm">
        <Group gap="sm" align="end">
          <Select
            label="Find"
            size="xs"
            w={90}
            data={variables.length ? variables : [find]}
            value={find}
            onChange={(name) => name && change({ find: name })}
          />
          {variables.map((name) => (
            <TypeSelect
              key={name}
              label={`Type of ${name}`}
              size="xs"
              dataset={dataset.id}
              value={types[name] ?? ""}
              onChange={(type) => change({ types: JSON.stringify({ ...types, [name]: type }) })}
            />
          ))}
          <Switch
            size="xs"
            mb={7}
            label="Only answers that need a predicted fact"
            checked={state.novel === "true"}
            onChange={({ target }) => change({ novel: String(target.checked) })}
          />
          <Select
            size="xs"
            ml="auto"
            w={230}
            aria-label="Run"
            data={[
              { value: "", label: "Champion, else the leader" },
              ...useRunChoices(runs, state.run),
            ]}
            value={state.run}
            onChange={(run) => change({ run: run ?? "" })}
          />
        </Group>
        {[...conditions.entries()].map(([place, condition]) => {
          const edit = (changes: Partial<Condition>) =>
            set(conditions.with(place, { ...condition, ...changes }));
          const end = (part: "head" | "tail", label: string) => (
            <NameInput
              dataset={dataset.id}
              kind="entity"
              label={label}
              placeholder="An entity or a variable"
              offered={offered}
              value={condition[part]}
              onChange={(name) => edit({ [part]: isVariable(name) ? name.trim() : name })}
            />
          );
          return (
            <Flex
              key={place}
              role="group"
              aria-label={`Condition ${place + 1}`}
              gap="sm"
              direction={{ base: "column", md: "row" }}
              align={{ md: "end" }}
            >
              <Group mb={3} miw={90}>
                <Choice
                  label="Whether it holds"
                  options={{ holds: place ? "and" : "where", not: "not" }}
                  value={condition.not ? "not" : "holds"}
                  onChange={(value) => edit({ not: value === "not" })}
                />
              </Group>
              {end("head", "Head")}
              <NameInput
                dataset={dataset.id}
                kind="relation"
                label="Relation"
                value={condition.relation}
                onChange={(relation) => edit({ relation })}
              />
              {end("tail", "Tail")}
              <Group gap={4} mb={4} wrap="nowrap">
                <CloseButton
                  aria-label="Swap head and tail"
                  title="Swap head and tail"
                  icon={<ArrowLeftRight size={15} />}
                  onClick={() => edit({ head: condition.tail, tail: condition.head })}
                />
                <CloseButton
                  aria-label="Remove condition"
                  title="Remove condition"
                  onClick={() => set(conditions.toSpliced(place, 1))}
                />
              </Group>
            </Flex>
          );
        })}
        {conditions.length < MOST_CONDITIONS && (
          <Group>
            <Action
              icon={Plus}
              onClick={() => set([...conditions, { head: next, relation: "", tail: "" }])}
            >
              Add a condition
            </Action>
          </Group>
        )}
      </Stack>
    </Paper>
  );
}
