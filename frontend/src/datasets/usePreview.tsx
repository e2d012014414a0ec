import { Button } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import type { Schemas } from "../api/client";
import { identify } from "../api/useCreation";
import { Loaded } from "../ui/states";
import { Preview } from "./Preview";
import { type Fields, postForm } from "./upload";

/** A preview sends the files once more, so above this size it waits to be asked for. */
const PREVIEWED_BYTES = 50e6;

/** How the service would read a form. What is `typed` counts once the typing has paused. */
export function usePreview(path: string, picked: Fields, typed: Fields, isReady: boolean) {
  // As text, so that only a change of content starts the wait again.
  const [settled] = useDebouncedValue(JSON.stringify(typed), 600);
  const files = Object.values(picked).filter((value) => value instanceof File);
  const query = useQuery({
    queryKey: ["preview", path, identify(picked), settled],
    queryFn: () =>
      postForm<Schemas["Preview"]>(path, { ...picked, ...JSON.parse(settled) }).catch(
        ({ message }) => {
          // Not an `ApiError`, after which the files would be sent again and again unasked.
          throw new Error(message);
        },
      ),
    enabled: isReady && files.reduce((sum, { size }) => sum + size, 0) <= PREVIEWED_BYTES,
    staleTime: "static",
    refetchOnWindowFocus: false,
    gcTime: 0,
  });
  const unasked = query.isPending && !query.isFetching;
  return {
    data: query.data,
    button: unasked && isReady && (
      <Button variant="default" onClick={() => query.refetch()}>
        Preview
      </Button>
    ),
    shown: !unasked && (
      <Loaded query={query} height={160}>
        {(read) => <Preview preview={read} />}
      </Loaded>
    ),
  };
}
