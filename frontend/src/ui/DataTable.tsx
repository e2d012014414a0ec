import { Table, UnstyledButton, useMatches } from "@mantine/core";
import { ArrowDown, ArrowUp } from "lucide-react";
import { Fragment, type ReactNode } from "react";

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

interface Props<Row> {
  label: string;
  columns: Column<Row>[];
  rows: Row[];
  rowKey: (row: Row) => string | number;
  rowClass?: (row: Row) => string | undefined;
  /** What to show across the table, below a row. */
  below?: (row: Row) => ReactNode;
  minWidth?: number;
  /** The keys of the columns that matter most. On a narrow screen, they come first. */
  leading?: string[];
  sorting?: Sorting;
  onSort?: (sorting: Sorting) => void;
}

export function DataTable<Row>(props: Props<Row>) {
  const {
    label,
    rows,
    rowKey,
    rowClass,
    below,
    minWidth = 0,
    leading = [],
    sorting,
    onSort,
  } = props;
  const narrow = useMatches({ base: true, md: false }, { getInitialValueInEffect: false });
  const first = narrow ? leading.flatMap((key) => props.columns.filter((c) => c.key === key)) : [];
  const columns = [...new Set([...first, ...props.columns])];
  return (
    <Table.ScrollContainer minWidth={narrow ? 0 : minWidth} type="native" tabIndex={0}>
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

type HeaderProps<Row> = Pick<Props<Row>, "sorting" | "onSort"> & { column: Column<Row> };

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

export function numberColumn<Row>(label: string, cell: Column<Row>["cell"]): Column<Row> {
  return { key: label, label, cell, numeric: true };
}
