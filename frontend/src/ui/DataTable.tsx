import { Group, Pagination, Table, Text, UnstyledButton } from "@mantine/core";
import { ArrowDown, ArrowUp } from "lucide-react";
import { Fragment, type ReactNode } from "react";
import { count } from "../format";

export interface Column<Row> {
  key: string;
  label: ReactNode;
  cell: (row: Row) => ReactNode;
  numeric?: boolean;
  width?: number | string;
  /** Makes the column sortable, and says which way the first click sorts. */
  firstOrder?: Sorting["order"];
}

export interface Sorting {
  sort: string;
  order: "asc" | "desc";
}

export interface DataTableProps<Row> {
  label: string;
  columns: Column<Row>[];
  rows: Row[];
  rowKey: (row: Row) => string | number;
  rowClass?: (row: Row) => string | undefined;
  /** What to show across the table, below a row. */
  below?: (row: Row) => ReactNode;
  minWidth?: number;
  sorting?: Sorting;
  onSort?: (sorting: Sorting) => void;
}

export function DataTable<Row>(props: DataTableProps<Row>) {
  const { label, columns, rows, rowKey, rowClass, below, minWidth = 0, sorting, onSort } = props;
  return (
    <Table.ScrollContainer minWidth={minWidth} type="native">
      <Table aria-label={label}>
        <Table.Thead>
          <Table.Tr>
            {columns.map((column) => (
              <Header key={column.key} column={column} sorting={sorting} onSort={onSort} />
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {rows.map((row) => (
            <Fragment key={rowKey(row)}>
              <Table.Tr className={rowClass?.(row)}>
                {columns.map(({ key, numeric, cell }) => (
                  <Table.Td key={key} className={numeric ? "number" : undefined}>
                    {cell(row)}
                  </Table.Td>
                ))}
              </Table.Tr>
              {below?.(row) && (
                <Table.Tr>
                  <Table.Td />
                  <Table.Td colSpan={columns.length - 1} py="sm">
                    {below(row)}
                  </Table.Td>
                </Table.Tr>
              )}
            </Fragment>
          ))}
        </Table.Tbody>
      </Table>
    </Table.ScrollContainer>
  );
}

type HeaderProps<Row> = Pick<DataTableProps<Row>, "sorting" | "onSort"> & { column: Column<Row> };

function Header<Row>({ column, sorting, onSort }: HeaderProps<Row>) {
  const { key, label, numeric, width, firstOrder } = column;
  const order = sorting?.sort === key ? sorting.order : undefined;
  const reversed = order === "asc" ? "desc" : "asc";
  const Arrow = order === "asc" ? ArrowUp : ArrowDown;
  return (
    <Table.Th
      w={width}
      fw={600}
      className={numeric ? "number" : undefined}
      aria-sort={order && (order === "asc" ? "ascending" : "descending")}
    >
      {firstOrder && onSort ? (
        <UnstyledButton
          fz="inherit"
          fw="inherit"
          c={order && "bright"}
          onClick={() => onSort({ sort: key, order: order ? reversed : firstOrder })}
        >
          {order && <Arrow size={12} style={{ marginRight: 3, verticalAlign: -1 }} />}
          {label}
        </UnstyledButton>
      ) : (
        label
      )}
    </Table.Th>
  );
}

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
      <Text size="xs" c="dimmed">
        {count(first)}–{count(Math.min(total, page * size))} of {count(total)}
      </Text>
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
    window: { limit: size, offset: (page - 1) * size },
    pager: { page, size, onChange: (next: number) => change({ page: String(next) }) },
  };
}
