import { Select, type SelectProps } from "@mantine/core";
import { Database } from "lucide-react";
import type { ReactNode } from "react";
import { api, type Schemas } from "../api/client";
import { Empty, Loaded } from "../ui/states";

export type Dataset = Schemas["Dataset"];

const REMEMBERED = "kgmodels-dataset";

export const datasetName = ({ name, version }: Pick<Dataset, "name" | "version">) =>
  version > 1 ? `${name}@${version}` : name;

export const useDatasets = () =>
  api.useQuery("get", "/api/datasets", { params: { query: { limit: 500 } } });

export const useStatistics = (dataset: number) =>
  api.useQuery(
    "get",
    "/api/datasets/{dataset}/statistics",
    { params: { path: { dataset: String(dataset) } } },
    { staleTime: "static" },
  );

interface WithDatasetProps {
  /** An id or a name from the URL; if empty, the dataset chosen last, else the newest. */
  wanted: string;
  children: (dataset: Dataset) => ReactNode;
}

export function WithDataset({ wanted, children }: WithDatasetProps) {
  return (
    <Loaded query={useDatasets()}>
      {({ items }) => {
        const remembered = items.find(
          ({ id }) => String(id) === sessionStorage.getItem(REMEMBERED),
        );
        const dataset = wanted || (remembered ?? items[0])?.id;
        return dataset ? (
          <Found dataset={String(dataset)}>{children}</Found>
        ) : (
          <Empty
            icon={Database}
            title="No datasets yet"
            next={{ to: "/datasets", label: "Upload a graph" }}
          >
            Upload a file of head, relation and tail triples. Then train models on it, compare them
            and ask them for missing facts.
          </Empty>
        );
      }}
    </Loaded>
  );
}

function Found({ dataset, children }: { dataset: string } & Pick<WithDatasetProps, "children">) {
  const query = api.useQuery("get", "/api/datasets/{dataset}", { params: { path: { dataset } } });
  if (query.data) sessionStorage.setItem(REMEMBERED, String(query.data.id));
  return <Loaded query={query}>{children}</Loaded>;
}

interface DatasetSelectProps extends Pick<SelectProps, "label" | "w"> {
  dataset: Dataset;
  onChange: (id: string) => void;
}

export function DatasetSelect({ dataset, onChange, ...props }: DatasetSelectProps) {
  const listed = useDatasets().data?.items ?? [];
  const choices = listed.some(({ id }) => id === dataset.id) ? listed : [dataset, ...listed];
  return (
    <Select
      aria-label="Dataset"
      searchable={choices.length > 8}
      allowDeselect={false}
      leftSection={<Database size={15} />}
      data={choices.map((choice) => ({ value: String(choice.id), label: datasetName(choice) }))}
      value={String(dataset.id)}
      onChange={(id) => id && onChange(id)}
      {...props}
    />
  );
}
