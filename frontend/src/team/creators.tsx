import { api } from "../api/client";
import type { Column } from "../ui/DataTable";
import { Filter } from "../ui/Filter";
import { Aside } from "../ui/text";

export function Creator({ name }: { name: string | null }) {
  return name && <Aside className="name">{name}</Aside>;
}

export const CREATOR_COLUMN: Column<{ created_by: string | null }> = {
  key: "by",
  label: "By",
  cell: (row) => <Creator name={row.created_by} />,
};

export function CreatorFilter(props: { value: string; onChange: (name: string) => void }) {
  const people = api.useQuery("get", "/api/activity/people", { params: { query: { limit: 500 } } });
  return (
    <Filter
      label="By"
      placeholder="By anyone"
      options={[...new Set([...(people.data?.items ?? []), props.value])].filter(Boolean)}
      {...props}
    />
  );
}
