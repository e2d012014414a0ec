import { Table } from "@mantine/core";
import type { EChartsOption } from "echarts";
import { useNavigate } from "react-router";
import type { Schemas } from "../api/client";
import { Chart } from "../charts/Chart";
import { seriesColor } from "../charts/palette";
import { setting } from "../format";
import { Panel } from "../ui/Page";
import { bySetting, type Dimension } from "./spaceText";
import { PRUNED_COLOR, type Sweep, type Trial } from "./status";

type AxisOption = Extract<NonNullable<EChartsOption["parallelAxis"]>, unknown[]>[number];

interface Axis {
  option: AxisOption;
  /** Where a value lies on it. */
  place: (value: unknown) => number | string;
}

const short = (value: number) => String(Number(value.toPrecision(2)));

function axisOf(name: string, dimensions: Dimension[]): Axis {
  if (dimensions.every(Array.isArray)) {
    const values = dimensions.flat();
    if (values.every((value) => typeof value === "number")) values.sort((a, b) => a - b);
    const data = [...new Set(values.map(setting))];
    return { option: { name, type: "category", data }, place: setting };
  }
  const ranges = dimensions as Schemas["Range"][];
  // ECharts puts a log axis's ticks at powers of ten, of which a narrow range has none.
  const isLog = ranges.every(({ log }) => log);
  const [to, from] = isLog ? [Math.log, Math.exp] : [Number, Number];
  const min = to(Math.min(...ranges.map(({ low }) => low)));
  const max = to(Math.max(...ranges.map(({ high }) => high)));
  const axisLabel = { formatter: (tick: number) => short(from(tick)) };
  return {
    option: { name, type: "value", min, max, interval: (max - min) / 4, axisLabel },
    place: (value) => to(value as number),
  };
}

export function Parallel({ sweep, trials }: { sweep: Sweep; trials: Trial[] }) {
  const navigate = useNavigate();
  const models = Object.keys(sweep.spaces);
  const searched = bySetting(sweep.spaces);
  const axes = [...(models.length > 1 ? [["model", [models]] as const] : []), ...searched].map(
    ([name, dimensions]) => ({ name, ...axisOf(name, [...dimensions]) }),
  );
  // The best are drawn last, and so on top.
  const ended = trials
    .filter(({ status, pruned }) => status === "succeeded" || pruned)
    .toSorted(
      (a, b) => Number(b.pruned) - Number(a.pruned) || (a.valid_mrr ?? 0) - (b.valid_mrr ?? 0),
    );
  const lines = ended.map((trial) => {
    const values: Record<string, unknown> = { model: trial.model, ...trial.params };
    const places = axes.map(({ name, place }) => (name in values ? place(values[name]) : "-"));
    const isBest = sweep.best?.runs.includes(trial.id);
    const color = isBest ? seriesColor(1) : trial.pruned ? PRUNED_COLOR : seriesColor(0);
    return {
      value: [...places, trial.valid_mrr ?? "-", trial.id],
      lineStyle: { color, width: isBest ? 3 : 1.3, opacity: isBest ? 1 : 0.55 },
    };
  });
  const result: AxisOption = { name: "Validation MRR", type: "value", scale: true };
  const option: EChartsOption = {
    parallel: { left: 50, right: 60, top: 36, bottom: 14 },
    parallelAxis: [...axes.map(({ option }) => option), result].map((axis, dim) => ({
      ...axis,
      dim,
      nameLocation: "end",
      nameGap: 16,
      axisLine: { show: true, lineStyle: { color: PRUNED_COLOR } },
      splitLine: { show: false },
    })),
    series: [{ type: "parallel", data: lines, inactiveOpacity: 0.04, progressive: 0 }],
  };
  return (
    <Panel
      title="Settings against results"
      about="A line per trial: the best in orange, the pruned in grey. Drag along an axis to pick some out."
    >
      <Table.ScrollContainer minWidth={130 * (axes.length + 1)} type="native">
        <Chart
          label="Parallel coordinates of the trials"
          option={option}
          height={320}
          onPick={(value) => navigate(`/runs/${value.at(-1)}`)}
        />
      </Table.ScrollContainer>
    </Panel>
  );
}
