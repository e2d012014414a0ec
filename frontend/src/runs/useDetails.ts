import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { http } from "../api/client";
import type { Run } from "./status";

/** What a succeeded run's model says of itself, which only a refit changes. */
export function useDetails<Details>({ id, refit }: Run) {
  const { data } = useQuery({
    queryKey: ["details", id, refit?.finished_at],
    queryFn: async () =>
      (await http.GET("/api/runs/{id}/details", { params: { path: { id } } })).data,
    placeholderData: keepPreviousData,
    staleTime: "static",
    gcTime: 0,
  });
  return data as Details | undefined;
}
