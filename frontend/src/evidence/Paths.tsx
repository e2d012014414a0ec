import { Stack } from "@mantine/core";
import { Fragment, type ReactNode } from "react";
import type { Schemas } from "../api/client";
import { EntityLink } from "../entity/links";
import { count, percent } from "../format";
import { Aside } from "../ui/text";
import "./paths.css";

type Path = NonNullable<Schemas["Prediction"]["paths"]>[number];
export type Rule = Path["rule"];

interface ChainProps {
  /** One more than there are edges. */
  nodes: ReactNode[];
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

function walked({ steps }: Path): ReactNode[] {
  const name = (step: Path["steps"][number], end: "head" | "tail") => (
    <EntityLink key={step[end]} id={step[end]} label={step[`${end}_label`]} inherit c="inherit" />
  );
  return [
    ...steps.slice(0, 1).map((step) => name(step, step.inverse ? "tail" : "head")),
    ...steps.map((step) => name(step, step.inverse ? "head" : "tail")),
  ];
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
