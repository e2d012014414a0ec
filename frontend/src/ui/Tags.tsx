import { Badge, Group } from "@mantine/core";
import { Crown } from "lucide-react";

const TRUNCATED = { miw: 0, maw: 160 };

function ChampionBadge() {
  return (
    <Badge color="yellow" leftSection={<Crown size={12} />}>
      Champion
    </Badge>
  );
}

export function AliasBadges({ aliases }: { aliases: string[] }) {
  return aliases.map((alias) =>
    alias === "champion" ? (
      <ChampionBadge key={alias} />
    ) : (
      <Badge key={alias} color="yellow" {...TRUNCATED} title={`Alias: ${alias}`}>
        {alias}
      </Badge>
    ),
  );
}

export function Tags({ tags, onPick }: { tags: string[]; onPick?: (tag: string) => void }) {
  return (
    <Group gap={4} display="inline-flex">
      {tags.map((tag) => (
        <Badge
          key={tag}
          color="gray"
          fw={500}
          {...TRUNCATED}
          title={tag}
          {...(onPick && {
            component: "button",
            style: { cursor: "pointer" },
            onClick: () => onPick(tag),
          })}
        >
          {tag}
        </Badge>
      ))}
    </Group>
  );
}
