import { useQuery } from "@tanstack/react-query";
import { http, NOW_AND_THEN, type Schemas } from "../api/client";

/** The aliases of a dataset's name. Each points at one run, of any version. */
export async function aliasesOf(dataset: string) {
  const { data } = await http.GET("/api/datasets/{dataset}/aliases", {
    params: { path: { dataset }, query: { limit: 500 } },
  });
  return data?.items ?? [];
}

export const championAmong = (aliases: Schemas["Alias"][] = []) =>
  aliases.find(({ name }) => name === "champion");

/** For a list of runs that does not carry their aliases. */
export function useAliasesOfRuns(dataset: string) {
  const aliases = useAliases(dataset).data ?? [];
  return (runs: number[]) =>
    aliases.filter(({ run_id }) => runs.includes(run_id)).map(({ name }) => name);
}

export const useAliases = (dataset: string) =>
  useQuery({
    queryKey: ["aliases", dataset],
    queryFn: () => aliasesOf(dataset),
    refetchInterval: NOW_AND_THEN,
  });
