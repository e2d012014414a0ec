import { Autocomplete, Button, Group } from "@mantine/core";
import { Undo2 } from "lucide-react";
import { useState } from "react";
import { api } from "../api/client";
import { useAliases } from "../datasets/aliases";
import { ago, moment } from "../format";
import { Action } from "../ui/Action";
import { Panel } from "../ui/Page";
import { singleClick } from "../ui/singleClick";
import { Aside } from "../ui/text";
import { EarlierRun } from "./lineage";
import type { Run } from "./status";
import { useAliasing } from "./useAliasing";

const MOVES_SHOWN = 5;

export function Aliases({ run }: { run: Run }) {
  const { give, remove } = useAliasing(run);
  const [typed, setTyped] = useState("");
  const elsewhere = useAliases(run.dataset).data?.filter(({ run_id }) => run_id !== run.id);
  return (
    <Panel
      title="Aliases"
      about={`Names that work wherever this run's number does. Each stays on one run of ${run.dataset}, of any version, until someone moves it.`}
      actions={
        <Action icon={Undo2} to={`/datasets/${run.dataset_id}/champion`}>
          History and rollback
        </Action>
      }
    >
      {run.aliases.map((alias) => (
        <Group key={alias} gap="xs" justify="space-between" wrap="nowrap">
          <History dataset={run.dataset} alias={alias} />
          <Button
            size="compact-xs"
            variant="default"
            flex="none"
            aria-label={`Remove alias ${alias}`}
            onClick={singleClick(() => remove.mutate(alias))}
          >
            Remove
          </Button>
        </Group>
      ))}
      <form
        onSubmit={(event) => {
          event.preventDefault();
          give.mutate(typed.trim(), { onSuccess: () => setTyped("") });
        }}
      >
        <Group gap="xs">
          <Autocomplete
            aria-label="Aliases"
            placeholder="A new alias, or one to move here"
            flex={1}
            maxLength={64}
            pattern="\s*[A-Za-z][\w.\-]*\s*"
            title="A letter, then letters, digits, dots, hyphens or underscores"
            data={[...new Set(elsewhere?.map(({ name }) => name))]}
            value={typed}
            onChange={setTyped}
          />
          <Button type="submit" variant="default" disabled={!typed.trim()} loading={give.isPending}>
            Add alias
          </Button>
        </Group>
      </form>
    </Panel>
  );
}

function History({ dataset, alias }: { dataset: string; alias: string }) {
  const moves = api.useQuery("get", "/api/datasets/{dataset}/aliases/{alias}/history", {
    params: { path: { dataset, alias }, query: { limit: MOVES_SHOWN } },
  });
  return (
    <Aside className="name">
      <b>{alias}</b>
      {moves.data?.items.map(({ run_id, at }, index) => (
        <span key={at} title={moment(at)}>
          {index === 0 ? ": " : ", before that "}
          {run_id === null ? "removed" : <EarlierRun id={run_id} />} ({ago(at)})
        </span>
      ))}
    </Aside>
  );
}
