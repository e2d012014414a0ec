import { useMutation, useQueryClient } from "@tanstack/react-query";
import { http, type Schemas } from "../api/client";
import type { Run } from "./status";

/** An edit of tags or notes. It is pending until the page shows the run as it now is. */
export function useAnnotating(run: Run) {
  const queryClient = useQueryClient();
  return useMutation({
    mutationFn: (body: Schemas["Annotations"]) =>
      http.PATCH("/api/runs/{id}", { params: { path: { id: run.id } }, body }),
    // One scope sends quick edits in the order they were made.
    scope: { id: `run ${run.id}` },
    onSettled: () => queryClient.invalidateQueries({ queryKey: ["get", "/api/runs/{id}"] }),
  });
}
