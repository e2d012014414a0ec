import createFetchClient from "openapi-fetch";
import createQueryClient from "openapi-react-query";
import { refusal, unreachable } from "./errors";
import { fetchInPages } from "./pages";
import type { components, paths } from "./schema";
import { authorization } from "./session";

export type Schemas = components["schemas"];

/** Every failure leaves here as an `ApiError` whose message can be shown. */
export const http = createFetchClient<paths>({ fetch: fetchInPages });
http.use({
  onRequest({ request }) {
    for (const [name, value] of Object.entries(authorization())) request.headers.set(name, value);
  },
  async onResponse({ response }) {
    if (!response.ok) throw refusal(response.status, await response.json().catch(() => null));
  },
  onError: ({ request }) => (request.signal.aborted ? undefined : unreachable()),
});

export const api = createQueryClient(http);

/** Milliseconds between refreshes of a live run, and of lists that others may change. */
export const LIVE = 1000;
export const NOW_AND_THEN = 5000;
