import { Group, Stack, Text } from "@mantine/core";
import type { Schemas } from "../api/client";
import { count, plural } from "../format";
import { Panel } from "../ui/Page";
import { Aside, TextLink } from "../ui/text";
import { EntityLink, useAddress } from "./links";

const MOST_ANSWERS = 1000;

export function KnownFacts({ page }: { page: Schemas["Entity"] }) {
  const address = useAddress();
  const total = page.facts.reduce((sum, group) => sum + group.total, 0);
  const heldOut = (split: Schemas["Neighbour"]["known"]) => !page.answers_from.includes(split);
  const someHeldOut = page.facts.some((group) => group.neighbours.some((n) => heldOut(n.known)));
  return (
    <Panel
      title="Known facts"
      about={`${plural(total, "fact")}.${someHeldOut ? " Those in italics are held out: this model was not given them." : ""}`}
    >
      {page.facts.map(({ relation, label, inverse, total, neighbours }) => {
        const ends = inverse
          ? { head: "?x", tail: page.entity }
          : { head: page.entity, tail: "?x" };
        const where = JSON.stringify([{ ...ends, relation }]);
        return (
          <Stack key={`${inverse} ${relation}`} gap={2}>
            <Text size="sm" fw={600} className="name">
              {inverse ? `… ${label} ${page.label}` : `${page.label} ${label} …`}{" "}
              <Aside span>{count(total)}</Aside>
            </Text>
            <Group gap="2px 14px">
              {neighbours.map(({ entity, label, known }) => (
                <EntityLink
                  key={entity}
                  id={entity}
                  label={label}
                  fs={heldOut(known) ? "italic" : undefined}
                />
              ))}
              {total > neighbours.length && (
                <TextLink
                  c="dimmed"
                  to={address("/ask/query", { where, k: String(Math.min(total, MOST_ANSWERS)) })}
                >
                  and {count(total - neighbours.length)} more
                </TextLink>
              )}
            </Group>
          </Stack>
        );
      })}
    </Panel>
  );
}
