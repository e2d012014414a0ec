import { Text } from "@mantine/core";
import { datasetName } from "../datasets/DatasetChoice";
import { ago, moment } from "../format";
import type { Column } from "../ui/DataTable";

export const DATASET_COLUMN: Column<{ dataset: string; dataset_version: number }> = {
  key: "dataset",
  label: "Dataset",
  cell: ({ dataset, dataset_version }) => (
    <span className="name">{datasetName({ name: dataset, version: dataset_version })}</span>
  ),
};

export const SUBMITTED_COLUMN: Column<{ created_at: string }> = {
  key: "created",
  label: "Submitted",
  numeric: true,
  cell: ({ created_at }) => (
    <Text size="xs" c="dimmed" title={moment(created_at)}>
      {ago(created_at)}
    </Text>
  ),
};
