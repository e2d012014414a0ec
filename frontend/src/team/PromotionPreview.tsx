import { Stack, Text } from "@mantine/core";
import { useState } from "react";
import { api, type Schemas } from "../api/client";
import { PairedTests } from "../compare/PairedTests";
import { RelationGains } from "../compare/RelationGains";
import { count, plural } from "../format";
import { type Column, DataTable } from "../ui/DataTable";
import { Panel } from "../ui/Page";
import { Pager } from "../ui/paging";
import { Loaded } from "../ui/states";
import { Aside } from "../ui/text";

type Preview = Schemas["PromotionPreview"];
type Changed = Schemas["ChangedAnswer"];

const PAGE_SIZE = 8;

interface Props {
  dataset: string;
  alias: string;
  run: number;
}

/** What would change if the alias moved to the run. */
export function PromotionPreview({ dataset, alias, run }: Props) {
  const query = api.useQuery(
    "get",
    "/api/datasets/{dataset}/aliases/{alias}/preview",
    { params: { path: { dataset, alias }, query: { run } } },
    // Asked once each time that it is shown, since it may have to rank thousands of triples.
    { staleTime: "static", gcTime: 0 },
  );
  return (
    // Of a fixed height, so that the buttons below do not move when the figures arrive.
    <Stack my="md" h="60vh" tabIndex={0} style={{ overflowY: "auto" }}>
      <Loaded query={query} height={160}>
        {(preview) => <Changes preview={preview} />}
      </Loaded>
    </Stack>
  );
}

function Changes({ preview }: { preview: Preview }) {
  const { verdict, relations } = preview;
  const compared = { challengers: [{ ...verdict, relations }], name: (id: number) => `Run ${id}` };
  return (
    <>
      <Panel
        title="Is it better?"
        about={`On ${plural(verdict.triples, "validation triple")} of version ${verdict.dataset_version} that neither was trained on. The baseline is run ${verdict.present_run}, with an MRR of ${verdict.present_mrr.toFixed(4)}.`}
      >
        <PairedTests {...compared} />
      </Panel>
      <RelationGains {...compared} />
      <ChangedAnswers preview={preview} />
    </>
  );
}

function ChangedAnswers({ preview }: { preview: Preview }) {
  const { verdict, asked, changed_answers: changed } = preview;
  const [page, setPage] = useState(1);
  const columns: Column<Changed>[] = [
    {
      key: "question",
      label: "Question",
      cell: ({ entity, relation, asks_for }) =>
        (asks_for === "tail" ? [entity, relation, "?"] : ["?", relation, entity]).join(" · "),
    },
    { key: "truth", label: "Held-out answer", cell: (row) => row.held_out },
    {
      key: "present",
      label: `Run ${verdict.present_run} answers`,
      cell: (row) => <Answer answer={row.present_answer} rank={row.present_rank} />,
    },
    {
      key: "new",
      label: `Run ${verdict.run} answers`,
      cell: (row) => <Answer answer={row.answer} rank={row.rank} />,
    },
  ];
  return (
    <Panel
      title="Questions whose answers differ"
      about={`${count(changed.length)} of ${plural(asked, "validation question")} get another best answer. The largest changes come first.`}
    >
      {changed.length > 0 && (
        <DataTable
          label="Questions whose answers differ"
          columns={columns}
          rows={changed.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE)}
          rowKey={(row) => changed.indexOf(row)}
        />
      )}
      <Pager page={page} size={PAGE_SIZE} total={changed.length} onChange={setPage} />
    </Panel>
  );
}

function Answer({ answer, rank }: { answer: string | null; rank: number | null }) {
  if (answer === null) return <Aside>It cannot be asked this</Aside>;
  return (
    <>
      <Text inherit fw={rank === 1 ? 600 : undefined}>
        {answer}
      </Text>
      <Aside>{rank === 1 ? "right" : `the held-out answer is at rank ${count(rank)}`}</Aside>
    </>
  );
}
