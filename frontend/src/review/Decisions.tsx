import { Button, FileButton } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { useMutation } from "@tanstack/react-query";
import { Upload } from "lucide-react";
import { useRef, useState } from "react";
import { api, http } from "../api/client";
import { factColumns } from "../facts/PendingChanges";
import { percent, plural } from "../format";
import { type Column, DataTable, numberColumn } from "../ui/DataTable";
import { Panel } from "../ui/Page";
import { Pager, paging } from "../ui/paging";
import { Ago, Aside, RunLink } from "../ui/text";
import { ReviewButtons } from "./ReviewButtons";
import { type Decision, useReviewing } from "./reviewing";

export function Decisions({ dataset }: { dataset: string }) {
  const [page, setPage] = useState("1");
  const { pager, slice } = paging(page, (changes) => setPage(changes.page));
  const params = { path: { dataset }, query: slice };
  const { items = [], total = 0 } =
    api.useQuery("get", "/api/datasets/{dataset}/reviews", { params }).data ?? {};
  const reviewing = useReviewing(dataset);
  const columns: Column<Decision>[] = [
    {
      key: "verdict",
      label: "Review",
      width: 120,
      cell: (one) => <ReviewButtons proposal={one} decision={one} reviewing={reviewing} />,
    },
    ...factColumns<Decision>(),
    numberColumn("Confidence", ({ confidence }) => confidence != null && percent(confidence)),
    { key: "run", label: "From", cell: ({ run_id }) => run_id && <RunLink id={run_id} /> },
    { key: "note", label: "Note", cell: ({ note }) => <span className="name">{note}</span> },
    { key: "by", label: "By", cell: (one) => <Aside>{one.created_by}</Aside> },
    { key: "at", label: "When", cell: (one) => <Ago time={one.created_at} /> },
  ];
  return (
    <Panel
      title="Reviews"
      about="Accept or reject predicted facts on Predict and Discover, or fill in a shortlist's review column with accepted and rejected, and load it here."
      actions={<LoadDecisions dataset={dataset} />}
    >
      {total > 0 && (
        <DataTable label="Reviews" columns={columns} rows={items} rowKey={({ id }) => id} />
      )}
      <Pager {...pager} total={total} />
    </Panel>
  );
}

function LoadDecisions({ dataset }: { dataset: string }) {
  const reset = useRef<() => void>(null);
  const loading = useMutation({
    mutationFn(file: File) {
      const form = new FormData();
      form.set("file", file);
      return http.POST("/api/datasets/{dataset}/reviews/file", {
        params: { path: { dataset } },
        body: { file: file.name },
        bodySerializer: () => form,
      });
    },
    onSuccess: ({ data }) =>
      notifications.show({ message: `Read ${plural(data?.decisions.length ?? 0, "decision")}.` }),
    onSettled: () => reset.current?.(), // So that the same file can be chosen again, once mended.
  });
  return (
    <FileButton resetRef={reset} onChange={(file) => file && loading.mutate(file)}>
      {(props) => (
        <Button
          {...props}
          size="xs"
          variant="default"
          leftSection={<Upload size={14} />}
          loading={loading.isPending}
        >
          Load decisions
        </Button>
      )}
    </FileButton>
  );
}
