import { type ComboboxData, Select } from "@mantine/core";

interface Props {
  label: string;
  placeholder: string;
  options: ComboboxData;
  /** Empty for no filter. */
  value: string;
  onChange: (value: string) => void;
}

export function Filter({ label, placeholder, options, value, onChange }: Props) {
  return (
    <Select
      size="xs"
      w={150}
      clearable
      aria-label={label}
      placeholder={placeholder}
      clearButtonProps={{ "aria-label": `Clear ${label.toLowerCase()}` }}
      data={options}
      value={value || null}
      onChange={(next) => onChange(next ?? "")}
    />
  );
}
