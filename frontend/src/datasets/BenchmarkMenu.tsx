import { Library } from "lucide-react";
import { useNavigate } from "react-router";
import { api, http } from "../api/client";
import { useCreation } from "../api/useCreation";
import { ActionMenu } from "../ui/ActionMenu";

export function BenchmarkMenu() {
  const navigate = useNavigate();
  const benchmarks = api.useQuery("get", "/api/benchmarks", {}, { staleTime: "static" });
  const add = useCreation({
    send: async (name: string) =>
      (await http.POST("/api/benchmarks/{name}", { params: { path: { name } } })).data,
    onMade: ({ id }) => navigate(`/datasets/${id}`),
  });
  const entries = (benchmarks.data?.items ?? []).map(({ name, title, credit }) => ({
    label: title,
    about: credit,
    onPick: () => add.start(name),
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
