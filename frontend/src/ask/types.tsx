import { Badge, Select, type SelectProps } from "@mantine/core";
import { api } from "../api/client";

/** `Gene` for `biolink:Gene`. */
const shortType = (name: string) => name.split(/[:/#]/).at(-1) || name;

/** An entity's most specific type, to stand beside its name. */
export function Types({ types = [] }: { types?: string[] }) {
  if (types.length === 0) return null;
  const more = types.length - 1;
  return (
    <Badge component="span" color="gray" size="sm" tt="none" mr="xs" title={types.join(", ")}>
      {shortType(types[0] ?? "")}
      {more > 0 && ` +${more}`}
    </Badge>
  );
}

function useTypes(dataset: number) {
  const params = { path: { dataset: String(dataset) }, query: { limit: 500 } };
  const options = { staleTime: 60_000 };
  return api.useQuery("get", "/api/datasets/{dataset}/types", { params }, options).data?.items;
}

interface Props extends Pick<SelectProps, "label" | "aria-label" | "size" | "disabled"> {
  dataset: number;
  /** Empty for any type. */
  value: string;
  onChange: (type: string) => void;
}

/** Absent for a graph that has no types. */
export function TypeSelect({ dataset, value, onChange, ...rest }: Props) {
  const names = useTypes(dataset)?.map(({ name }) => name) ?? [];
  if (value && !names.includes(value)) names.unshift(value);
  if (names.length === 0) return null;
  return (
    <Select
      w={190}
      clearable
      searchable={names.length > 8}
      placeholder="Any type"
      clearButtonProps={{ "aria-label": "Clear type" }}
      data={names}
      value={value || null}
      onChange={(next) => onChange(next ?? "")}
      {...rest}
    />
  );
}
