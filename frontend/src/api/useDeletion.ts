import { onlineManager, type QueryFilters, useMutation } from "@tanstack/react-query";
import { flushSync } from "react-dom";
import { useNavigate } from "react-router";
import { queryClient } from "./queryClient";

export interface Deletion {
  remove: () => Promise<unknown>;
  /** Where to go once the page's subject is gone. */
  leaveTo: string;
  /** The queries that the deletion outdates. By default, all of them. */
  outdates?: QueryFilters;
}

const nothingIsFetching = () =>
  new Promise<void>((resolve) => {
    const unsubscribe = queryClient.getQueryCache().subscribe(look);
    function look() {
      if (queryClient.isFetching()) return;
      unsubscribe();
      resolve();
    }
    look();
  });

/**
 * Deletes something that the page shows, and never asks for it again. A poll could reach the
 * service just after the deletion does, so queries are paused until the page has been left.
 */
export function useDeletion({ remove, leaveTo, outdates }: Deletion) {
  const navigate = useNavigate();
  async function mutationFn() {
    onlineManager.setOnline(false);
    try {
      await nothingIsFetching();
      await remove();
      queryClient.removeQueries(outdates);
      // At once: a page that rendered one more time would make its queries anew.
      flushSync(() => void navigate(leaveTo, { replace: true }));
    } finally {
      onlineManager.setOnline(true);
    }
  }
  return useMutation({
    mutationFn,
    meta: { refreshesItself: true },
    onError: () => void queryClient.invalidateQueries(),
  });
}
