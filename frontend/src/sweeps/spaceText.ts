import type { Schemas } from "../api/client";
import { setting } from "../format";
import { type FieldSchema, isList, parseSetting } from "../launch/schema";

export type Dimension = Schemas["Range"] | unknown[];

const RANGE = /^(\S+?)\s*\.\.\s*(\S+?)(\s+log)?$/;

/** What a field says: `1..9` or `1..9 log` is a range, `1, 2` a list, and all else one value. */
export function readField(
  schema: FieldSchema,
  text: string,
): { search: Dimension } | { fixed: unknown } {
  const [, low, high, log] = RANGE.exec(text) ?? [];
  if (low && high) {
    const end = (typed: string) => parseSetting({ type: "number" }, typed) as number;
    return { search: { low: end(low), high: end(high), ...(log && { log: true }) } };
  }
  const values = text
    .split(isList(schema) ? ";" : ",")
    .map((part) => part.trim())
    .filter(Boolean)
    .map((part) => parseSetting(schema, part));
  return values.length > 1 ? { search: values } : { fixed: values[0] };
}

function spaceText(dimension: Dimension): string {
  if (!Array.isArray(dimension))
    return `${dimension.low}..${dimension.high}${dimension.log ? " log" : ""}`;
  return dimension.map(setting).join(dimension.some(Array.isArray) ? "; " : ", ");
}

/** Each searched setting, with what the models that have it may try. */
export function bySetting(spaces: Schemas["Sweep"]["spaces"]): Map<string, Dimension[]> {
  const entries = Object.values(spaces).flatMap((space) => Object.entries(space));
  const groups = Map.groupBy(entries, ([name]) => name);
  return new Map([...groups].map(([name, found]) => [name, found.map(([, each]) => each)]));
}

export const spacesText = (dimensions: Dimension[]) =>
  [...new Set(dimensions.map(spaceText))].join(" or ");
