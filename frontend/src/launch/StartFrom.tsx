import { Select } from "@mantine/core";
import { useQueries } from "@tanstack/react-query";
import { useState } from "react";
import { api, type Schemas } from "../api/client";
import { type Dataset, useOtherVersions } from "../datasets/dataset";
import { useRunChoices } from "../leaderboard/useRunChoices";

interface Props {
  dataset: Dataset;
  value: number | null;
  error?: string;
  onChange: (start?: Schemas["Entry"]) => void;
}

/** Offers the best runs of every earlier version, newest first. */
export function StartFrom({ dataset, value, error, onChange }: Props) {
  const { earlier } = useOtherVersions(dataset);
  // There is a request for each version, so none is made until the list is wanted.
  const [enabled, setEnabled] = useState(false);
  const boards = useQueries({
    queries: earlier.map(({ id }) =>
      api.queryOptions(
        "get",
        "/api/leaderboard",
        { params: { query: { dataset: String(id) } } },
        { enabled },
      ),
    ),
  });
  const starts = earlier
    .flatMap(
      ({ version }, index) => boards[index]?.data?.items.map((run) => ({ ...run, version })) ?? [],
    )
    // A run that is built on others has no vectors of its own.
    .filter(({ dim, freed }) => dim !== null && !freed);
  const choices = useRunChoices(starts, String(value ?? ""));
  if (earlier.length === 0 && value === null) return null;
  return (
    <Select
      label="Start from"
      placeholder="Fresh weights"
      description="A run of an earlier version. It gives its model, settings and weights, so far fewer epochs are needed."
      clearable
      nothingFoundMessage={
        boards.some(({ isPending }) => isPending) ? "Loading" : "No such run has finished"
      }
      data={[...Map.groupBy(choices, (_, index) => starts[index]?.version)].map(
        ([version, items]) => ({
          group: version ? `Version ${version}` : "Chosen",
          items,
        }),
      )}
      value={value?.toString() ?? null}
      error={error}
      onDropdownOpen={() => setEnabled(true)}
      onChange={(id) => onChange(starts.find((run) => String(run.id) === id))}
    />
  );
}
