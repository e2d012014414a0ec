import { useMutation } from "@tanstack/react-query";
import { useRef } from "react";
import { ApiError } from "./errors";

interface Options<Request, Made> {
  send: (request: Request, headers: Record<string, string>) => Promise<Made | undefined>;
  /** For a route that cannot recognise a repeat: the newest thing that the request could have made. */
  newest?: (request: Request) => Promise<Made | undefined>;
  /** `found` if it came from `newest`. */
  onMade: (made: Made, found: boolean) => void;
  showsErrors?: boolean;
}

interface Attempt {
  request: string;
  key: string;
  newestBefore?: number;
}

/** A file is known by what the browser tells of it without reading it. */
export const identify = (request: unknown) =>
  JSON.stringify(request, (_, value) =>
    value instanceof File ? [value.name, value.size, value.lastModified] : value,
  );

// Pages that came over plain HTTP from another machine have no `crypto.randomUUID`.
const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/**
 * A request that makes something, and makes it once. While it is on its way, more clicks do
 * nothing. Sent again unchanged, as after a lost answer, it leads to what the first try made.
 */
export function useCreation<Request, Made extends { id: number }>(options: Options<Request, Made>) {
  const { send, newest, onMade, showsErrors } = options;
  const latest = useRef<Attempt>(undefined);
  // `isPending` shows only at the next render, which a second click can precede.
  const busy = useRef(false);

  async function create(request: Request) {
    if (latest.current?.request !== identify(request))
      latest.current = { request: identify(request), key: newKey() };
    const attempt = latest.current;
    const found = await newest?.(request);
    attempt.newestBefore ??= found?.id ?? 0;
    if (found && found.id > attempt.newestBefore) return { made: found, found: true };
    return {
      made: (await send(request, { "Idempotency-Key": attempt.key })) as Made,
      found: false,
    };
  }

  const mutation = useMutation({
    mutationFn: create,
    meta: { showsErrors },
    onSuccess: ({ made, found }) => onMade(made, found),
    onError: (error) => {
      // A refused request made nothing, so whatever appears later is someone else's.
      if (newest && error instanceof ApiError && error.isRefusal) latest.current = undefined;
    },
    onSettled: () => {
      busy.current = false;
    },
  });

  function start(request: Request) {
    if (!busy.current) mutation.mutate(request);
    busy.current = true;
  }

  /** A failure stands only as long as the form holds the request that met it. */
  const errorFor = (request: Request) =>
    identify(mutation.variables) === identify(request) ? mutation.error : null;

  return { start, isPending: mutation.isPending, errorFor };
}
