import { Button, SimpleGrid } from "@mantine/core";
import { ChevronDown, ChevronUp } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Panel } from "../ui/Page";

interface Props {
  about: ReactNode;
  names: string[];
  /** Shown at the top, if the model has them. */
  first: string[];
  /** Whether a setting is shown before all are asked for. */
  matters: (name: string) => boolean;
  actions?: ReactNode;
  field: (name: string) => ReactNode;
}

export function SettingsPanel({ about, names, first, matters, actions, field }: Props) {
  const [showAll, setShowAll] = useState(false);
  // A field that was once shown keeps its place, and others come after it, so none moves while
  // the user types or is about to click.
  const [kept, keep] = useState(first);
  const arrivals = showAll ? [] : names.filter((name) => matters(name) && !kept.includes(name));
  if (arrivals.length > 0) keep([...kept, ...arrivals]);
  const shown = [
    ...new Set([...kept.filter((name) => names.includes(name)), ...(showAll ? names : [])]),
  ];
  return (
    <Panel
      title="Settings"
      about={about}
      actions={
        <>
          {actions}
          <Button
            size="compact-sm"
            variant="subtle"
            aria-expanded={showAll}
            rightSection={showAll ? <ChevronUp size={14} /> : <ChevronDown size={14} />}
            onClick={() => setShowAll(!showAll)}
          >
            {showAll ? "Fewer settings" : `All ${names.length} settings`}
          </Button>
        </>
      }
    >
      <SimpleGrid cols={{ base: 1, xs: 2, sm: 3 }}>{shown.map(field)}</SimpleGrid>
    </Panel>
  );
}
