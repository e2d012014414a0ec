import { api, type Schemas } from "../api/client";
import { count, percent, plural } from "../format";
import { type Column, DataTable, numberColumn } from "../ui/DataTable";
import { Panel } from "../ui/Page";

const COLUMNS: Column<Schemas["Band"]>[] = [
  {
    key: "confidence",
    label: "Confidence",
    cell: ({ low, high }) => `${Math.round(100 * low)}% to ${Math.round(100 * high)}%`,
  },
  numberColumn("Reviewed", ({ reviewed }) => count(reviewed)),
  numberColumn("Accepted", ({ accepted, reviewed }) => percent(accepted / reviewed)),
];

export function Acceptance({ run }: { run: number }) {
  const params = { path: { id: run } };
  const found = api.useQuery("get", "/api/runs/{id}/acceptance", { params }).data;
  if (!found?.reviewed) return null;
  const { reviewed, accepted, by_confidence: bands } = found;
  return (
    <Panel
      title="Its proposals in review"
      about={`${count(accepted)} of ${plural(reviewed, "reviewed proposal")} accepted, or ${percent(accepted / reviewed)}.`}
    >
      {bands.length > 0 && (
        <DataTable label="Acceptance" columns={COLUMNS} rows={bands} rowKey={({ low }) => low} />
      )}
    </Panel>
  );
}
