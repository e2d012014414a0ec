import { Alert, Progress, Select, Text } from "@mantine/core";
import { Square } from "lucide-react";
import { api, http, type Schemas } from "../api/client";
import { type Deletion, useDeletion } from "../api/useDeletion";
import { CONFIDENCE } from "../ask/confidence";
import { ShortlistMenu } from "../ask/ShortlistMenu";
import type { Dataset } from "../datasets/dataset";
import { EntityLink, WhyLink } from "../entity/links";
import { ago, percent, plural } from "../format";
import { ReviewButtons } from "../review/ReviewButtons";
import { useReviewing } from "../review/reviewing";
import { KEYS, useReviewKeys } from "../review/useReviewKeys";
import { isLive, waiting } from "../runs/status";
import { Action } from "../ui/Action";
import { type Column, DataTable, numberColumn } from "../ui/DataTable";
import { DeleteButton } from "../ui/DeleteButton";
import { Panel } from "../ui/Page";
import { Pager, paging } from "../ui/paging";
import { Loaded } from "../ui/states";
import { Aside } from "../ui/text";

type Search = Schemas["Discovery"];

const describe = ({ n, found, relation, heads, type }: Search) =>
  `${plural(found ?? n, "fact")} of ${relation ?? "any relation"}${heads ? `, from ${plural(heads.length, "head")}` : ""}${type ? `, to ${type}` : ""}`;

interface Props {
  dataset: Dataset;
  searches: Search[];
  shown: Search;
  page: string;
  change: (changes: { search?: string; page?: string }) => void;
}

export function Findings({ dataset, searches, shown, page, change }: Props) {
  const path = { id: shown.id };
  // The form is emptied if the address names the dataset in another way.
  const named = new URLSearchParams(location.search).get("dataset") ?? String(dataset.id);
  const deletion: Deletion = {
    remove: () => http.DELETE("/api/discoveries/{id}", { params: { path } }),
    leaveTo: `/discover?${new URLSearchParams({ dataset: named, run: String(shown.run_id) })}`,
    outdates: { predicate: ({ queryKey }) => String(queryKey).includes("/discoveries") },
  };
  const stop = useDeletion(deletion);
  return (
    <Panel
      title={describe(shown)}
      about={`Asked ${ago(shown.created_at)}.`}
      actions={
        <>
          {searches.length > 1 && (
            <Select
              size="xs"
              w={280}
              aria-label="Earlier searches"
              data={searches.map((search) => ({
                value: String(search.id),
                label: describe(search),
              }))}
              value={String(shown.id)}
              onChange={(id) => id && change({ search: id })}
            />
          )}
          {shown.status === "succeeded" && <ShortlistMenu of={{ discovery: shown.id }} />}
          {isLive(shown) ? (
            <Action icon={Square} onClick={() => stop.mutate()}>
              Cancel
            </Action>
          ) : (
            <DeleteButton
              title="Delete this search?"
              loses="Its list of facts will be removed."
              {...deletion}
            />
          )}
        </>
      }
    >
      {shown.waiting_for && <Text c="dimmed">{waiting(shown.waiting_for)}</Text>}
      {shown.status === "running" && (
        <Progress value={100 * shown.progress} aria-label="Progress" transitionDuration={600} />
      )}
      {shown.error && (
        <Alert color="red" title="This search failed">
          {shown.error}
        </Alert>
      )}
      {shown.unlikely && (
        <Alert color="gray" role="note" title="No new fact is likely">
          These are only the least unlikely.
        </Alert>
      )}
      {shown.status === "succeeded" && (
        <FactTable key={page} dataset={dataset} shown={shown} page={page} change={change} />
      )}
    </Panel>
  );
}

function FactTable({ dataset, shown, page, change }: Omit<Props, "searches">) {
  const { pager, slice } = paging(page, change);
  const facts = api.useQuery("get", "/api/discoveries/{id}/facts", {
    params: { path: { id: shown.id }, query: slice },
  });
  const reviewing = useReviewing(dataset.name, shown.run_id);
  const hasMore = slice.offset + slice.limit < (facts.data?.total ?? 0);
  const current = useReviewKeys(
    facts.data?.items ?? [],
    reviewing,
    () => hasMore && pager.onChange(pager.page + 1),
  );
  const hasConfidence = facts.data?.items.some(({ confidence }) => confidence != null);
  const hidden: Record<string, boolean> = {
    relation: Boolean(shown.relation),
    confidence: !hasConfidence,
  };
  const columns: Column<Schemas["Fact"]>[] = [
    {
      key: "head",
      label: "Head",
      cell: (fact) => <EntityLink id={fact.head} label={fact.head_label} />,
    },
    {
      key: "relation",
      label: "Relation",
      cell: (fact) => <span className="name">{fact.relation_label}</span>,
    },
    {
      key: "tail",
      label: "Tail",
      cell: (fact) => <EntityLink id={fact.tail} label={fact.tail_label} />,
    },
    {
      key: "confidence",
      label: "Confidence",
      numeric: true,
      cell: ({ confidence }) => percent(confidence ?? 0),
    },
    numberColumn("Score", ({ score }) => score.toFixed(3)),
    { key: "why", label: "Explain", width: 50, cell: (fact) => <WhyLink fact={fact} /> },
    {
      key: "review",
      label: "Review",
      width: 120,
      cell: (fact) => (
        <ReviewButtons proposal={fact} decision={fact.review} reviewing={reviewing} />
      ),
    },
  ];
  return (
    <Loaded query={facts} height={420}>
      {({ items, total }) => (
        <>
          {KEYS}
          <DataTable
            label="Missing facts"
            columns={columns.filter(({ key }) => !hidden[key])}
            rows={items}
            rowKey={({ head, relation, tail }) => JSON.stringify([head, relation, tail])}
            rowClass={(fact) => (fact === current ? "current" : undefined)}
            minWidth={shown.relation ? 0 : 720}
          />
          <Pager {...pager} total={total} />
          <Aside>
            {hasConfidence
              ? CONFIDENCE
              : "A score of 0 is about as plausible as a known fact; lower is less so."}
          </Aside>
        </>
      )}
    </Loaded>
  );
}
