import { Group, Switch } from "@mantine/core";
import type { ReactNode } from "react";
import { http } from "../api/client";
import { ExportMenu } from "../ui/ExportMenu";
import { Filter } from "../ui/Filter";
import { RemovablePill } from "../ui/RemovablePill";
import { SearchBox } from "../ui/SearchBox";
import { useModels } from "../ui/useModels";
import type { UrlChange } from "../ui/useUrlState";
import { ViewSwitches } from "../ui/ViewSwitches";
import type { BoardQuery, BoardState } from "./state";

interface Props {
  state: BoardState;
  change: UrlChange<BoardState>;
  query: BoardQuery;
  models: string[];
  narrowed: string[];
  compare: ReactNode;
}

export function Toolbar({ state, change, query, models, narrowed, compare }: Props) {
  const { title } = useModels();
  const file = (format: "csv" | "markdown" | "latex") => () =>
    http.GET("/api/leaderboard/export", {
      params: { query: { ...query, format } },
      parseAs: "blob",
    });
  return (
    <Group gap="xs">
      <SearchBox
        placeholder="Search aliases, tags, notes, model"
        value={state.search}
        onSearch={(search) => change({ search }, { replace: true })}
      />
      <Filter
        label="Model"
        placeholder="All models"
        options={models.map((name) => ({ value: name, label: title(name) }))}
        value={state.model}
        onChange={(model) => change({ model })}
      />
      <ViewSwitches view={state} onChange={change} offered={narrowed} />
      <Switch
        size="xs"
        label="Group seeds"
        checked={state.seeds === "grouped"}
        onChange={({ target }) => change({ seeds: target.checked ? "grouped" : "apart" })}
      />
      {state.tag && (
        <RemovablePill removeLabel="Clear tag" onRemove={() => change({ tag: "" })}>
          Tag: {state.tag}
        </RemovablePill>
      )}
      <Group gap="xs" ml="auto">
        {compare}
        <ExportMenu
          files={{ CSV: file("csv"), Markdown: file("markdown"), LaTeX: file("latex") }}
        />
      </Group>
    </Group>
  );
}
