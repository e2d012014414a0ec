import { Kbd } from "@mantine/core";
import { useHotkeys } from "@mantine/hooks";
import { useEffect, useState } from "react";
import type { Schemas } from "../api/client";
import { Aside } from "../ui/text";
import type { Reviewing, Verdict } from "./reviewing";

type Fact = Schemas["Fact"];

/** Goes through a page of facts by keyboard, and returns the one that the keys act on. */
export function useReviewKeys(facts: Fact[], reviewing: Reviewing, onEnd: () => void) {
  const [place, setPlace] = useState<number>();
  const current = facts[place ?? 0];
  useEffect(() => {
    if (place !== undefined)
      document.querySelector("tr.current")?.scrollIntoView({ block: "nearest" });
  }, [place]);

  function move(by: number) {
    const next = (place ?? 0) + by;
    if (next >= facts.length) onEnd();
    else setPlace(Math.max(next, 0));
  }

  function decide(verdict: Verdict) {
    if (current) reviewing.decide(current, verdict);
    move(1);
  }

  const { verdict = "accepted", note } = current?.review ?? {};
  const keys: Record<string, () => void> = {
    j: () => move(1),
    k: () => move(-1),
    a: () => decide("accepted"),
    r: () => decide("rejected"),
    n: () => current && reviewing.decideWithNote(current, verdict, note),
    u: () => current?.review && !reviewing.isUndoing && reviewing.undo(current.review),
  };
  // A key that is held down must not decide on fact after fact, nor one in a dialog on any.
  const counts = ({ repeat, key, target }: KeyboardEvent) =>
    (!repeat || "jk".includes(key)) && !(target as Element).closest("[role=dialog]");
  useHotkeys(Object.entries(keys).map(([key, act]) => [key, (event) => counts(event) && act()]));
  return current;
}

export const KEYS = (
  <Aside visibleFrom="sm">
    <Kbd>A</Kbd> accepts the marked fact, <Kbd>R</Kbd> rejects it, <Kbd>N</Kbd> adds a note and{" "}
    <Kbd>U</Kbd> undoes. <Kbd>J</Kbd> and <Kbd>K</Kbd> move.
  </Aside>
);
