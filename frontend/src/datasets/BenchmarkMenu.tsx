import { Library } from "lucide-react";
import { useNavigate } from "react-router";
import { api } from "../api/client";
import { ActionMenu } from "../ui/ActionMenu";

export function BenchmarkMenu() {
  const navigate = useNavigate();
  const benchmarks = api.useQuery("get", "/api/benchmarks", {}, { staleTime: "static" });
  const add = api.useMutation("post", "/api/benchmarks/{name}", {
    onSuccess: ({ id }) => navigate(`/datasets/${id}`),
  });
  const entries = (benchmarks.data?.items ?? []).map(({ name, title, credit }) => ({
    label: title,
    about: credit,
    onPick: () => add.mutate({ params: { path: { name } } }),
  }));
  return (
    <ActionMenu
      icon={Library}
      label="Add a public benchmark"
      entries={entries}
      loading={add.isPending}
    />
  );
}
