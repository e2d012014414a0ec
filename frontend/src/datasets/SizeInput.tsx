import { TextInput } from "@mantine/core";

interface Props {
  label: string;
  value: string;
  /** A file gives this split, so none is drawn. */
  given: boolean;
  onChange: (value: string) => void;
}

export function SizeInput({ label, value, given, onChange }: Props) {
  return (
    !given && (
      <TextInput
        label={label}
        inputMode="decimal"
        placeholder="A tenth, at most 20,000"
        description="A share such as 0.05, a number of triples, or 0 for none."
        value={value}
        onChange={({ target }) => onChange(target.value)}
      />
    )
  );
}
