import { Badge, Button } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { History } from "lucide-react";
import { useState } from "react";
import { useParams } from "react-router";
import { api, http, NOW_AND_THEN, type Schemas } from "../api/client";
import { useAliases } from "../datasets/aliases";
import { WithDataset } from "../datasets/WithDataset";
import { moment } from "../format";
import { Action } from "../ui/Action";
import { confirm } from "../ui/confirm";
import { type Column, DataTable } from "../ui/DataTable";
import { Page, Panel } from "../ui/Page";
import { Pager, paging } from "../ui/paging";
import { singleClick } from "../ui/singleClick";
import { Loaded } from "../ui/states";
import { Aside, TextLink } from "../ui/text";
import { CREATOR_COLUMN } from "./creators";
import { Retraining } from "./Retraining";

type Move = Schemas["AliasMove"];

const HOW = { set: "Set", promoted: "Promoted as better", rolled_back: "Rolled back" };

export function ChampionPage() {
  return (
    <WithDataset wanted={useParams().id ?? ""}>
      {({ name }) => <Details key={name} dataset={name} />}
    </WithDataset>
  );
}

function Details({ dataset }: { dataset: string }) {
  const names = useAliases(dataset).data?.map(({ name }) => name) ?? [];
  return (
    <Page
      title={`Champion of ${dataset}`}
      about="The run that answers for this dataset, those before it, and how the next is made"
      actions={
        <Action icon={History} to={`/activity?dataset=${encodeURIComponent(dataset)}`}>
          All activity
        </Action>
      }
    >
      {[...new Set(["champion", ...names])].map((alias) => (
        <Moves key={alias} dataset={dataset} alias={alias} />
      ))}
      <Retraining dataset={dataset} />
    </Page>
  );
}

function Moves({ dataset, alias }: { dataset: string; alias: string }) {
  const [page, setPage] = useState("1");
  const { pager, slice } = paging(page, (next) => setPage(next.page));
  const path = { dataset, alias };
  const present = useAliases(dataset).data?.find(({ name }) => name === alias)?.run_id;
  const moves = api.useQuery(
    "get",
    "/api/datasets/{dataset}/aliases/{alias}/history",
    { params: { path, query: slice } },
    { refetchInterval: NOW_AND_THEN },
  );
  const rollback = useMutation({
    async mutationFn(to: number) {
      const question = {
        title: `Roll ${alias} back to run ${to}?`,
        consequence: `Requests for ${alias === "champion" ? dataset : alias} will be answered by run ${to} from now on.`,
        action: "Roll back",
      };
      if (await confirm(question))
        await http.POST("/api/datasets/{dataset}/aliases/{alias}/rollback", {
          params: { path },
          body: { to },
        });
    },
  });
  const columns: Column<Move>[] = [
    {
      key: "run",
      label: "Run",
      cell: ({ run_id }) =>
        run_id && (
          <TextLink to={`/runs/${run_id}`} className="nowrap">
            Run {run_id}
          </TextLink>
        ),
    },
    { key: "how", label: "How", cell: ({ run_id, how }) => (run_id ? HOW[how] : "Removed") },
    { key: "when", label: "When", cell: ({ at }) => <Aside>{moment(at)}</Aside> },
    CREATOR_COLUMN,
    {
      key: "state",
      label: "Now",
      numeric: true,
      cell: (move) => {
        const { run_id } = move;
        if (!run_id) return null;
        if (run_id === present) return move === moves.data?.items[0] && <Badge>Answers now</Badge>;
        return (
          <Button
            size="compact-xs"
            variant="default"
            onClick={singleClick(() => rollback.mutate(run_id))}
          >
            Roll back to run {run_id}
          </Button>
        );
      },
    },
  ];
  return (
    <Panel title={`History of ${alias}`}>
      <Loaded query={moves} height={80}>
        {({ items, total }) =>
          total === 0 ? (
            <Aside>There has been none. Open a run, and choose “Make champion”.</Aside>
          ) : (
            <>
              <DataTable
                label={`History of ${alias}`}
                leading={["run", "state"]}
                columns={columns}
                rows={items}
                rowKey={(move) => items.indexOf(move)}
              />
              <Pager {...pager} total={total} />
            </>
          )
        }
      </Loaded>
    </Panel>
  );
}
