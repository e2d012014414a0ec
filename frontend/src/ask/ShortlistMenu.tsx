import { http, type Schemas } from "../api/client";
import { ExportMenu } from "../ui/ExportMenu";

const FORMATS = {
  Excel: "xlsx",
  CSV: "csv",
  Parquet: "parquet",
  "New facts, N-Triples": "nt",
  "New facts, for Neo4j": "neo4j",
} as const;

export function ShortlistMenu({ of: body }: { of: Schemas["ShortlistRequest"] }) {
  const files = Object.entries(FORMATS).map(([label, format]) => [
    label,
    () => http.POST("/predict/shortlist", { params: { query: { format } }, body, parseAs: "blob" }),
  ]);
  return <ExportMenu files={Object.fromEntries(files)} />;
}
