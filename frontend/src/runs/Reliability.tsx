import type { EChartsOption } from "echarts";
import { CONFIDENCE } from "../ask/confidence";
import { Chart, LEGEND } from "../charts/Chart";
import { seriesColor } from "../charts/palette";
import { percent, plural } from "../format";
import { Panel } from "../ui/Page";

export interface ReliabilityPoint {
  confidence: number;
  observed: number;
  triples: number;
}

const SHARE_AXIS = {
  type: "value",
  min: 0,
  max: 1,
  axisLabel: { formatter: (value: number) => `${Math.round(100 * value)}%` },
} as const;

export function Reliability({ points }: { points: ReliabilityPoint[] }) {
  const option: EChartsOption = {
    legend: LEGEND,
    tooltip: {},
    xAxis: { ...SHARE_AXIS, name: "Confidence" },
    yAxis: { ...SHARE_AXIS, name: "Were missing facts", nameGap: 44 },
    series: [
      {
        type: "line",
        name: "This run",
        data: points.map(({ confidence, observed, triples }) => [confidence, observed, triples]),
        color: seriesColor(0),
        symbol: "circle",
        symbolSize: 8,
        tooltip: {
          formatter: ({ value }) => {
            const [said, found, triples] = value as [number, number, number];
            return `${percent(said)} said, ${percent(found)} found\n${plural(triples, "triple")} checked`;
          },
        },
      },
      {
        type: "line",
        name: "Ideal",
        data: [
          [0, 0],
          [1, 1],
        ],
        color: "#868e96",
        lineStyle: { type: "dashed", width: 1 },
        symbol: "none",
        silent: true,
      },
    ],
  };
  return (
    <Panel
      title="Reliability of the confidence"
      about={`${CONFIDENCE} The curve checks it on hidden facts that it did not learn from.`}
    >
      <Chart label="Reliability curve" option={option} />
    </Panel>
  );
}
