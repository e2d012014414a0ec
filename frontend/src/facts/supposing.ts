import type { Fact } from "./changes";

/** A fact that holds, or does not, for one question only. The page's address keeps a list of them. */
export type Supposed = [action: "add" | "remove", head: string, relation: string, tail: string];

const isSupposed = (item: unknown): item is Supposed =>
  Array.isArray(item) && item.length === 4 && item.every((part) => typeof part === "string");

export function readSupposed(text: string): Supposed[] {
  try {
    return JSON.parse(text).filter(isSupposed);
  } catch {
    return [];
  }
}

export const writeSupposed = (all: Supposed[]) => (all.length ? JSON.stringify(all) : "");

export const factOf = ([, head, relation, tail]: Supposed): Fact => ({ head, relation, tail });

/** As a request's body has them, or nothing if there are none. */
export function supposedFacts(text: string) {
  const all = readSupposed(text);
  const only = (wanted: string) => all.filter(([action]) => action === wanted).map(factOf);
  return all.length ? { add: only("add"), remove: only("remove") } : undefined;
}
