import { Box } from "@mantine/core";
import { useModels } from "./useModels";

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
