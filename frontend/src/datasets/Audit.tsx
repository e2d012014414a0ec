import { api, type Schemas } from "../api/client";
import { count, percent } from "../format";
import { type Column, DataTable, numberColumn } from "../ui/DataTable";
import { Facts } from "../ui/Facts";
import { Panel } from "../ui/Page";
import { Loaded } from "../ui/states";
import { Aside } from "../ui/text";

const ECHOES_SHOWN = 8;
const KINDS = {
  symmetric: "Symmetric relations",
  inverse: "Relations with an inverse",
  duplicate: "Relations with a near duplicate",
};

const COLUMNS: Column<Schemas["Echo"]>[] = [
  {
    key: "relation",
    label: "Relations that give most away",
    cell: ({ kind, relation, other }) => (
      <span className="name">
        {relation}
        <Aside>{kind === "symmetric" ? "is symmetric" : `is the ${kind} of ${other}`}</Aside>
      </span>
    ),
  },
  numberColumn("Holds for", ({ confidence }) => percent(confidence)),
  numberColumn("Test triples", ({ given_away }) => count(given_away)),
];

export function Audit({ dataset }: { dataset: number }) {
  const audit = api.useQuery("get", "/api/datasets/{dataset}/audit", {
    params: { path: { dataset: String(dataset) } },
  });
  const given = audit.data?.given_away_share;
  return (
    <Panel
      title="Audit of the split"
      about={given !== undefined && `${percent(given)} of test can be read off train.`}
    >
      <Loaded query={audit}>
        {({ shared, unseen, relations, given_away, echoes }) => {
          const telling = echoes.filter((echo) => echo.given_away > 0).slice(0, ECHOES_SHOWN);
          return (
            <>
              <Facts
                entries={[
                  ...Object.entries(KINDS).map(([kind, label]): [string, string] => [
                    label,
                    `${count(relations[kind])}, giving away ${percent(given_away[kind] ?? 0)} of test`,
                  ]),
                  [
                    "Entities that train lacks",
                    `${count(unseen.entities)}, in ${count(unseen.valid)} valid and ${count(unseen.test)} test triples`,
                  ],
                  [
                    "Dropped as also in train",
                    `${count(shared.valid_in_train)} valid and ${count(shared.test_in_train)} test triples`,
                  ],
                  ["Dropped as also in test", `${count(shared.valid_in_test)} valid triples`],
                ]}
              />
              {telling.length > 0 && (
                <DataTable
                  label="Relations that give test away"
                  columns={COLUMNS}
                  rows={telling}
                  rowKey={(echo) => echo.kind + echo.relation + echo.other}
                  minWidth={520}
                />
              )}
            </>
          );
        }}
      </Loaded>
    </Panel>
  );
}
