import { trainedOn } from "../datasets/dataset";
import { type Column, numberColumn } from "../ui/DataTable";
import { Ago } from "../ui/text";

export const DATASET_COLUMN: Column<{ dataset: string; dataset_version: number }> = {
  key: "dataset",
  label: "Dataset",
  cell: (row) => <span className="name">{trainedOn(row)}</span>,
};

export const SUBMITTED_COLUMN = numberColumn("Submitted", (row: { created_at: string }) => (
  <Ago time={row.created_at} />
));
