import { Paper, SimpleGrid, Table, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { Aside } from "./text";

export type Entries = [name: string, value: ReactNode, note?: ReactNode][];

/** A row of headline figures. */
export function Figures({ entries }: { entries: Entries }) {
  return (
    <SimpleGrid cols={{ base: 2, xs: 3, md: entries.length }} spacing="sm">
      {entries.map(([name, value, note]) => (
        <Paper key={name} withBorder px="md" py="sm">
          <Aside>{name}</Aside>
          <Text component="div" size="xl" fw={600}>
            {value}
          </Text>
          {note && <Aside>{note}</Aside>}
        </Paper>
      ))}
    </SimpleGrid>
  );
}

export function Facts({ entries }: { entries: Entries }) {
  return (
    <Table layout="fixed" verticalSpacing={5}>
      <Table.Tbody>
        {entries.map(([name, value]) => (
          <Table.Tr key={name}>
            <Table.Th
              scope="row"
              fw={500}
              w="45%"
              className="name"
              style={{ whiteSpace: "normal" }}
            >
              {name}
            </Table.Th>
            <Table.Td className="name">{value}</Table.Td>
          </Table.Tr>
        ))}
      </Table.Tbody>
    </Table>
  );
}
