import { SegmentedControl } from "@mantine/core";

interface Props<Value extends string> {
  label: string;
  options: Record<Value, string>;
  value: Value;
  onChange: (value: Value) => void;
}

export function Choice<Value extends string>({ label, options, value, onChange }: Props<Value>) {
  return (
    <SegmentedControl
      size="xs"
      aria-label={label}
      value={value}
      data={labelled(options)}
      onChange={(next) => onChange(next as Value)}
    />
  );
}

/** Values with their labels, as Mantine's selects take them. */
export const labelled = (labels: Record<string, string>) =>
  Object.entries(labels).map(([value, label]) => ({ value, label }));
