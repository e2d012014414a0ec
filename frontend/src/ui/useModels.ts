import { api } from "../api/client";
import { seriesColor } from "../charts/palette";

export function useModels() {
  const query = api.useQuery("get", "/api/models", {}, { staleTime: "static" });
  const models = query.data?.items ?? [];
  return {
    query,
    models,
    title: (name: string) => models.find((model) => model.name === name)?.title ?? name,
    /** The same on every page, so that a model is known by its colour. */
    color: (name: string) => seriesColor(models.findIndex((model) => model.name === name)),
  };
}
