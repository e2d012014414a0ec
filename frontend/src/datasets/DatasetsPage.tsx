import { keepPreviousData } from "@tanstack/react-query";
import { api } from "../api/client";
import { count } from "../format";
import { CREATOR_COLUMN, CreatorFilter } from "../team/creators";
import { type Column, DataTable, numberColumn } from "../ui/DataTable";
import { Page, Panel } from "../ui/Page";
import { Pager, paging } from "../ui/paging";
import { Loaded } from "../ui/states";
import { Ago, TextLink } from "../ui/text";
import { useUrlState } from "../ui/useUrlState";
import type { Dataset } from "./dataset";
import { UploadForm } from "./UploadForm";

const COLUMNS: Column<Dataset>[] = [
  {
    key: "name",
    label: "Name",
    cell: ({ id, name }) => (
      <TextLink to={`/datasets/${id}`} fw={500} className="name">
        {name}
      </TextLink>
    ),
  },
  numberColumn("Version", (row) => count(row.version)),
  numberColumn("Entities", (row) => count(row.entities)),
  numberColumn("Relations", (row) => count(row.relations)),
  numberColumn("Train", (row) => count(row.triples.train)),
  numberColumn("Valid", (row) => count(row.triples.valid)),
  numberColumn("Test", (row) => count(row.triples.test)),
  CREATOR_COLUMN,
  numberColumn("Added", (row) => <Ago time={row.created_at} />),
];

export function DatasetsPage() {
  const [state, change] = useUrlState({ by: "", page: "1" });
  const { pager, slice } = paging(state.page, change);
  const datasets = api.useQuery(
    "get",
    "/api/datasets",
    { params: { query: { ...slice, created_by: state.by || undefined } } },
    { placeholderData: keepPreviousData },
  );
  return (
    <Page
      title="Datasets"
      about="Each version of a graph stays as it was uploaded, so its runs stay comparable"
    >
      <UploadForm />
      <Loaded query={datasets} height={120}>
        {({ items, total }) =>
          (total > 0 || state.by) && (
            <Panel
              title="Your datasets"
              actions={<CreatorFilter value={state.by} onChange={(by) => change({ by })} />}
            >
              <DataTable
                label="Datasets"
                columns={COLUMNS}
                rows={items}
                rowKey={({ id }) => id}
                minWidth={720}
              />
              <Pager {...pager} total={total} />
            </Panel>
          )
        }
      </Loaded>
    </Page>
  );
}
