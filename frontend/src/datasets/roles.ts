export const ROLES = {
  train: "Training triples",
  valid: "Validation triples",
  test: "Test triples",
  inference: "Inference graph",
  valid_negatives: "False validation triples",
  test_negatives: "False test triples",
  entities: "Entities or nodes",
};

export type Role = keyof typeof ROLES;

export interface Chosen {
  file: File;
  role: Role;
}

const HINTS: [Role, RegExp][] = [
  [
    "valid_negatives",
    /^(?=.*(?<![a-z])(neg|negatives?|false)(?![a-z]))(.*[^a-z])?(valid|validation|val|dev)([^a-z]|$)/i,
  ],
  [
    "test_negatives",
    /^(?=.*(?<![a-z])(neg|negatives?|false)(?![a-z]))(.*[^a-z])?test(ing)?([^a-z]|$)/i,
  ],
  ["train", /(^|[^a-z])train/i],
  ["valid", /(^|[^a-z])(valid|validation|val|dev)([^a-z]|$)/i],
  ["test", /(^|[^a-z])test(ing)?([^a-z]|$)/i],
  ["inference", /(^|[^a-z])inference/i],
  ["train", /(^|[^a-z])(edge|relationship)/i],
  ["entities", /(^|[^a-z])(entit|node|vertices|label|description)/i],
];

/** Suggest each file's part from its name. The form shows the suggestion, to be corrected. */
export function suggestRoles(files: File[]): Chosen[] {
  return files.map((file) => ({
    file,
    role: (files.length > 1 && HINTS.find(([, hint]) => hint.test(file.name))?.[0]) || "train",
  }));
}

export function roleFault(chosen: Chosen[]): string | undefined {
  const roles = chosen.map(({ role }) => role);
  if (new Set(roles).size < roles.length)
    return "Two files have the same part. Change or remove one, or upload them as one zip.";
  if (!roles.includes("train")) return "One file must hold the training triples.";
}

export function suggestName(chosen: Chosen[]): string {
  const stem = chosen.find(({ role }) => role === "train")?.file.name.split(".")[0] ?? "";
  return stem.replace(/(^|[-_ ])train(ing)?$/i, "");
}
