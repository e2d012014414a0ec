import { ColorSwatch, Group } from "@mantine/core";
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
  return <ColorSwatch component="span" color={color} size={9} withShadow={false} />;
}

export function ModelName({ model }: { model: string }) {
  const { title, color } = useModels();
  return (
    <Group component="span" gap={7} wrap="nowrap" display="inline-flex" className="nowrap">
      <Dot color={color(model)} />
      {title(model)}
    </Group>
  );
}
