import { Anchor, Code } from "@mantine/core";
import { keepPreviousData } from "@tanstack/react-query";
import { useState } from "react";
import { api, LIVE } from "../api/client";
import { useRefetchWhenEnded } from "../api/useRefetchWhenEnded";
import { count } from "../format";
import { Panel } from "../ui/Page";
import { Loaded } from "../ui/states";
import { isLive, type Run } from "./status";

const LINES = 300;

export function Log({ run }: { run: Run }) {
  /** The number of the line before those shown; unset follows the end. */
  const [after, setAfter] = useState<number>();
  const log = api.useQuery(
    "get",
    "/api/runs/{id}/log",
    { params: { path: { id: run.id }, query: { limit: LINES, after } } },
    { refetchInterval: isLive(run) && LIVE, placeholderData: keepPreviousData },
  );
  useRefetchWhenEnded(isLive(run), log.refetch);
  const { items = [], total = 0 } = log.data ?? {};
  const first = items[0]?.number ?? 1;
  return (
    <Panel
      title="Log"
      about={total > items.length && `${count(items.length)} of ${count(total)} lines`}
      actions={
        <>
          {first > 1 && (
            <Anchor
              component="button"
              onClick={() => setAfter(Math.max(0, first - 1 - items.length))}
            >
              Earlier
            </Anchor>
          )}
          {after !== undefined && (
            <Anchor component="button" onClick={() => setAfter(undefined)}>
              Latest
            </Anchor>
          )}
        </>
      }
    >
      <Loaded query={log} height={80}>
        {() => (
          // A reversed column starts scrolled to its end, and stays there as lines arrive.
          <Code
            block
            role="log"
            tabIndex={0}
            mah={260}
            display="flex"
            style={{ flexDirection: "column-reverse" }}
          >
            <span>
              {items
                .map(({ at, text }) => `${new Date(at).toLocaleTimeString("en-GB")}  ${text}`)
                .join("\n") || "Nothing has been logged yet."}
            </span>
          </Code>
        )}
      </Loaded>
    </Panel>
  );
}
