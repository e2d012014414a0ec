import { TagsInput } from "@mantine/core";
import { api } from "../api/client";
import { ago, moment } from "../format";
import { Panel } from "../ui/Page";
import { Aside, RunLink } from "../ui/text";
import type { Run } from "./status";

const ALIAS = "/api/datasets/{dataset}/aliases/{alias}";
const MOVES_SHOWN = 5;

export function useAliasing(run: Run) {
  const point = api.useMutation("put", ALIAS);
  const drop = api.useMutation("delete", ALIAS);
  const named = (alias: string) => ({ path: { dataset: String(run.dataset_id), alias } });
  return {
    give: (alias: string) => point.mutate({ params: named(alias), body: { run: run.id } }),
    remove: (alias: string) => drop.mutate({ params: named(alias) }),
  };
}

export function Aliases({ run }: { run: Run }) {
  const { give, remove } = useAliasing(run);
  const inUse = api.useQuery("get", "/api/datasets/{dataset}/aliases", {
    params: { path: { dataset: String(run.dataset_id) } },
  });
  return (
    <Panel
      title="Aliases"
      about="Names that work wherever this run's number does. One in use moves here."
    >
      <TagsInput
        aria-label="Aliases"
        placeholder="Add an alias, then Enter"
        maxLength={64}
        // Moving an alias changes what is served, so it takes a deliberate Enter.
        acceptValueOnBlur={false}
        data={inUse.data?.items.map(({ name }) => name)}
        value={run.aliases}
        onOptionSubmit={give}
        onRemove={remove}
      />
      {run.aliases.map((alias) => (
        <History key={alias} dataset={run.dataset_id} alias={alias} />
      ))}
    </Panel>
  );
}

function History({ dataset, alias }: { dataset: number; alias: string }) {
  const moves = api.useQuery("get", `${ALIAS}/history`, {
    params: { path: { dataset: String(dataset), alias }, query: { limit: MOVES_SHOWN } },
  });
  return (
    <Aside className="name">
      <b>{alias}</b>
      {moves.data?.items.map(({ run_id, at }, index) => (
        <span key={at} title={moment(at)}>
          {index === 0 ? ": " : ", before that "}
          {run_id === null ? "removed" : <RunLink id={run_id} />} ({ago(at)})
        </span>
      ))}
    </Aside>
  );
}
