import { Stack, Text } from "@mantine/core";
import { http, type Schemas } from "../api/client";
import { plural } from "../format";
import { ExportMenu } from "../ui/ExportMenu";
import type { Dataset } from "./dataset";

const MOST_NAMED = 12;

const some = (names: string[]) =>
  names.slice(0, MOST_NAMED).join(", ") + (names.length > MOST_NAMED ? " and more" : "");

/** What a graph has beside its triples, if anything. */
export function Extras({ graph }: { graph: Dataset | Schemas["Preview"] }) {
  const lines = Object.entries({
    Inductive:
      graph.inductive &&
      `test is predicted from an inference graph of ${plural(graph.inference, "triple")}, not from train`,
    Types: some(graph.types),
    Attributes: some(graph.attributes),
    Weights: graph.weights.join(" to "),
    Dates: graph.dates.join(" to ") + (graph.split_by === "time" ? ", the latest held out" : ""),
    Undirected: some(graph.undirected),
  }).filter(([, text]) => text);
  return (
    lines.length > 0 && (
      <Stack gap={2}>
        {lines.map(([name, text]) => (
          <Text key={name} size="sm" className="name">
            <b>{name}:</b> {text}
          </Text>
        ))}
      </Stack>
    )
  );
}

export function ExportDataset({ dataset }: { dataset: Dataset }) {
  const table = (of: "triples" | "entities", format: "csv" | "parquet") => () =>
    http.GET("/api/datasets/{dataset}/export", {
      params: { path: { dataset: String(dataset.id) }, query: { of, format } },
      parseAs: "blob",
    });
  return (
    <ExportMenu
      files={{
        "Triples, CSV": table("triples", "csv"),
        "Triples, Parquet": table("triples", "parquet"),
        "Entities, CSV": table("entities", "csv"),
        "Entities, Parquet": table("entities", "parquet"),
      }}
    />
  );
}
