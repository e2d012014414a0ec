import { schemaOf } from "../launch/schema";
import { useModels } from "../ui/useModels";
import type { Run } from "./status";

const OF_EVERY_RUN = ["seed", "refit", "confidence"];

/** Whether a setting had an effect on a run. One with a `base_run` trains no ComplEx of its own. */
export function useUsedSettings() {
  const { properties } = schemaOf(useModels().models.find(({ name }) => name === "complex"));
  return (run: Run, name: string) =>
    !run.config.base_run || OF_EVERY_RUN.includes(name) || !(name in properties);
}
