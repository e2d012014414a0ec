import { Alert, Group, Select, Text } from "@mantine/core";
import { keepPreviousData } from "@tanstack/react-query";
import { List } from "lucide-react";
import { useState } from "react";
import { api } from "../api/client";
import { percent, plural } from "../format";
import { Action } from "../ui/Action";
import { type Column, DataTable, numberColumn } from "../ui/DataTable";
import { Panel } from "../ui/Page";
import { Pager, paging } from "../ui/paging";
import { SearchBox } from "../ui/SearchBox";
import { Loaded } from "../ui/states";
import { Aside } from "../ui/text";
import { Chain, type Rule, trackRecord } from "./Paths";

export interface Summary {
  notes: string[];
  path_length: number;
  rule_count: number;
  best_rules: { relation: string; rules: Rule[] }[];
}

const COLUMNS: Column<Rule>[] = [
  {
    key: "path",
    label: "Rule",
    cell: ({ body, text }) => (
      <>
        <Chain nodes={["X", ..."ABCDE".slice(0, body.length - 1), "Y"]} edges={body} />
        <Aside mt={4} className="name">
          {text}
        </Aside>
      </>
    ),
  },
  numberColumn("Right in train", trackRecord),
  numberColumn("Confidence", ({ confidence }) => percent(confidence)),
];

export function Rules({ run, summary }: { run: number; summary: Summary }) {
  const { notes, path_length, rule_count, best_rules } = summary;
  const [relation, setRelation] = useState(best_rules[0]?.relation ?? null);
  const [search, setSearch] = useState("");
  // The best few are stored with the run. The rest need its model, which can take long to load.
  const [wantsAll, setWantsAll] = useState(false);
  const best = best_rules.find((some) => some.relation === relation)?.rules;
  return (
    <Panel
      title="Best rules"
      about={`Paths that suggest a fact of the chosen relation. Train gave ${plural(rule_count, "rule")}, of up to ${plural(path_length, "step")}.`}
    >
      {notes.length > 0 && <Alert role="note">{notes.join(" ")}</Alert>}
      {best_rules.length === 0 ? (
        <Text c="dimmed">No path in this graph predicts a relation.</Text>
      ) : (
        <>
          <Group gap="xs">
            <Select
              aria-label="Relation"
              size="xs"
              flex="1 1 200px"
              maw={480}
              searchable
              clearable
              allowDeselect={false}
              clearButtonProps={{ "aria-label": "Clear relation" }}
              placeholder="Any relation"
              limit={100}
              data={best_rules.map((some) => some.relation)}
              value={relation}
              onChange={setRelation}
            />
            <SearchBox
              placeholder="Words that a rule mentions"
              value={search}
              onSearch={setSearch}
            />
          </Group>
          {best && !search && !wantsAll ? (
            <>
              <RuleTable rules={best} />
              <Group>
                <Action icon={List} onClick={() => setWantsAll(true)}>
                  Show all rules
                </Action>
              </Group>
            </>
          ) : (
            <Matching key={`${relation} ${search}`} {...{ run, relation, search }} />
          )}
        </>
      )}
    </Panel>
  );
}

function Matching({ run, ...wanted }: { run: number; relation: string | null; search: string }) {
  const [state, change] = useState({ page: "1" });
  const { pager, slice } = paging(state.page, change);
  const params = { path: { id: run }, query: { ...wanted, ...slice } };
  const options = { placeholderData: keepPreviousData };
  return (
    <Loaded query={api.useQuery("get", "/api/runs/{id}/rules", { params }, options)}>
      {({ items, total }) => (
        <>
          {total ? (
            <RuleTable rules={items} />
          ) : (
            <Text c="dimmed">No rule mentions all of that.</Text>
          )}
          <Pager {...pager} total={total} />
        </>
      )}
    </Loaded>
  );
}

function RuleTable({ rules }: { rules: Rule[] }) {
  return (
    <DataTable
      label="Best rules"
      columns={COLUMNS}
      rows={rules}
      rowKey={({ body, relation, inverse }) => JSON.stringify([body, relation, inverse])}
      minWidth={520}
    />
  );
}
