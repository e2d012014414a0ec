import type { Schemas } from "../api/client";
import { isVariable } from "../entity/Fact";

export type Condition = Schemas["Condition"];

export const MOST_CONDITIONS = 12;
const LETTERS = [..."xyzabcdefghij"].map((letter) => `?${letter}`);

/** `where` and `types` are JSON. */
export const DEFAULTS = {
  dataset: "",
  run: "",
  find: "?x",
  where: "",
  types: "",
  k: "10",
  novel: "false",
};

export type State = typeof DEFAULTS;

/** A link may have been cut short or edited. */
function parsed(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return null;
  }
}

export function conditionsIn({ where }: State): Condition[] {
  const given = parsed(where);
  if (!Array.isArray(given) || !given.length) return [{ head: "?x", relation: "", tail: "" }];
  return given.slice(0, MOST_CONDITIONS).map((one) => ({
    head: String(one?.head ?? ""),
    relation: String(one?.relation ?? ""),
    tail: String(one?.tail ?? ""),
    ...(one?.not && { not: true }),
  }));
}

export const variablesIn = (conditions: Condition[]) => [
  ...new Set(conditions.flatMap(({ head, tail }) => [head, tail]).filter(isVariable)),
];

export function typesIn({ types }: State, variables: string[]): Record<string, string> {
  const given = Object.entries(parsed(types) ?? {});
  const kept = given.filter(([name, type]) => type && variables.includes(name));
  return Object.fromEntries(kept.map(([name, type]) => [name, String(type)]));
}

export const unusedVariable = (variables: string[]) =>
  LETTERS.find((name) => !variables.includes(name)) ?? "?other";

/** The request for the conditions that have been filled in, if they have a variable. */
export function questionIn(state: State): Schemas["Conditions"] | null {
  const where = conditionsIn(state).filter(({ head, relation, tail }) => head && relation && tail);
  const variables = variablesIn(where);
  const find = variables.includes(state.find) ? state.find : variables[0];
  if (!find) return null;
  const novel = state.novel === "true";
  return { find, where, types: typesIn(state, variables), k: Number(state.k), novel };
}
