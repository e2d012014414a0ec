import { useMutation, useQueryClient } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import { useNavigate } from "react-router";
import { Action } from "./Action";
import { confirm } from "./confirm";

interface Props {
  title: string;
  loses: string;
  remove: () => Promise<unknown>;
  /** Where to go once the page's subject is gone. */
  leaveTo: string;
}

export function DeleteButton({ title, loses, remove, leaveTo }: Props) {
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
  async function ask() {
    const consequence = `${loses} This cannot be undone.`;
    if (await confirm({ title, consequence, action: "Delete" })) deletion.mutate();
  }
  return (
    <Action icon={Trash2} loading={deletion.isPending} onClick={ask}>
      Delete
    </Action>
  );
}
