import { keepPreviousData } from "@tanstack/react-query";
import type { EChartsOption, ScatterSeriesOption } from "echarts";
import { useNavigate } from "react-router";
import { api, NOW_AND_THEN } from "../api/client";
import { Chart, LEGEND } from "../charts/Chart";
import { count, duration, share } from "../format";
import { Panel } from "../ui/Page";
import { Loaded } from "../ui/states";
import { useModels } from "../ui/useModels";
import type { BoardQuery } from "./state";

const MOST_PLOTTED = 200;

type Point = [seconds: number, validMrr: number, run: number];

export function QualityPlot({ query }: { query: BoardQuery }) {
  const navigate = useNavigate();
  const { title, color } = useModels();
  const board = api.useQuery(
    "get",
    "/api/leaderboard",
    { params: { query: { ...query, sort: "valid_mrr", order: "desc", limit: MOST_PLOTTED } } },
    { placeholderData: keepPreviousData, refetchInterval: NOW_AND_THEN },
  );
  const { items = [], total = 0 } = board.data ?? {};
  const entries = items.filter((entry) => entry.valid_mrr !== null && entry.training_seconds);
  const point = (entry: (typeof entries)[number]): Point => [
    entry.training_seconds ?? 0,
    entry.valid_mrr ?? 0,
    entry.id,
  ];
  const points = entries.map(point);
  const times = points.map(([seconds]) => seconds);
  const byModel = Map.groupBy(entries, (entry) => entry.model);

  const option: EChartsOption = {
    legend: { ...LEGEND, data: [...byModel.keys()].map(title) },
    tooltip: {},
    xAxis: {
      type: Math.max(...times) > 30 * Math.min(...times) ? "log" : "value",
      name: "Training time",
      axisLabel: { formatter: (seconds: number) => duration(seconds).replace(/\.0| 0 \w+$/, "") },
    },
    yAxis: { type: "value", name: "Validation MRR", nameGap: 44, scale: true },
    series: [
      {
        type: "line",
        data: frontier(points),
        step: "end",
        symbol: "none",
        silent: true,
        lineStyle: { color: "#adb5bd", type: "dashed", width: 1 },
      },
      ...[...byModel].map(
        ([model, runs]): ScatterSeriesOption => ({
          type: "scatter",
          name: title(model),
          color: color(model),
          symbolSize: 11,
          itemStyle: { opacity: 0.95 },
          data: runs.map(point),
          tooltip: {
            formatter: ({ value }) => {
              const [seconds, mrr, run] = value as Point;
              return `Run ${run}, ${title(model)}\n${share(mrr)} after ${duration(seconds)}`;
            },
          },
        }),
      ),
    ],
  };
  const shown =
    total > items.length ? ` The best ${items.length} of ${count(total)} are shown.` : "";
  return (
    <Panel
      title="Quality against training time"
      about={`No run beats one on the dashed line in less time.${shown}`}
    >
      <Loaded query={board} height={300}>
        {() => (
          <Chart
            label="Validation MRR against training time"
            option={option}
            height={300}
            onPick={([, , run]) => navigate(`/runs/${run}`)}
          />
        )}
      </Loaded>
    </Panel>
  );
}

function frontier(points: Point[]): Point[] {
  const best: Point[] = [];
  for (const point of points.toSorted((a, b) => a[0] - b[0])) {
    if (point[1] > (best.at(-1)?.[1] ?? -1)) best.push(point);
  }
  return best;
}
