import { Badge, Text } from "@mantine/core";
import type { Schemas } from "../api/client";
import { EntityLink } from "./links";

type Named = Schemas["LabelledFact"];

export const isVariable = (name: string) => name.startsWith("?");

/** A fact as a short sentence, whose names are links. */
export function Fact({ fact }: { fact: Named & { negated?: boolean } }) {
  const end = (id: string, label: string) =>
    fact.negated && isVariable(id) ? <b>{id}</b> : <EntityLink id={id} label={label} fw={500} />;
  return (
    <span className="name">
      {fact.negated && <b>not </b>}
      {end(fact.head, fact.head_label)}{" "}
      <Text span inherit c="dimmed" mx={2}>
        {fact.relation_label}
      </Text>{" "}
      {end(fact.tail, fact.tail_label)}
    </span>
  );
}

export function Known({ split, heldOut }: { split: Named["known"]; heldOut: boolean }) {
  if (!split) return <Badge>New</Badge>;
  return heldOut ? (
    <Badge color="teal" title="Held out: this model was not given it">
      Known: {split}
    </Badge>
  ) : (
    <Badge color="gray">Known</Badge>
  );
}
