import type { Schemas } from "../api/client";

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
export const ownType = (schema: FieldSchema) =>
  schema.anyOf?.find(({ type }) => type !== "null") ?? schema;

/** What was typed, as JSON. Text that does not fit is passed on, for the service to explain. */
export function parseSetting(schema: FieldSchema, text: string): unknown {
  const { type, items } = ownType(schema);
  if (schema.anyOf && text === "null") return null;
  if (type === "array" && items?.type === "string") {
    // A name may hold spaces, and commas too if it is in quotes.
    const names = text.replace(/^\[(.*)\]$/, "$1").match(/\s*"[^"]*"|[^,]+/g) ?? [];
    return names.map((name) => name.trim().replace(/^"(.*)"$/, "$1")).filter(Boolean);
  }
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
