import { useComputedColorScheme } from "@mantine/core";
import type { EChartsOption } from "echarts";
import { BarChart, LineChart, ParallelChart, ScatterChart } from "echarts/charts";
import {
  GridComponent,
  LegendComponent,
  MarkLineComponent,
  TooltipComponent,
} from "echarts/components";
import * as echarts from "echarts/core";
import { SVGRenderer } from "echarts/renderers";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { theme } from "../theme";
import { PALETTE } from "./palette";

echarts.use([
  BarChart,
  LineChart,
  ParallelChart,
  ScatterChart,
  GridComponent,
  LegendComponent,
  MarkLineComponent,
  TooltipComponent,
  SVGRenderer,
]);

export interface ChartProps {
  label: string;
  option: EChartsOption;
  height?: number;
  /** Called with the value of the clicked point. */
  onPick?: (value: number[]) => void;
}

function chartTheme(dark: boolean) {
  const [text, line, surface] = dark
    ? ["#a6adbb", "#2a2e39", "#22252e"]
    : ["#646c7a", "#e9ecef", "#ffffff"];
  const axis = {
    nameLocation: "middle",
    nameGap: 28,
    nameTextStyle: { color: text },
    axisLine: { show: false },
    axisTick: { show: false },
    axisLabel: { color: text, hideOverlap: true },
    splitLine: { lineStyle: { color: line } },
  };
  return {
    color: PALETTE,
    animation: false,
    textStyle: { fontFamily: theme.fontFamily },
    grid: { left: 4, right: 16, top: 34, bottom: 4, outerBoundsMode: "same" },
    legend: { textStyle: { color: text }, pageTextStyle: { color: text } },
    // Rich text is drawn as text, so no name from a user's graph can become markup.
    tooltip: {
      renderMode: "richText",
      confine: true,
      backgroundColor: surface,
      borderColor: line,
      textStyle: { color: text, fontSize: 12 },
    },
    valueAxis: axis,
    logAxis: axis,
    categoryAxis: axis,
  };
}

export default function Canvas({ label, option, height, onPick }: ChartProps) {
  const element = useRef<HTMLDivElement>(null);
  const [chart, setChart] = useState<echarts.ECharts>();
  const dark = useComputedColorScheme() === "dark";
  const pick = useEffectEvent((value: number[]) => onPick?.(value));

  useEffect(() => {
    const created = echarts.init(element.current, chartTheme(dark), { renderer: "svg" });
    created.on(
      "click",
      "series",
      (event) => event.componentType === "series" && pick(event.value as number[]),
    );
    const observer = new ResizeObserver(() => created.resize());
    observer.observe(created.getDom());
    setChart(created);
    return () => {
      observer.disconnect();
      created.dispose();
    };
  }, [dark]);

  useEffect(() => {
    // Merging keeps the legend's selection and an open tooltip while a live run adds points.
    if (chart && !chart.isDisposed()) chart.setOption(option, { replaceMerge: ["series"] });
  }, [chart, option]);

  return <div ref={element} role="img" aria-label={label} style={{ height, overflow: "hidden" }} />;
}
