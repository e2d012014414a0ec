import { Group, Pagination } from "@mantine/core";
import { count } from "../format";
import { Aside } from "./text";

interface PagerProps {
  page: number;
  size: number;
  total: number;
  onChange: (page: number) => void;
}

export function Pager({ page, size, total, onChange }: PagerProps) {
  if (total <= size && page === 1) return null;
  const first = Math.min(total, (page - 1) * size + 1);
  return (
    <Group justify="space-between" gap="xs">
      <Aside>
        {count(first)}–{count(Math.min(total, page * size))} of {count(total)}
      </Aside>
      <Pagination
        size="sm"
        value={page}
        total={Math.ceil(total / size)}
        onChange={onChange}
        getControlProps={(control) => ({ "aria-label": `${control} page` })}
      />
    </Group>
  );
}

/** For a list that the server pages: the request's parameters, and the pager's props. */
export function paging(pageInUrl: string, change: (changes: { page: string }) => void) {
  const page = Math.max(1, Number.parseInt(pageInUrl, 10) || 1);
  const size = 25;
  return {
    slice: { limit: size, offset: (page - 1) * size },
    pager: { page, size, onChange: (next: number) => change({ page: String(next) }) },
  };
}
