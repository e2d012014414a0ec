import { Box } from "@mantine/core";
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

export function Dot({ color }: { color: string }) {
  return <Box component="span" display="inline-block" bg={color} w={9} h={9} mr={7} bdrs="xl" />;
}

export function ModelName({ model }: { model: string }) {
  const { title, color } = useModels();
  return (
    <span className="nowrap">
      <Dot color={color(model)} />
      {title(model)}
    </span>
  );
}
