import { http, type Schemas } from "../api/client";
import { useCreation } from "../api/useCreation";

interface Request {
  run: string;
  body: Schemas["Search"];
}

const asSet = (ids: unknown[]) => JSON.stringify([...new Set(ids)].sort());

export function useNewSearch(dataset: string, onMade: (search: Schemas["Discovery"]) => void) {
  /** A search records ids, and a user may have typed labels. */
  async function idOf(kind: "entity" | "relation", search: string) {
    const { data } = await http.GET("/api/datasets/{dataset}/names", {
      params: { path: { dataset: dataset }, query: { kind, search } },
    });
    const named = (field: "id" | "label") => data?.items.find((item) => item[field] === search);
    return (named("id") ?? named("label") ?? data?.items[0])?.id;
  }

  async function newest({ run, body }: Request) {
    const relation = body.relation && (await idOf("relation", body.relation));
    const heads = await Promise.all((body.heads ?? []).map((name) => idOf("entity", name)));
    const { data } = await http.GET("/api/runs/{id}/discoveries", {
      params: { path: { id: run } },
    });
    return data?.items.find(
      (search) =>
        search.status !== "failed" &&
        search.n === body.n &&
        search.relation === relation &&
        search.type === body.type &&
        asSet(search.heads ?? []) === asSet(heads) &&
        search.candidates === body.candidates,
    );
  }

  async function send({ run, body }: Request) {
    const params = { path: { id: run } };
    return (await http.POST("/api/runs/{id}/discoveries", { params, body })).data;
  }

  return useCreation({ send, newest, onMade });
}
