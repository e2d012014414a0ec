/** The service speaks to programs. These say the same to someone who is looking at a form. */

/** The forms' labels for the fields that the API calls otherwise. Settings keep their names. */
const LABELS: Record<string, string> = {
  add: "Triples to add",
  columns: "Columns",
  date_column: "Date column",
  entities: "Entities or nodes",
  hold_out: "Relations to predict",
  inference: "Inference graph",
  min_weight: "Lowest weight to keep",
  n: "Facts",
  name: "Name",
  remove: "Triples to remove",
  remove_entities: "Entities to remove",
  remove_relations: "Relations to remove",
  seconds: "Minutes",
  seeds: "Seeds",
  start_from: "Start from",
  test_size: "Test size",
  trials: "Trials",
  valid_size: "Validation size",
  weight_column: "Weight column",
  alias: "Alias",
  add_tags: "Tags",
  tags: "Tags",
};

/** Pydantic's stock messages. The first that fits is used. */
const PHRASES: [RegExp, string][] = [
  [/^Value error, /, ""],
  [/^Field required$/, "must be filled in"],
  [/^Input should be a valid integer.*/, "must be a whole number"],
  [/^Input should be a (valid|finite) number.*/, "must be a number"],
  [/^Input should be a valid boolean.*/, "must be true or false"],
  [/^Input should be a valid list.*/, "must be a list, with commas"],
  [/^Input should be greater than or equal to/, "must be at least"],
  [/^Input should be less than or equal to/, "must be at most"],
  [/^(?:List|String|Value) should have (.*?)(?: after validation.*)?$/, "must have $1"],
  [/^String should match pattern .*/, "holds a character that is not allowed there"],
  [/^Input should be/, "must be"],
];

const label = (field: string) => (Object.hasOwn(LABELS, field) ? LABELS[field] : undefined);

/** The service puts the names of fields between backticks. */
export const withLabels = (text: string) =>
  text.replace(/`(\w+)`/g, (quoted, field) => (label(field) ? `“${label(field)}”` : quoted));

function plain(fault: string) {
  const phrase = PHRASES.find(([pattern]) => pattern.test(fault));
  return withLabels(phrase ? fault.replace(...phrase) : fault);
}

export function reworded(detail: string, faults: Record<string, string>) {
  let message = detail;
  const fields: Record<string, string> = {};
  for (const [field, fault] of Object.entries(faults)) {
    const text = plain(fault);
    message = message.replace(`${field}: ${fault}`, () => `${label(field) ?? field}: ${text}`);
    fields[field] = text;
  }
  return { message: withLabels(message), fields };
}
