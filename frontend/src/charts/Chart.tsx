import { Skeleton } from "@mantine/core";
import { lazy, Suspense } from "react";
import type { ChartProps } from "./Canvas";

// ECharts is half of the app's code, and tables should not wait for it.
const Canvas = lazy(() => import("./Canvas"));

export const LEGEND = {
  type: "scroll",
  top: 0,
  left: 0,
  icon: "circle",
  itemWidth: 9,
  itemGap: 14,
} as const;

export function Chart({ height = 260, ...props }: ChartProps) {
  return (
    <Suspense fallback={<Skeleton height={height} />}>
      <Canvas height={height} {...props} />
    </Suspense>
  );
}
