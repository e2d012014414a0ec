import { Badge, Button } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { Undo2 } from "lucide-react";
import { useState } from "react";
import { http, type Schemas } from "../api/client";
import { plural } from "../format";
import { Action } from "../ui/Action";
import { confirm } from "../ui/confirm";
import { type Column, DataTable } from "../ui/DataTable";
import { Panel } from "../ui/Page";
import { Pager, paging } from "../ui/paging";
import { Ago, Aside } from "../ui/text";
import { type Fact, inWords, usePending } from "./changes";

type Change = Schemas["PendingChange"];

const ACTIONS = {
  add: <Badge color="teal">Added</Badge>,
  remove: <Badge color="red">Removed</Badge>,
  reject: <Badge color="gray">Rejected</Badge>,
};

export const factColumns = <Row extends Fact>(): Column<Row>[] =>
  (["Head", "Relation", "Tail"] as const).map((label) => {
    const key = label.toLowerCase() as keyof Fact;
    return { key, label, cell: (row) => <span className="name">{row[key]}</span> };
  });

export function PendingChanges({ dataset }: { dataset: string }) {
  const [page, setPage] = useState("1");
  const { pager, slice } = paging(page, (changes) => setPage(changes.page));
  const { items = [], total = 0 } = usePending(dataset, slice).data ?? {};
  const discard = useMutation({
    mutationFn: (change?: number[]) =>
      http.DELETE("/api/datasets/{dataset}/changes", {
        params: { path: { dataset }, query: { change } },
      }),
  });
  if (total === 0) return null;

  async function discardAll() {
    const consequence = "Added and removed facts go back to how this version has them.";
    const title = "Discard every change that is not from a review?";
    if (await confirm({ title, consequence, action: "Discard" })) discard.mutate(undefined);
  }

  const columns: Column<Change>[] = [
    { key: "action", label: "Change", width: 90, cell: ({ action }) => ACTIONS[action] },
    ...factColumns<Change>(),
    { key: "by", label: "By", cell: (change) => <Aside>{change.created_by}</Aside> },
    { key: "at", label: "When", cell: (change) => <Ago time={change.created_at} /> },
    {
      key: "discard",
      label: "Take back",
      width: 90,
      cell: (change) =>
        change.review ? (
          <Aside>Reviewed</Aside>
        ) : (
          <Button
            size="compact-xs"
            variant="subtle"
            aria-label={`Discard ${inWords(change)}`}
            disabled={discard.isPending}
            onClick={() => discard.mutate([change.id])}
          >
            Discard
          </Button>
        ),
    },
  ];
  return (
    <Panel
      title="Pending changes"
      about={`${plural(total, "change")} that answers already use. The next run makes a version of them.`}
      actions={
        <Action icon={Undo2} onClick={discardAll}>
          Discard all
        </Action>
      }
    >
      <DataTable label="Pending changes" columns={columns} rows={items} rowKey={({ id }) => id} />
      <Pager {...pager} total={total} />
    </Panel>
  );
}
