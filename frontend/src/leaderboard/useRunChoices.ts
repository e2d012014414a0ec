import type { Schemas } from "../api/client";
import { share } from "../format";
import { useModels } from "../ui/useModels";

/** Leaderboard entries as a select's options, with the chosen run among them wherever it ranks. */
export function useRunChoices(entries: Schemas["Entry"][], chosen: string) {
  const { title } = useModels();
  const choices = entries.map(({ id, model, valid_mrr }) => ({
    value: String(id),
    label: `Run ${id} · ${title(model)} · ${share(valid_mrr)}`,
  }));
  if (!chosen || choices.some(({ value }) => value === chosen)) return choices;
  return [...choices, { value: chosen, label: Number(chosen) ? `Run ${chosen}` : chosen }];
}
