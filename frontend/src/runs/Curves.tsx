import { Center, Select, SimpleGrid, Text } from "@mantine/core";
import { useQueries } from "@tanstack/react-query";
import type { EChartsOption, LineSeriesOption } from "echarts";
import { useState } from "react";
import { api, LIVE, type Schemas } from "../api/client";
import { useRefetchWhenEnded } from "../api/useRefetchWhenEnded";
import { Chart, LEGEND } from "../charts/Chart";
import { seriesColor } from "../charts/palette";
import { count } from "../format";
import { Choice } from "../ui/Choice";
import { Panel } from "../ui/Page";
import { Failure } from "../ui/states";

interface NamedRun {
  id: number;
  name: string;
  origin: Schemas["Run"]["origin"];
}

interface Line {
  name: string;
  points: number[][];
}

const VALIDATION = { mrr: "MRR", hits_at_1: "Hits@1", hits_at_10: "Hits@10" };
const HEIGHT = 250;

export function Curves({ runs, live }: { runs: NamedRun[]; live: boolean }) {
  const [metric, setMetric] = useState<keyof typeof VALIDATION>("mrr");
  const [scale, setScale] = useState<"value" | "log">("value");
  const [wanted, setWanted] = useState<string | null>(null);
  const curves = useQueries({
    queries: runs.map(({ id }) =>
      api.queryOptions(
        "get",
        "/api/runs/{id}/curve",
        { params: { path: { id } } },
        { refetchInterval: live && LIVE },
      ),
    ),
  });
  useRefetchWhenEnded(live, () => curves.map((curve) => curve.refetch()));
  const lines = (figure: (epoch: Schemas["Epoch"]) => number | undefined): Line[] =>
    runs.map(({ name }, index) => ({
      name,
      points: (curves[index]?.data?.items ?? []).flatMap((epoch) => {
        const value = figure(epoch);
        return value === undefined ? [] : [[epoch.epoch, value]];
      }),
    }));
  const reported = curves
    .flatMap(({ data }) => data?.items ?? [])
    .flatMap((epoch) => Object.keys(epoch.reported ?? {}));
  const others = [...new Set(reported)].filter(
    (name) => !Object.hasOwn(VALIDATION, name.replace(/^valid_/, "")) || !name.startsWith("valid_"),
  );
  const other = others.find((name) => name === wanted) ?? others[0];
  const isReported = runs.every(({ origin }) => origin === "self_reported");
  const error = curves.find((curve) => curve.error)?.error;
  const thinned = curves.find(({ data }) => data && data.total > data.items.length)?.data;
  const samples = curves.flatMap(({ data }) =>
    data && data.validated_triples < data.valid_triples
      ? [`${count(data.validated_triples)} of ${count(data.valid_triples)}`]
      : [],
  );
  const sampleNote = samples.length
    ? `; on a fixed sample of ${[...new Set(samples)].join(" or ")} validation triples`
    : "";
  if (error instanceof Error && curves.every((curve) => !curve.data))
    return <Failure error={error} />;
  return (
    <SimpleGrid cols={{ base: 1, sm: 2 }}>
      <Panel
        title="Training loss"
        about={
          thinned
            ? `${count(thinned.items.length)} of ${count(thinned.total)} epochs shown`
            : isReported
              ? "Self-reported"
              : "The mean over each epoch"
        }
        actions={
          <Choice
            label="Scale"
            options={{ value: "Linear", log: "Log" }}
            value={scale}
            onChange={setScale}
          />
        }
      >
        <Lines
          key={scale}
          label="Training loss by epoch"
          lines={lines((epoch) => epoch.loss ?? undefined)}
          scale={scale}
          live={live}
        />
      </Panel>
      <Panel
        title="Validation"
        about={
          isReported
            ? "Self-reported"
            : `Before test facts are filtered out, and before any re-ranking${sampleNote}`
        }
        actions={<Choice label="Metric" options={VALIDATION} value={metric} onChange={setMetric} />}
      >
        <Lines
          label={`Validation ${VALIDATION[metric]} by epoch`}
          lines={lines((epoch) => epoch.valid?.[metric] ?? epoch.reported?.[`valid_${metric}`])}
          scale="value"
          live={live}
        />
      </Panel>
      {other && (
        <Panel
          title="Other figures"
          about="Self-reported"
          actions={
            <Select
              size="xs"
              aria-label="Figure"
              data={others}
              value={other}
              onChange={setWanted}
            />
          }
        >
          <Lines
            label={`${other} by epoch`}
            lines={lines((epoch) => epoch.reported?.[other])}
            scale="value"
            live={live}
          />
        </Panel>
      )}
    </SimpleGrid>
  );
}

interface LinesProps {
  label: string;
  lines: Line[];
  scale: "value" | "log";
  live: boolean;
}

function Lines({ label, lines, scale, live }: LinesProps) {
  if (lines.every(({ points }) => points.length === 0)) {
    return (
      <Center h={HEIGHT}>
        <Text size="sm" c="dimmed">
          {live ? "Points appear as epochs finish." : "Nothing was recorded."}
        </Text>
      </Center>
    );
  }
  const option: EChartsOption = {
    legend: { ...LEGEND, show: lines.length > 1 },
    grid: { top: lines.length > 1 ? 34 : 10 },
    tooltip: {
      trigger: "axis",
      axisPointer: { label: { formatter: ({ value }) => `Epoch ${value}` } },
      valueFormatter: (value) => Number(value).toPrecision(4),
    },
    xAxis: {
      type: "value",
      name: "Epoch",
      min: 1,
      max: "dataMax",
      minInterval: 1,
      splitLine: { show: false },
    },
    yAxis: { type: scale, scale: true },
    series: lines.map(
      ({ name, points }, index): LineSeriesOption => ({
        type: "line",
        name,
        color: seriesColor(index),
        data: points,
        symbol: "circle",
        symbolSize: 6,
        showSymbol: points.length <= 30,
      }),
    ),
  };
  return <Chart label={label} option={option} height={HEIGHT} />;
}
