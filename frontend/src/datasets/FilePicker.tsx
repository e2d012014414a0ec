import { CloseButton, Group, Select, Stack, Text } from "@mantine/core";
import { Dropzone } from "@mantine/dropzone";
import { FileUp } from "lucide-react";
import { bytes } from "../format";
import { labelled } from "../ui/Choice";
import { Aside } from "../ui/text";
import { type Chosen, ROLES, type Role, suggestRoles } from "./roles";

interface Props {
  chosen: Chosen[];
  disabled: boolean;
  onChange: (chosen: Chosen[]) => void;
}

export function FilePicker({ chosen, disabled, onChange }: Props) {
  function add(files: File[]) {
    // A corrected file takes the place, and the part, of the one that has its name.
    const kept = chosen.map(({ file, role }) => ({
      file: files.find(({ name }) => name === file.name) ?? file,
      role,
    }));
    const suggested = suggestRoles([...new Set([...kept.map(({ file }) => file), ...files])]);
    onChange([...kept, ...suggested.slice(kept.length)]);
  }

  return (
    <>
      <Dropzone
        onDrop={add}
        disabled={disabled}
        inputProps={{ "aria-label": "Graph files" }}
        py={chosen.length ? "sm" : "xl"}
      >
        <Stack align="center" gap={4} ta="center">
          <FileUp size={26} opacity={0.6} />
          <Text fw={500}>Drop files here, or click to choose them</Text>
          <Aside maw={620}>
            CSV, TSV, Excel, Parquet, RDF, OWL, OBO, GraphML, GEXF or JSON, gzipped or not, or an
            archive. One file of triples is enough: it is split for you. You can also give train,
            valid and test files, and a table of entities with their labels, types and attributes.
          </Aside>
        </Stack>
      </Dropzone>
      {chosen.map((item) => (
        <Group key={item.file.name} gap="xs" wrap="nowrap">
          <Select
            size="xs"
            w={190}
            disabled={disabled}
            aria-label={`Part of ${item.file.name}`}
            data={labelled(ROLES)}
            value={item.role}
            onChange={(role) =>
              onChange(
                chosen.map((each) => (each === item ? { ...item, role: role as Role } : each)),
              )
            }
          />
          <Text size="sm" truncate>
            {item.file.name}
          </Text>
          <Aside className="nowrap">{bytes(item.file.size)}</Aside>
          <CloseButton
            size="sm"
            disabled={disabled}
            aria-label={`Remove ${item.file.name}`}
            onClick={() => onChange(chosen.filter((each) => each !== item))}
          />
        </Group>
      ))}
    </>
  );
}
