import { Database } from "lucide-react";
import type { ReactNode } from "react";
import { api } from "../api/client";
import { Empty, Loaded } from "../ui/states";
import { type Dataset, useDatasets } from "./dataset";

const REMEMBERED = "kgmodels-dataset";

interface Props {
  /** An id or a name from the URL; if empty, the dataset chosen last, else the newest. */
  wanted: string;
  /** Whether that default is the very version, or its name and so its newest version. */
  defaultBy?: "id" | "name";
  children: (dataset: Dataset) => ReactNode;
}

export function WithDataset({ wanted, defaultBy = "id", children }: Props) {
  return (
    <Loaded query={useDatasets()}>
      {({ items }) => {
        const remembered = items.find(
          ({ id }) => String(id) === sessionStorage.getItem(REMEMBERED),
        );
        const dataset = wanted || (remembered ?? items[0])?.[defaultBy];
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

function Found({ dataset, children }: { dataset: string } & Pick<Props, "children">) {
  const query = api.useQuery("get", "/api/datasets/{dataset}", { params: { path: { dataset } } });
  if (query.data) sessionStorage.setItem(REMEMBERED, String(query.data.id));
  return <Loaded query={query}>{children}</Loaded>;
}
