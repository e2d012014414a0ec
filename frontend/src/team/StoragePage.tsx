import { Button, Group, NumberInput, Stack, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api, http, type Schemas } from "../api/client";
import { bytes, plural, share } from "../format";
import { DATASET_COLUMN } from "../runs/columns";
import { confirm } from "../ui/confirm";
import { type Column, DataTable, numberColumn } from "../ui/DataTable";
import { Figures } from "../ui/Facts";
import { Filter } from "../ui/Filter";
import { Form } from "../ui/Form";
import { ModelName } from "../ui/ModelName";
import { Page, Panel } from "../ui/Page";
import { Loaded } from "../ui/states";
import { Ago, Aside, TextLink } from "../ui/text";

type RunSpace = Schemas["RunSpace"];
type DatasetSpace = Schemas["DatasetSpace"];

const MOST_SHOWN = 100;
const KINDS = [
  ["total", "In all"],
  ["models", "Models"],
  ["states", "Resume states"],
  ["graphs", "Graphs"],
  ["other", "Discoveries and caches"],
] as const;

const DATASET_COLUMNS: Column<DatasetSpace>[] = [
  { key: "name", label: "Dataset", cell: (row) => <span className="name">{row.dataset}</span> },
  ...KINDS.map(([kind, label]) => numberColumn<DatasetSpace>(label, (r) => bytes(r[kind] ?? 0))),
];

const RUN_COLUMNS: Column<RunSpace>[] = [
  {
    key: "run",
    label: "Run",
    cell: ({ run_id }) => (
      <TextLink to={`/runs/${run_id}`} className="nowrap">
        Run {run_id}
      </TextLink>
    ),
  },
  { key: "model", label: "Model", cell: (run) => <ModelName model={run.model} /> },
  DATASET_COLUMN,
  { key: "kept", label: "Kept because", cell: (run) => <Aside>{run.kept_because}</Aside> },
  numberColumn("Valid MRR", (run) => share(run.valid_mrr)),
  numberColumn("Ended", (run) => run.finished_at && <Ago time={run.finished_at} />),
  numberColumn("Size", (run) => bytes(run.size)),
];

function Runs({ label, rows }: { label: string; rows: RunSpace[] }) {
  return (
    <DataTable
      label={label}
      leading={["run", "Size"]}
      columns={RUN_COLUMNS}
      rows={rows}
      rowKey={(run) => run.run_id}
    />
  );
}

export function StoragePage() {
  return (
    <Page title="Storage" about="What takes the space in the database">
      <Loaded query={api.useQuery("get", "/api/storage")}>
        {({ datasets, runs }) => (
          <>
            <Figures
              entries={KINDS.map(([kind, label]) => [
                label,
                bytes(datasets.reduce((sum, each) => sum + (each[kind] ?? 0), 0)),
              ])}
            />
            <Panel title="By dataset" about="Over all versions of each">
              <DataTable
                label="Space by dataset"
                columns={DATASET_COLUMNS}
                rows={datasets}
                rowKey={(row) => row.dataset}
              />
            </Panel>
            <Freeing names={datasets.map(({ dataset }) => dataset)} />
            <Panel title="The largest runs">
              <Runs label="The largest runs" rows={runs} />
            </Panel>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Freeing({ names }: { names: string[] }) {
  const [days, setDays] = useState<number | string>(30);
  const [best, setBest] = useState<number | string>(3);
  const [dataset, setDataset] = useState("");
  const given = (value: number | string) => (value === "" ? null : Number(value));
  const rule = { older_than_days: given(days), keep_best: given(best), dataset: dataset || null };
  const send = async (dry_run: boolean) =>
    (await http.POST("/api/storage/free", { body: { ...rule, dry_run } })).data;
  const plan = useMutation({ mutationFn: () => send(true) });
  const free = useMutation({
    async mutationFn({ runs }: Schemas["Freed"]) {
      const question = {
        title: `Free the models of ${plural(runs.length, "run")}?`,
        consequence: "They will never answer again. Their metrics, curves and logs stay.",
        action: "Free",
      };
      if (!(await confirm(question))) return;
      await send(false);
      plan.reset();
    },
  });
  const changing =
    <Value,>(set: (value: Value) => void) =>
    (value: Value) => {
      set(value);
      plan.reset();
    };
  const number = { size: "xs", w: 170, hideControls: true, allowNegative: false };
  const found = plan.data;
  return (
    <Panel
      title="Free space"
      about="Deletes the models and states of runs that meet both conditions. Leave one empty to use the other alone. A run that has an alias, or that something needs, is never touched."
    >
      <Form onSubmit={() => plan.mutate()}>
        <Group gap="sm" align="end">
          <NumberInput
            {...number}
            label="Older than, in days"
            value={days}
            onChange={changing(setDays)}
          />
          <NumberInput
            {...number}
            label="Outside each version's best"
            allowDecimal={false}
            value={best}
            onChange={changing(setBest)}
          />
          <Filter
            label="Dataset"
            placeholder="All datasets"
            options={names}
            value={dataset}
            onChange={changing(setDataset)}
          />
          <Button
            size="xs"
            type="submit"
            variant="default"
            disabled={days === "" && best === ""}
            loading={plan.isPending}
          >
            Show what would be freed
          </Button>
        </Group>
      </Form>
      {found && (
        <Stack gap="sm">
          <Group gap="sm">
            <Text size="sm">
              This would free {bytes(found.size)}, of {plural(found.runs.length, "run")}.
            </Text>
            {found.runs.length > 0 && (
              <Button size="xs" color="red.9" onClick={() => free.mutate(found)}>
                Free {bytes(found.size)}
              </Button>
            )}
          </Group>
          {found.runs.length + found.kept.length > 0 && (
            <Runs
              label="Runs that meet the rule"
              rows={[...found.runs.slice(0, MOST_SHOWN), ...found.kept]}
            />
          )}
        </Stack>
      )}
    </Panel>
  );
}
