import type { Schemas } from "../api/client";
import { CLASSIFICATION, share } from "../format";
import { type Column, DataTable, numberColumn } from "../ui/DataTable";
import { Panel } from "../ui/Page";

type Row = [split: string, figures: Schemas["ClassificationFigures"]];

const COLUMNS: Column<Row>[] = [
  { key: "split", label: "Split", cell: ([split]) => (split === "valid" ? "Validation" : "Test") },
  ...CLASSIFICATION.map(({ key, label }) =>
    numberColumn<Row>(label, ([, figures]) => share(figures[key])),
  ),
];

export function Classification({ run }: { run: Schemas["Run"] }) {
  return (
    run.classification && (
      <Panel
        title="True or false"
        about="How well the model tells held-out facts from the dataset's false triples. Each relation's threshold is chosen on validation, so go by test."
      >
        <DataTable
          label="True or false"
          columns={COLUMNS}
          rows={Object.entries(run.classification)}
          rowKey={([split]) => split}
        />
      </Panel>
    )
  );
}
