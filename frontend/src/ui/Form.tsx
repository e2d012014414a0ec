import type { ReactNode } from "react";

export function Form({ onSubmit, children }: { onSubmit: () => void; children: ReactNode }) {
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
      // In a box with a list of choices, Enter means "this one", and must not start hours of work.
      onKeyDown={(event) => {
        const inList = (event.target as Element).matches("[aria-haspopup=listbox]");
        if (event.key === "Enter" && inList) event.preventDefault();
      }}
    >
      {children}
    </form>
  );
}
