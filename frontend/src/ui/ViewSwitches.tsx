import { Choice } from "./Choice";

export type View = { protocol: "filtered" | "raw"; side: "both" | "head" | "tail" };
export const DEFAULT_VIEW: View = { protocol: "filtered", side: "both" };

interface SwitchProps<State> {
  view: State;
  onChange: (change: Partial<State>) => void;
}

/** Which ranks the metrics are taken from. */
export function ViewSwitches({ view, onChange }: SwitchProps<View>) {
  return (
    <>
      <Choice
        label="Ranks"
        options={{ filtered: "Filtered", raw: "Raw" }}
        value={view.protocol}
        onChange={(protocol) => onChange({ protocol })}
      />
      <Choice
        label="Side"
        options={{ both: "Both", head: "Head", tail: "Tail" }}
        value={view.side}
        onChange={(side) => onChange({ side })}
      />
    </>
  );
}

export type HeldOut = "valid" | "test";
export const SPLIT_NAMES = { valid: "Validation", test: "Test" };

export function SplitSwitch({ view, onChange }: SwitchProps<{ split: HeldOut }>) {
  return (
    <Choice
      label="Split"
      options={SPLIT_NAMES}
      value={view.split}
      onChange={(split) => onChange({ split })}
    />
  );
}
