import { Anchor, Badge, Group, Tooltip } from "@mantine/core";
import { StickyNote } from "lucide-react";
import type { Schemas } from "../api/client";
import { MOST_COMPARED } from "../compare/useComparisonPicker";
import { OriginBadge } from "../runs/origins";
import { ModelName } from "../ui/ModelName";
import { AliasBadges, Tags } from "../ui/Tags";
import { Aside, TextLink } from "../ui/text";

export function ModelCell({
  entry: { model, recipe, dim, reads_text },
}: {
  entry: Schemas["Entry"];
}) {
  return (
    <Group gap={6} wrap="nowrap" align="baseline" className="nowrap" fw={500}>
      <ModelName model={model} />
      <Aside span>
        {[recipe !== "default" && recipe, dim && `dim ${dim}`, reads_text && "reads text"]
          .filter(Boolean)
          .join(", ")}
      </Aside>
    </Group>
  );
}

export function RunCell({
  entry,
  onTag,
}: {
  entry: Schemas["Entry"];
  onTag: (tag: string) => void;
}) {
  const { id, group, aliases = [], tags, notes } = entry;
  const to = group
    ? `/compare?runs=${group.runs.slice(0, MOST_COMPARED).join(",")}`
    : `/runs/${id}`;
  return (
    <Group gap={6}>
      <TextLink to={to} className="nowrap">
        {group ? `${group.runs.length} seeds` : `Run ${id}`}
      </TextLink>
      <OriginBadge run={entry} />
      <AliasBadges aliases={aliases} />
      <Tags tags={tags} onPick={onTag} />
      {notes && (
        <Tooltip label={notes.slice(0, 300)} className="name">
          <StickyNote size={14} tabIndex={0} role="img" aria-label="Notes" opacity={0.6} />
        </Tooltip>
      )}
    </Group>
  );
}

export function SourceCell({ reference }: { reference: Schemas["Reference"] }) {
  return (
    <Group gap={6} wrap="nowrap" className="nowrap">
      <Badge color="orange">Published</Badge>
      <Anchor href={reference.url} target="_blank" rel="noreferrer" fz="xs">
        {reference.source}
      </Anchor>
    </Group>
  );
}

/** A seed group's deviation, on a line below its mean. */
export function Deviation({ text }: { text: string }) {
  return (
    <Aside span>
      <br />± {text}
    </Aside>
  );
}
