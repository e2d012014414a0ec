import { isSelfReported, type Run } from "../runs/status";
import { useModels } from "../ui/useModels";

export function useRunName() {
  const { title } = useModels();
  return (run: Run) =>
    `Run ${run.id} · ${title(run.model)}${isSelfReported(run) ? " (self-reported)" : ""}`;
}
