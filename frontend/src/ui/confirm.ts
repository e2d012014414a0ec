import { modals } from "@mantine/modals";

interface Question {
  title: string;
  consequence: string;
  action: string;
}

/** Whether the user agrees, in a dialog, to something that is hard to undo or that others feel. */
export const confirm = ({ title, consequence, action }: Question) =>
  new Promise<boolean>((resolve) =>
    modals.openConfirmModal({
      title,
      children: consequence,
      className: "name",
      labels: { confirm: action, cancel: "Keep" },
      confirmProps: { color: "red.9" },
      onConfirm: () => resolve(true),
      onClose: () => resolve(false),
    }),
  );
