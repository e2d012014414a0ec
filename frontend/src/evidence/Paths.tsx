import { Stack } from "@mantine/core";
import { Fragment } from "react";
import type { Schemas } from "../api/client";
import { count, percent } from "../format";
import { Aside } from "../ui/text";
import "./paths.css";

type Path = NonNullable<Schemas["Prediction"]["paths"]>[number];
export type Rule = Path["rule"];

interface ChainProps {
  /** One more than there are edges. */
  nodes: string[];
  edges: Rule["body"];
}

/** Nodes from left to right. Each arrow points from its triple's head to its tail. */
export function Chain({ nodes, edges }: ChainProps) {
  return (
    <div className="chain">
      <span className="chain-node">{nodes[0]}</span>
      {[...edges.entries()].map(([step, { relation, inverse }]) => (
        <Fragment key={step}>
          <span
            className="chain-edge"
            data-inverse={inverse || undefined}
            role="img"
            aria-label={inverse ? `inverse of ${relation}` : relation}
          >
            {relation}
          </span>
          <span className="chain-node">{nodes[step + 1]}</span>
        </Fragment>
      ))}
    </div>
  );
}

export const trackRecord = ({ holds, applies }: Rule) => `${count(holds)} of ${count(applies)}`;

function walked({ steps }: Path): string[] {
  const ends = steps.map(({ head_label, tail_label, inverse }) =>
    inverse ? [tail_label, head_label] : [head_label, tail_label],
  );
  return [ends[0]?.[0] ?? "", ...ends.map(([, to]) => to ?? "")];
}

export function Paths({ paths }: { paths: Path[] }) {
  return (
    <Stack
      component="ul"
      aria-label="Paths"
      gap="sm"
      m={0}
      p={0}
      maw="calc(100vw - 90px)"
      style={{ listStyle: "none" }}
    >
      {paths.map((path) => (
        <li key={JSON.stringify(path.steps)}>
          <Chain nodes={walked(path)} edges={path.steps} />
          <Aside mt={2}>
            In train, {trackRecord(path.rule)} such paths end at a right answer (rule confidence{" "}
            {percent(path.rule.confidence)}).
          </Aside>
        </li>
      ))}
    </Stack>
  );
}
