import { Button, Checkbox, Flex, Group, Paper, Stack } from "@mantine/core";
import { useSetState } from "@mantine/hooks";
import { Minus, Pencil, Plus } from "lucide-react";
import { useState } from "react";
import { NameInput } from "../ask/NameInput";
import { type AskProps, PARTS, type Part } from "../ask/question";
import { isBareName } from "../datasets/dataset";
import { RemovablePill } from "../ui/RemovablePill";
import { Aside } from "../ui/text";
import { type Fact, inWords, useFactChanging } from "./changes";
import { factOf, readSupposed, type Supposed, writeSupposed } from "./supposing";

export function ChangeFacts({ dataset, question, change }: AskProps) {
  const [isOpen, setOpen] = useState(false);
  const supposed = readSupposed(question.suppose);
  const suppose = (all: Supposed[]) => change({ suppose: writeSupposed(all) });
  return (
    <Stack gap="xs">
      <Group gap="xs">
        <Button
          size="compact-sm"
          variant="subtle"
          aria-expanded={isOpen}
          leftSection={<Pencil size={14} />}
          onClick={() => setOpen(!isOpen)}
        >
          Change the facts
        </Button>
        {supposed.map((one) => {
          const text = `${one[0] === "add" ? "If" : "If not"} ${inWords(factOf(one))}`;
          return (
            <RemovablePill
              key={one.join()}
              removeLabel={`Stop supposing: ${text}`}
              onRemove={() => suppose(supposed.filter((other) => other !== one))}
            >
              {text}
            </RemovablePill>
          );
        })}
      </Group>
      {isOpen && (
        <FactForm
          dataset={dataset}
          question={question}
          onSuppose={(one) => suppose([...supposed.filter((o) => o.join() !== one.join()), one])}
        />
      )}
    </Stack>
  );
}

type FormProps = Omit<AskProps, "change"> & { onSuppose: (one: Supposed) => void };

function FactForm({ dataset, question, onSuppose }: FormProps) {
  const [fact, set] = useSetState<Fact>({ head: "", relation: "", tail: "" });
  const isPinned = !isBareName(question.dataset);
  const [onlySuppose, setOnlySuppose] = useState(isPinned);
  const changing = useFactChanging(dataset.name);
  const parts = Object.keys(PARTS) as Part[];

  function submit(action: Supposed[0]) {
    if (onlySuppose) onSuppose([action, fact.head, fact.relation, fact.tail]);
    else changing.mutate({ [action]: [fact] });
  }

  const shared = { size: "xs", disabled: !parts.every((part) => fact[part]) || changing.isPending };
  return (
    <Paper component="section" aria-label="Change the facts" withBorder p="md">
      <Stack gap="sm">
        <Flex gap="sm" direction={{ base: "column", sm: "row" }}>
          {parts.map((part) => (
            <NameInput
              key={part}
              dataset={dataset.id}
              kind={part === "relation" ? "relation" : "entity"}
              label={`The fact's ${part}`}
              placeholder="A name in the graph, or a new one"
              mayBeNew
              value={fact[part]}
              onChange={(name) => set({ [part]: name })}
            />
          ))}
        </Flex>
        <Group gap="xs">
          <Button {...shared} leftSection={<Plus size={14} />} onClick={() => submit("add")}>
            Add
          </Button>
          <Button
            {...shared}
            variant="default"
            leftSection={<Minus size={14} />}
            onClick={() => submit("remove")}
          >
            Remove
          </Button>
          <Checkbox
            size="xs"
            label="Only suppose it, and store nothing"
            disabled={isPinned}
            checked={onlySuppose}
            onChange={({ target }) => setOnlySuppose(target.checked)}
          />
          <Aside ml="auto">
            {isPinned
              ? "A version never changes. Choose the dataset's name to change its facts."
              : "Answers use a change at once. The dataset's page can take it back."}
          </Aside>
        </Group>
      </Stack>
    </Paper>
  );
}
