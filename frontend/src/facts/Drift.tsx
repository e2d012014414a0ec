import { api } from "../api/client";
import { count, percent, plural, share } from "../format";
import { Figures } from "../ui/Facts";
import { Panel } from "../ui/Page";
import { Aside, RunLink } from "../ui/text";

/** How far the graph has moved since its champion was trained. Nothing, until it has. */
export function Drift({ dataset }: { dataset: string }) {
  const params = { path: { dataset } };
  const since = api.useQuery("get", "/api/datasets/{dataset}/drift", { params }).data
    ?.since_training;
  if (!since || since.added + since.removed === 0) return null;
  const { facts, added, removed, figures, test } = since;
  const unranked = [
    since.unforeseeable && `${plural(since.unforeseeable, "fact")} with a name that it never saw`,
    since.reviewed && `${plural(since.reviewed, "fact")} accepted in review`,
  ].filter(Boolean);
  return (
    <Panel
      title={`Since the ${since.chosen_by} was trained`}
      about={
        <>
          That is <RunLink id={since.run} />, trained on the {count(facts)} facts of version{" "}
          {since.dataset_version}.
        </>
      }
    >
      <Figures
        entries={[
          ["Changed", percent((added + removed) / facts)],
          ["Added", count(added)],
          ["Removed", count(removed)],
          ["MRR on added facts", share(figures?.mrr), test && `${share(test.mrr)} on test`],
          [
            "Hits@10 on added facts",
            share(figures?.hits_at_10),
            test && `${share(test.hits_at_10)} on test`,
          ],
        ]}
      />
      <Aside>
        {figures &&
          `The run ranked ${plural(since.ranked, "added fact")} without being given any of them. If many rank far below test, train again. `}
        {unranked.length > 0 && `Not ranked: ${unranked.join(", and ")}.`}
      </Aside>
    </Panel>
  );
}
