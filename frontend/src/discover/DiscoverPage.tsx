import { Button, Group, NumberInput, Paper, Select } from "@mantine/core";
import { Telescope } from "lucide-react";
import { useState } from "react";
import { api, LIVE } from "../api/client";
import { ModelPage } from "../ask/ModelPage";
import { NameInput, useLabel } from "../ask/NameInput";
import { runReference } from "../ask/runReference";
import { TypeSelect } from "../ask/types";
import type { Answerer } from "../ask/useAnswerer";
import { isBareName } from "../datasets/dataset";
import { useRunChoices } from "../leaderboard/useRunChoices";
import { isLive } from "../runs/status";
import { labelled } from "../ui/Choice";
import { RemovablePill } from "../ui/RemovablePill";
import { Empty, Loaded } from "../ui/states";
import { useUrlState } from "../ui/useUrlState";
import { Findings } from "./Findings";
import { useNewSearch } from "./useNewSearch";

const DEFAULTS = { dataset: "", run: "", search: "", page: "1" };
const CANDIDATES = labelled({ seen: "Seen with the relation", all: "All entities" });

export function DiscoverPage() {
  const [state, change] = useUrlState(DEFAULTS);
  return (
    <ModelPage
      title="Discover"
      about="The most plausible facts that the graph lacks"
      wanted={state}
      onDataset={(dataset) => change({ ...DEFAULTS, dataset })}
    >
      {(answerer) => <Searches {...answerer} />}
    </ModelPage>
  );
}

function Searches({ reference, dataset, runs, run: answering }: Answerer) {
  const [state, changeUrl] = useUrlState(DEFAULTS);
  const [relation, setRelation] = useState(dataset.held_out[0] ?? "");
  const [heads, setHeads] = useState<string[]>([]);
  const [candidates, setCandidates] = useState<"seen" | "all">("seen");
  const [type, setType] = useState("");
  const [n, setN] = useState<number | string>(1000);
  const run = state.run || String(answering);
  const change = (changes: Partial<typeof state>) =>
    changeUrl({ dataset: reference, run, ...changes });

  const params = { path: { id: runReference(reference, run) } };
  const searches = api.useQuery(
    "get",
    "/api/runs/{id}/discoveries",
    { params },
    { refetchInterval: ({ state }) => Boolean(state.data?.items.some(isLive)) && LIVE },
  );
  const search = useNewSearch(isBareName(reference) ? reference : String(dataset.id), ({ id }) =>
    change({ search: String(id) }),
  );
  return (
    <>
      <Paper withBorder p="md">
        <Group align="end" gap="sm">
          <Select
            label="Run"
            w={240}
            data={useRunChoices(runs, run)}
            value={run}
            onChange={(id) => id && change({ run: id, search: "" })}
          />
          <NameInput
            dataset={dataset.id}
            kind="relation"
            label="Relation"
            placeholder="All relations"
            value={relation}
            onChange={setRelation}
          />
          <NameInput
            dataset={dataset.id}
            kind="entity"
            label="Heads"
            placeholder={heads.length ? "Add another" : "All plausible heads"}
            value=""
            onChange={(name) => name && setHeads([...new Set([...heads, name])])}
          />
          <Select
            label="Tails"
            w={210}
            data={CANDIDATES}
            value={candidates}
            onChange={(next) => setCandidates(next as typeof candidates)}
          />
          <TypeSelect
            label="Type of the tails"
            dataset={dataset.id}
            value={type}
            onChange={setType}
          />
          <NumberInput
            label="Facts"
            w={110}
            min={1}
            allowDecimal={false}
            thousandSeparator=","
            value={n}
            onChange={setN}
          />
          <Button
            loading={search.isPending}
            leftSection={<Telescope size={15} />}
            onClick={() =>
              search.start({
                run: params.path.id,
                body: {
                  n: Number(n),
                  relation: relation || null,
                  candidates,
                  heads: heads.length ? heads : null,
                  type: type || null,
                },
              })
            }
          >
            Search
          </Button>
        </Group>
        {heads.length > 0 && (
          <Group gap="xs" mt="sm">
            {heads.map((name) => (
              <Head
                key={name}
                dataset={dataset.id}
                name={name}
                onRemove={() => setHeads(heads.filter((other) => other !== name))}
              />
            ))}
          </Group>
        )}
      </Paper>
      <Loaded query={searches}>
        {({ items }) => {
          const shown = items.find(({ id }) => String(id) === state.search) ?? items[0];
          return shown ? (
            <Findings
              key={shown.id}
              dataset={dataset}
              searches={items}
              shown={shown}
              page={state.page}
              change={change}
            />
          ) : (
            <Empty icon={Telescope} title="No searches with this run yet">
              Choose a relation, or leave it empty for all, and press Search. A worker does the
              rest, and the list is kept.
            </Empty>
          );
        }}
      </Loaded>
    </>
  );
}

function Head({
  dataset,
  name,
  onRemove,
}: {
  dataset: number;
  name: string;
  onRemove: () => void;
}) {
  const label = useLabel(dataset, "entity", name);
  return (
    <RemovablePill removeLabel={`Remove ${label}`} onRemove={onRemove}>
      {label}
    </RemovablePill>
  );
}
