import { Library } from "lucide-react";
import { useNavigate } from "react-router";
import { api } from "../api/client";
import { faultsOf } from "../api/errors";
import { useCreation } from "../api/useCreation";
import { ActionMenu } from "../ui/ActionMenu";
import { confirm } from "../ui/confirm";
import type { Dataset } from "./dataset";
import { postForm } from "./upload";

async function addBenchmark(name: string) {
  const path = `/api/benchmarks/${name}`;
  try {
    return await postForm<Dataset>(path, { replace: "false" });
  } catch (error) {
    if (!("replace" in faultsOf(error))) throw error;
    const consequence = `Another graph has this name. The benchmark would become its newest version, and the earlier ones would keep their runs.`;
    if (!(await confirm({ title: `Replace ${name}?`, consequence, action: "Replace" })))
      throw new Error(`The benchmark was not added, and ${name} is as it was.`);
    return postForm<Dataset>(path, { replace: "true" });
  }
}

export function BenchmarkMenu() {
  const navigate = useNavigate();
  const benchmarks = api.useQuery("get", "/api/benchmarks", {}, { staleTime: "static" });
  const add = useCreation({
    send: addBenchmark,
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
