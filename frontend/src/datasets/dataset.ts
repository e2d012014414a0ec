import { api, type Schemas } from "../api/client";

export type Dataset = Schemas["Dataset"];

export const datasetName = ({ name, version }: Pick<Dataset, "name" | "version">) =>
  version > 1 ? `${name}@${version}` : name;

/** The reference to exactly this version. */
export const pinned = ({ name, version }: Dataset) => `${name}@${version}`;

/** Whether a reference leaves the version open, as an id and `name@version` do not. */
export const isBareName = (reference: string) => !/^\d+$|@/.test(reference);

/** The name of the dataset that a run or a sweep trains on. */
export const trainedOn = (owner: { dataset: string; dataset_version: number }) =>
  datasetName({ name: owner.dataset, version: owner.dataset_version });

export const useDatasets = () =>
  api.useQuery("get", "/api/datasets", { params: { query: { limit: 500 } } });

/** The other versions of a dataset's name, newest first. */
export function useOtherVersions({ name, version }: Dataset) {
  const listed = useDatasets().data?.items ?? [];
  const all = listed.filter((other) => other.name === name).sort((a, b) => b.version - a.version);
  return {
    later: all.filter((other) => other.version > version),
    earlier: all.filter((other) => other.version < version),
  };
}

export const useStatistics = (dataset: number) =>
  api.useQuery(
    "get",
    "/api/datasets/{dataset}/statistics",
    { params: { path: { dataset: String(dataset) } } },
    { staleTime: "static" },
  );
