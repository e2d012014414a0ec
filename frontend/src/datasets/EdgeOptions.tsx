import { Accordion, Checkbox, Select, SimpleGrid, Stack, TextInput } from "@mantine/core";
import { labelled } from "../ui/Choice";

export const NO_EDGE_OPTIONS = {
  undirected: "",
  split_by: "random",
  min_weight: "",
  weight_column: "",
  date_column: "",
};

type Options = typeof NO_EDGE_OPTIONS;

const SPLITS = { random: "At random", time: "The latest facts" };
const COLUMNS = { weight_column: "Weight column", date_column: "Date column" };

export function EdgeOptions({
  value,
  onChange,
}: {
  value: Options;
  onChange: (value: Options) => void;
}) {
  const set = (name: string, text: string) => onChange({ ...value, [name]: text });
  return (
    <Accordion variant="contained" chevronPosition="left">
      <Accordion.Item value="edges">
        <Accordion.Control fz="sm">Directions, dates and weights</Accordion.Control>
        <Accordion.Panel>
          <Stack gap="sm">
            <Checkbox
              label="Edges are undirected: each is a fact both ways"
              checked={Boolean(value.undirected)}
              onChange={({ target }) => set("undirected", target.checked ? "true" : "")}
            />
            <SimpleGrid cols={{ base: 1, sm: 2, lg: 4 }}>
              <Select
                label="Hold out"
                allowDeselect={false}
                data={labelled(SPLITS)}
                value={value.split_by}
                onChange={(choice) => set("split_by", choice ?? "random")}
              />
              <TextInput
                label="Lowest weight to keep"
                inputMode="decimal"
                placeholder="All are kept"
                value={value.min_weight}
                onChange={({ target }) => set("min_weight", target.value.trim())}
              />
              {Object.entries(COLUMNS).map(([name, label]) => (
                <TextInput
                  key={name}
                  label={label}
                  placeholder="Usual ones are recognised"
                  value={value[name as keyof Options]}
                  onChange={({ target }) => set(name, target.value)}
                />
              ))}
            </SimpleGrid>
          </Stack>
        </Accordion.Panel>
      </Accordion.Item>
    </Accordion>
  );
}
