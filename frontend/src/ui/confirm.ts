import { modals } from "@mantine/modals";
import { createElement, Fragment, type ReactNode } from "react";

interface Question {
  title: string;
  consequence: string;
  action: string;
  /** What to weigh before answering. */
  details?: ReactNode;
}

/** Whether the user agrees, in a dialog, to something that is hard to undo or that others feel. */
export const confirm = ({ title, consequence, action, details }: Question) =>
  new Promise<boolean>((resolve) =>
    modals.openConfirmModal({
      title,
      children: createElement(Fragment, null, consequence, details),
      size: details ? 960 : undefined,
      className: "name",
      labels: { confirm: action, cancel: "Keep" },
      confirmProps: { color: "red.9" },
      onConfirm: () => resolve(true),
      onClose: () => resolve(false),
    }),
  );
