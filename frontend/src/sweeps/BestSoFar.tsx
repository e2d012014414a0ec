import type { EChartsOption, ScatterSeriesOption } from "echarts";
import { useNavigate } from "react-router";
import { Chart, LEGEND } from "../charts/Chart";
import { seriesColor } from "../charts/palette";
import { plural, share } from "../format";
import { Panel } from "../ui/Page";
import { PRUNED_COLOR, type Trial } from "./status";

type Point = [number: number, validMrr: number, run: number, epochs: number];

const points = (trials: Trial[]) =>
  trials.flatMap(({ number, valid_mrr, id, epoch }): Point[] =>
    valid_mrr === null ? [] : [[number, valid_mrr, id, epoch]],
  );

export function BestSoFar({ trials }: { trials: Trial[] }) {
  const navigate = useNavigate();
  const succeeded = points(trials.filter(({ status }) => status === "succeeded"));
  let best = 0;
  const records = succeeded.map(([number, mrr]) => {
    best = Math.max(best, mrr);
    return [number, best];
  });
  const dots = (name: string, data: Point[], color: string): ScatterSeriesOption => ({
    type: "scatter",
    name,
    data,
    color,
    symbolSize: trials.length > 200 ? 5 : 9,
    tooltip: {
      formatter: ({ value }) => {
        const [number, mrr, , epochs] = value as Point;
        return `Trial ${number}\n${share(mrr)} in ${plural(epochs, "epoch")}`;
      },
    },
  });
  const option: EChartsOption = {
    legend: LEGEND,
    tooltip: {},
    xAxis: { type: "value", name: "Trial", min: 0, max: trials.at(-1)?.number, minInterval: 1 },
    yAxis: { type: "value", name: "Validation MRR", nameGap: 44, scale: true },
    series: [
      {
        type: "line",
        name: "Best so far",
        data: best ? [...records, [trials.at(-1)?.number ?? 0, best]] : [],
        step: "end",
        symbol: "none",
        silent: true,
        color: seriesColor(1),
      },
      dots("Succeeded", succeeded, seriesColor(0)),
      dots("Pruned", points(trials.filter(({ pruned }) => pruned)), PRUNED_COLOR),
      dots("Running", points(trials.filter(({ status }) => status === "running")), seriesColor(2)),
    ],
  };
  return (
    <Panel
      title="Best so far"
      about="Pruned and running trials stand at their curve's best, which lies below a final figure: it does not filter out test facts."
    >
      <Chart
        label="Validation MRR by trial"
        option={option}
        height={280}
        onPick={([, , run]) => navigate(`/runs/${run}`)}
      />
    </Panel>
  );
}
