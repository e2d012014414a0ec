import { useQuery } from "@tanstack/react-query";
import { http } from "../api/client";
import type { Run } from "../runs/status";

export type Clone = Pick<
  Run,
  "dataset_id" | "model" | "recipe" | "device" | "start_from" | "overrides"
>;

/** The submission that would repeat a run. */
export const useClone = (id: string) =>
  useQuery({
    queryKey: ["clone", id],
    queryFn: async (): Promise<Clone> => {
      const thisRun = { params: { path: { id } } };
      const run = (await http.GET("/api/runs/{id}", thisRun)).data as Run;
      const submission = (await http.GET("/api/runs/{id}/repeat", thisRun)).data?.submission;
      if (!submission) throw new Error(`Run ${id} was trained elsewhere, and cannot be cloned.`);
      return { ...submission, dataset_id: run.dataset_id, overrides: submission.config };
    },
    enabled: id !== "",
    gcTime: 0,
  });
