import type { MouseEvent } from "react";

/** Ignores the rest of a double click, by when another button may lie under the pointer. */
export const singleClick = (handle?: () => void) => (event: MouseEvent) => {
  if (event.detail <= 1) handle?.();
};
