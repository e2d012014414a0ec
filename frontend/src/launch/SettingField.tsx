import { Select, TextInput } from "@mantine/core";
import { setting } from "../format";
import { describe, type FieldSchema, ownType } from "./schema";

interface Props {
  name: string;
  schema: FieldSchema;
  /** What the run gets if this field stays empty. */
  fallback: unknown;
  text: string;
  error?: string;
  onChange: (text: string) => void;
}

export function SettingField({ name, schema, fallback, text, error, onChange }: Props) {
  const { type, enum: choices = type === "boolean" ? [true, false] : undefined } = ownType(schema);
  const shared = {
    label: name,
    description: describe(schema),
    placeholder:
      fallback == null ? (type === "array" ? "Separate with commas" : "") : setting(fallback),
    error,
  };
  return choices ? (
    <Select
      {...shared}
      clearable
      data={choices.map(setting)}
      value={text || null}
      onChange={(next) => onChange(next ?? "")}
    />
  ) : (
    <TextInput
      {...shared}
      autoComplete="off"
      value={text}
      onChange={({ target }) => onChange(target.value)}
    />
  );
}
