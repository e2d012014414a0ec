import { useMutation } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import { type Deletion, useDeletion } from "../api/useDeletion";
import { Action } from "./Action";
import { confirm } from "./confirm";

interface Props extends Deletion {
  title: string;
  loses: string;
  /** What else the user should know, looked up when they ask to delete. */
  affects?: () => Promise<string>;
}

export function DeleteButton({ title, loses, affects, ...what }: Props) {
  const deletion = useDeletion(what);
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
