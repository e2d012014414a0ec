import { Anchor, Badge, Code, Text } from "@mantine/core";
import { api, LIVE, type Schemas } from "../api/client";
import { ago, plural } from "../format";
import { type Column, DataTable } from "../ui/DataTable";
import { Panel } from "../ui/Page";
import { Loaded } from "../ui/states";
import { Aside, TextLink } from "../ui/text";
import { useModels } from "../ui/useModels";

const POLLING = { refetchInterval: 2 * LIVE };

const COLUMNS: Column<Schemas["Worker"]>[] = [
  {
    key: "name",
    label: "Worker",
    cell: ({ name, models }) => (
      <>
        <span className="name">{name}</span>
        <LackedModels installed={models} />
      </>
    ),
  },
  {
    key: "device",
    label: "Device",
    cell: ({ device, device_note }) => (
      <>
        {device}
        {device_note && (
          <Aside className="name" maw={480}>
            {device_note}
          </Aside>
        )}
      </>
    ),
  },
  {
    key: "memory",
    label: "Memory",
    cell: (worker) =>
      `${((worker.gpu_memory_bytes ?? worker.memory_bytes) / 2 ** 30).toFixed(0)} GiB`,
  },
  {
    key: "doing",
    label: "Doing",
    width: "30%",
    cell: ({ alive, run_id, discovery_id, refit_run_id, seen_at }) => {
      if (!alive) return <Badge color="red">Last seen {ago(seen_at)}</Badge>;
      if (discovery_id !== null) return `Discovery ${discovery_id}`;
      if (refit_run_id !== null)
        return <TextLink to={`/runs/${refit_run_id}`}>Refit of run {refit_run_id}</TextLink>;
      if (run_id === null)
        return (
          <Text inherit c="dimmed">
            Idle
          </Text>
        );
      return <TextLink to={`/runs/${run_id}`}>Run {run_id}</TextLink>;
    },
  },
];

/** A worker takes only the runs and searches whose model it has. */
function LackedModels({ installed }: { installed: string[] }) {
  const lacked = useModels().models.filter(({ name }) => !installed.includes(name));
  return lacked.length > 0 && <Aside>Lacks {lacked.map(({ title }) => title).join(", ")}</Aside>;
}

export function Workers({ onShowQueue }: { onShowQueue: () => void }) {
  const workers = api.useQuery(
    "get",
    "/api/workers",
    { params: { query: { limit: 500 } } },
    POLLING,
  );
  const queue = api.useQuery(
    "get",
    "/api/runs",
    { params: { query: { status: ["queued"], limit: 1 } } },
    POLLING,
  );
  const waiting = queue.data?.total;
  return (
    <Panel
      title="Workers"
      about={
        waiting ? (
          <Anchor component="button" onClick={onShowQueue}>
            {plural(waiting, "run")} in the queue
          </Anchor>
        ) : (
          "The queue is empty"
        )
      }
    >
      <Loaded query={workers} height={70}>
        {({ items }) => (
          <>
            {!items.some(({ alive }) => alive) && (
              <Text size="sm">
                No worker is ready. Those of <Code>kgmodels serve</Code> take a few seconds to
                start, and <Code>kgmodels worker</Code> adds one.
              </Text>
            )}
            {items.length > 0 && (
              <DataTable
                label="Workers"
                leading={["name", "doing"]}
                columns={COLUMNS}
                rows={items}
                rowKey={({ name }) => name}
                minWidth={460}
              />
            )}
          </>
        )}
      </Loaded>
    </Panel>
  );
}
