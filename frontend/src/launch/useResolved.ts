import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData } from "@tanstack/react-query";
import { api } from "../api/client";

/** Every setting as the service would resolve it, or what it would object to. */
export function useResolved(dataset: number, model: string, recipe: string, overrides: object) {
  const [config] = useDebouncedValue(JSON.stringify(overrides), 400);
  const ask = (config?: string) =>
    ({ params: { path: { model, recipe }, query: { dataset: String(dataset), config } } }) as const;
  const options = { placeholderData: keepPreviousData, staleTime: "static" } as const;
  const plain = api.useQuery("get", "/api/models/{model}/recipes/{recipe}", ask("{}"), options);
  const edited = api.useQuery("get", "/api/models/{model}/recipes/{recipe}", ask(config), options);
  return { values: edited.data ?? plain.data, error: edited.error };
}
