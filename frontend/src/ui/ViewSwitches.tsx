import { Choice } from "./Choice";

const PROTOCOLS = { filtered: "Filtered", raw: "Raw", typed: "Right type", listed: "Listed" };
type Protocol = keyof typeof PROTOCOLS;

/** What sets the ranks among fewer than all entities apart from the standard ones. */
export const NARROWED: Partial<Record<Protocol, string>> = {
  typed: "These ranks are among entities of the right type only, so not the standard ones.",
  listed: "These ranks are among the entities of rank_among only, so not the standard ones.",
};

export const protocolsOf = (...metrics: (object | undefined)[]) =>
  metrics.flatMap((each) => Object.keys(each ?? {}));

export type View = { protocol: Protocol; side: "both" | "head" | "tail" };
export const DEFAULT_VIEW: View = { protocol: "filtered", side: "both" };

interface SwitchProps<State> {
  view: State;
  onChange: (change: Partial<State>) => void;
}

/** Which ranks the metrics are taken from. */
export function ViewSwitches({
  view,
  onChange,
  offered = [],
}: SwitchProps<View> & { offered?: string[] }) {
  const shown = ["filtered", "raw", view.protocol, ...offered];
  const options = Object.entries(PROTOCOLS).filter(([name]) => shown.includes(name));
  return (
    <>
      <Choice
        label="Ranks"
        options={Object.fromEntries(options) as typeof PROTOCOLS}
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
