import { Button, Checkbox } from "@mantine/core";
import { useSet } from "@mantine/hooks";
import { GitCompare } from "lucide-react";
import { useNavigate } from "react-router";
import type { Column } from "../ui/DataTable";

export const MOST_COMPARED = 8;

/** A column of check boxes for a table of runs, and the button that compares the ticked ones. */
export function useComparisonPicker(groupSeeds = false) {
  const navigate = useNavigate();
  const ticked = useSet<number>();
  const picked = [...ticked];
  const column: Column<{ id: number }> = {
    key: "pick",
    label: "",
    width: 32,
    cell: ({ id }) => (
      <Checkbox
        size="xs"
        radius="sm"
        aria-label={`Select run ${id}`}
        checked={picked.includes(id)}
        disabled={picked.length >= MOST_COMPARED && !picked.includes(id)}
        onChange={() => ticked.delete(id) || ticked.add(id)}
      />
    ),
  };
  const button = (
    <Button
      size="xs"
      variant="light"
      disabled={picked.length < 2}
      title="Tick two or more runs"
      leftSection={<GitCompare size={14} />}
      onClick={() =>
        navigate(`/compare?runs=${picked.join(",")}${groupSeeds ? "&seeds=grouped" : ""}`)
      }
    >
      Compare{picked.length > 0 && ` ${picked.length}`}
    </Button>
  );
  return { column, button };
}
