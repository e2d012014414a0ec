import type { AnchorProps } from "@mantine/core";
import { createContext, use } from "react";
import { TextLink } from "../ui/text";

/** The dataset and run that a page asks, which the links on it keep. An empty run is the default. */
export const Scope = createContext({ dataset: "", run: "" });

/** The address of one of the pages that ask a model. */
export function useAddress() {
  const scope = use(Scope);
  return (path: string, state: Record<string, string> = {}) => {
    const given = Object.entries({ ...scope, ...state }).filter(([, value]) => value);
    return `${path}?${new URLSearchParams(given)}`;
  };
}

interface Props extends AnchorProps {
  id: string;
  label: string;
  /** Where there is no `Scope`. */
  dataset?: string;
}

export function EntityLink({ id, label, dataset, ...rest }: Props) {
  const to = useAddress()("/ask/entity", { entity: id, ...(dataset && { dataset }) });
  return (
    <TextLink className="name" to={to} {...rest}>
      {label}
    </TextLink>
  );
}

export interface Triple {
  head: string;
  relation: string;
  tail: string;
}

export function WhyLink({ fact, side }: { fact: Triple; side?: "head" }) {
  const { head, relation, tail } = fact;
  const to = useAddress()("/ask/explain", { head, relation, tail, side: side ?? "" });
  return (
    <TextLink to={to} size="xs" className="nowrap">
      Why?
    </TextLink>
  );
}
