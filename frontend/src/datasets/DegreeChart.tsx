import type { Schemas } from "../api/client";
import { Chart } from "../charts/Chart";
import { count, size } from "../format";

export function DegreeChart({ bins }: { bins: Schemas["DegreeBin"][] }) {
  const ranges = bins.map(({ low, high }) =>
    low === high ? count(low) : `${count(low)}–${count(high)}`,
  );
  return (
    <Chart
      label="Entities by degree"
      height={380}
      option={{
        grid: { top: 10 },
        tooltip: { trigger: "axis", axisPointer: { type: "shadow" } },
        xAxis: {
          type: "category",
          name: "Degree, in ranges that double",
          data: ranges,
          axisLabel: { formatter: (_range: string, index: number) => count(bins[index]?.low) },
          splitLine: { show: false },
        },
        yAxis: {
          type: "value",
          minInterval: 1,
          axisLabel: { formatter: (value: number) => size(value) },
        },
        series: [
          {
            type: "bar",
            name: "Entities",
            data: bins.map((bin) => bin.entities),
            barMaxWidth: 56,
            itemStyle: { borderRadius: [3, 3, 0, 0] },
          },
        ],
      }}
    />
  );
}
