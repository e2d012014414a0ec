import { useMutation, useQueryClient } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import { useNavigate } from "react-router";
import { Action } from "./Action";
import { confirm } from "./confirm";

interface Props {
  title: string;
  loses: string;
  /** What else the user should know, looked up when they ask to delete. */
  affects?: () => Promise<string>;
  remove: () => Promise<unknown>;
  /** Where to go once the page's subject is gone. */
  leaveTo: string;
}

export function DeleteButton({ title, loses, affects, remove, leaveTo }: Props) {
  const navigate = useNavigate();
  const queryClient = useQueryClient();
  const deletion = useMutation({
    mutationFn: remove,
    meta: { refreshesItself: true },
    onSuccess: () => {
      // Dropped, not refreshed: asking again for what was deleted could only fail.
      queryClient.removeQueries();
      navigate(leaveTo, { replace: true });
    },
  });
  const asking = useMutation({
    mutationFn: async () => (await affects?.()) ?? "",
    meta: { refreshesItself: true },
    onSuccess: (more) => void ask(more),
  });
  async function ask(more: string) {
    const consequence = `${loses} This cannot be undone. ${more}`;
    if (await confirm({ title, consequence, action: "Delete" })) deletion.mutate();
  }
  return (
    <Action
      icon={Trash2}
      loading={asking.isPending || deletion.isPending}
      onClick={() => asking.mutate()}
    >
      Delete
    </Action>
  );
}
