import { Pill } from "@mantine/core";
import type { ReactNode } from "react";
import { singleClick } from "./singleClick";

interface Props {
  removeLabel: string;
  onRemove?: () => void;
  children: ReactNode;
}

/** Mantine hides a pill's button from the keyboard and from screen readers. This one has it. */
export function RemovablePill({ removeLabel, onRemove, children }: Props) {
  return (
    <Pill
      withRemoveButton
      removeButtonProps={{
        "aria-label": removeLabel,
        "aria-hidden": false,
        tabIndex: 0,
        onClick: singleClick(onRemove),
      }}
    >
      {children}
    </Pill>
  );
}
