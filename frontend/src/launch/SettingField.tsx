import { type InputWrapperProps, Select, TextInput } from "@mantine/core";
import type { Schemas } from "../api/client";
import { setting } from "../format";

/** Descriptions differ in length; under their inputs they leave a row of inputs level. */
export const BELOW_INPUT: Pick<InputWrapperProps, "inputWrapperOrder"> = {
  inputWrapperOrder: ["label", "input", "error", "description"],
};

/** The part of JSON Schema that pydantic writes for a flat model. */
export interface FieldSchema {
  type?: string;
  description?: string;
  default?: unknown;
  enum?: unknown[];
  anyOf?: FieldSchema[];
  items?: FieldSchema;
}

export function schemaOf(model?: Schemas["Model"]) {
  const { properties = {}, required = [] } = (model?.config_schema ?? {}) as {
    properties?: Record<string, FieldSchema>;
    required?: string[];
  };
  return { properties, required };
}

export const describe = (schema: FieldSchema) => schema.description?.replaceAll("`", "");
export const isList = (schema: FieldSchema) => ownType(schema).type === "array";

/** An optional setting is `anyOf` its type and null. */
const ownType = (schema: FieldSchema) =>
  schema.anyOf?.find(({ type }) => type !== "null") ?? schema;

/** What was typed, as JSON. Text that does not fit is passed on, for the service to explain. */
export function parseSetting(schema: FieldSchema, text: string): unknown {
  const { type, items } = ownType(schema);
  if (schema.anyOf && text === "null") return null;
  if (type === "array") {
    return text
      .split(/[\s,[\]"]+/)
      .filter(Boolean)
      .map((item) => parseSetting(items ?? {}, item));
  }
  if (type === "boolean" && /^(true|false)$/.test(text)) return text === "true";
  if ((type === "integer" || type === "number") && Number.isFinite(Number(text)))
    return Number(text);
  return text;
}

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
    ...BELOW_INPUT,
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
