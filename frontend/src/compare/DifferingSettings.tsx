import { Text } from "@mantine/core";
import type { Schemas } from "../api/client";
import { setting } from "../format";
import { type Column, DataTable } from "../ui/DataTable";
import { Panel } from "../ui/Page";

type Props = Pick<Schemas["Comparison"], "runs" | "settings"> & { name: (run: number) => string };

export function DifferingSettings({ runs, settings, name }: Props) {
  const columns: Column<Schemas["Setting"]>[] = [
    {
      key: "name",
      label: "Setting",
      cell: (row) => (
        <Text span inherit c="dimmed">
          {row.name}
        </Text>
      ),
    },
    ...runs.map((run, index) => ({
      key: String(run.id),
      label: name(run.id),
      cell: ({ values }: Schemas["Setting"]) => (
        <Text span inherit fw={setting(values[index]) === setting(values[0]) ? undefined : 650}>
          {setting(values[index] ?? undefined)}
        </Text>
      ),
    })),
  ];
  return (
    <Panel
      title="Settings that differ"
      about={settings.length === 0 && "None: these runs have the same settings."}
    >
      {settings.length > 0 && (
        <DataTable
          label="Settings that differ"
          columns={columns}
          rows={settings}
          rowKey={(row) => row.name}
        />
      )}
    </Panel>
  );
}
