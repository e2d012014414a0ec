import { Crown, Play, Search, Trophy } from "lucide-react";
import { useParams } from "react-router";
import { http } from "../api/client";
import { Drift } from "../facts/Drift";
import { PendingChanges } from "../facts/PendingChanges";
import { count, moment } from "../format";
import { Decisions } from "../review/Decisions";
import { Action } from "../ui/Action";
import { DeleteButton } from "../ui/DeleteButton";
import { Figures } from "../ui/Facts";
import { Page } from "../ui/Page";
import { Audit } from "./Audit";
import { type Dataset, datasetName, useOtherVersions } from "./dataset";
import { ExportDataset, Extras } from "./Extras";
import { NewVersion } from "./NewVersion";
import { OlderChampion, ReadingNotes, SplitWarning } from "./notices";
import { Statistics } from "./Statistics";
import { WithDataset } from "./WithDataset";

export function DatasetPage() {
  return (
    <WithDataset wanted={useParams().id ?? ""}>
      {(dataset) => <Details key={dataset.id} dataset={dataset} />}
    </WithDataset>
  );
}

const andFalse = (negatives: number) => negatives > 0 && `and ${count(negatives)} false`;

function Details({ dataset }: { dataset: Dataset }) {
  const { id, name, version, triples, negatives, notes } = dataset;
  const isOutdated = useOtherVersions(dataset).later.length > 0;
  return (
    <Page
      title={name}
      about={`Version ${version}${dataset.parent_version ? `, made from version ${dataset.parent_version}` : ""}, added ${moment(dataset.created_at)}${dataset.created_by ? ` by ${dataset.created_by}` : ""}`}
      actions={
        <>
          <Action primary icon={Play} to={`/new?dataset=${id}`}>
            Train a model
          </Action>
          <Action icon={Trophy} to={`/?dataset=${id}`}>
            Leaderboard
          </Action>
          <Action icon={Search} to={`/ask?dataset=${isOutdated ? id : encodeURIComponent(name)}`}>
            Predict
          </Action>
          <NewVersion dataset={dataset} />
          <ExportDataset dataset={dataset} />
          <Action icon={Crown} to={`/datasets/${id}/champion`}>
            Champion
          </Action>
          <DeleteButton
            title={`Delete ${datasetName(dataset)}?`}
            loses="This version will be removed, with all of its runs and their models."
            remove={() =>
              http.DELETE("/api/datasets/{dataset}", {
                params: { path: { dataset: String(id) }, query: { with_runs: true } },
              })
            }
            leaveTo="/datasets"
          />
        </>
      }
    >
      <Figures
        entries={[
          ["Entities", count(dataset.entities)],
          ["With a description", count(dataset.described)],
          ["Relations", count(dataset.relations)],
          ["Train triples", count(triples.train)],
          ["Validation triples", count(triples.valid), andFalse(negatives.valid)],
          ["Test triples", count(triples.test), andFalse(negatives.test)],
        ]}
      />
      <Extras graph={dataset} />
      <OlderChampion dataset={dataset} />
      <SplitWarning warning={dataset.warning} />
      <ReadingNotes notes={notes} />
      {!isOutdated && (
        <>
          <Drift dataset={name} />
          <PendingChanges dataset={name} />
        </>
      )}
      <Statistics dataset={id} />
      <Audit dataset={id} />
      <Decisions dataset={name} />
    </Page>
  );
}
