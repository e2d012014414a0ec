import { Select, type SelectProps } from "@mantine/core";
import { Database } from "lucide-react";
import { type Dataset, datasetName, useDatasets } from "./dataset";

interface Props extends Pick<SelectProps, "label" | "description" | "w"> {
  dataset: Dataset;
  onChange: (dataset: Dataset) => void;
}

export function DatasetSelect({ dataset, onChange, ...props }: Props) {
  const listed = useDatasets().data?.items ?? [];
  const choices = listed.some(({ id }) => id === dataset.id) ? listed : [dataset, ...listed];
  return (
    <Select
      aria-label="Dataset"
      searchable={choices.length > 8}
      leftSection={<Database size={15} />}
      data={choices.map((choice) => ({ value: String(choice.id), label: datasetName(choice) }))}
      value={String(dataset.id)}
      onChange={(id) => onChange(choices.find((choice) => String(choice.id) === id) ?? dataset)}
      {...props}
    />
  );
}
