import { api, NOW_AND_THEN } from "../api/client";
import { plural } from "../format";
import { TextLink } from "../ui/text";

/** A pruned trial has no final figures to rank, but must not seem to have vanished. */
export function PrunedNote({ dataset }: { dataset: number }) {
  const pruned = api.useQuery(
    "get",
    "/api/runs",
    {
      params: {
        query: { dataset: String(dataset), status: ["cancelled"], pruned: true, limit: 1 },
      },
    },
    { refetchInterval: NOW_AND_THEN },
  ).data?.total;
  if (!pruned) return null;
  return (
    <>
      {" "}
      Not ranked:{" "}
      <TextLink to={`/runs?status=pruned&dataset=${dataset}`}>
        {plural(pruned, "pruned trial")}
      </TextLink>
      .
    </>
  );
}
