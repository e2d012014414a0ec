import {
  Button,
  CloseButton,
  Group,
  Progress,
  Select,
  Stack,
  Text,
  TextInput,
} from "@mantine/core";
import { Dropzone } from "@mantine/dropzone";
import { useMutation } from "@tanstack/react-query";
import { FileUp } from "lucide-react";
import { useState } from "react";
import { useNavigate } from "react-router";
import { bytes } from "../format";
import { Panel } from "../ui/Page";
import { Failure } from "../ui/states";
import { type Dataset, useDatasets } from "./DatasetChoice";
import { type Chosen, ROLES, type Role, roleFault, suggestName, suggestRoles } from "./roles";
import { postWithProgress } from "./upload";

export function UploadForm() {
  const navigate = useNavigate();
  const [chosen, setChosen] = useState<Chosen[]>([]);
  const [typedName, setName] = useState<string>();
  const [sent, setSent] = useState(0);
  const name = typedName ?? suggestName(chosen);
  const existing = useDatasets().data?.items.find((dataset) => dataset.name === name.trim());
  const fault = roleFault(chosen);

  const upload = useMutation({
    mutationFn: () => {
      const form = new FormData();
      form.set("name", name);
      for (const { role, file } of chosen) form.set(role, file);
      setSent(0);
      return postWithProgress<Dataset>("/api/datasets", form, setSent);
    },
    meta: { showsErrors: true },
    onSuccess: ({ id }) => navigate(`/datasets/${id}`),
  });

  function choose(next: Chosen[]) {
    upload.reset();
    setChosen(next);
  }

  function add(files: File[]) {
    const kept = chosen.filter(({ file }) => !files.some((added) => added.name === file.name));
    const suggested = suggestRoles([...kept.map(({ file }) => file), ...files]);
    choose([...kept, ...suggested.slice(kept.length)]);
  }

  return (
    <Panel title="Upload a graph">
      <Dropzone
        onDrop={add}
        disabled={upload.isPending}
        inputProps={{ "aria-label": "Graph files" }}
        py={chosen.length ? "sm" : "xl"}
      >
        <Stack align="center" gap={4} ta="center">
          <FileUp size={26} opacity={0.6} />
          <Text fw={500}>Drop files here, or click to choose them</Text>
          <Text size="xs" c="dimmed" maw={560}>
            One file of head, relation and tail triples is enough: it is split for you. You can also
            give your own train, valid and test files, and one of entities with id, label and
            description.
          </Text>
        </Stack>
      </Dropzone>
      {chosen.length > 0 && (
        <form
          onSubmit={(event) => {
            event.preventDefault();
            upload.mutate();
          }}
        >
          <Stack
            component="fieldset"
            gap="xs"
            m={0}
            p={0}
            bd={0}
            miw={0}
            {...{ disabled: upload.isPending }}
          >
            {chosen.map((item) => (
              <Group key={item.file.name} gap="xs" wrap="nowrap">
                <Select
                  size="xs"
                  w={190}
                  aria-label={`Part of ${item.file.name}`}
                  allowDeselect={false}
                  data={Object.entries(ROLES).map(([value, label]) => ({ value, label }))}
                  value={item.role}
                  onChange={(role) =>
                    choose(
                      chosen.map((each) =>
                        each === item ? { ...item, role: role as Role } : each,
                      ),
                    )
                  }
                />
                <Text size="sm" truncate>
                  {item.file.name}
                </Text>
                <Text size="xs" c="dimmed" className="nowrap">
                  {bytes(item.file.size)}
                </Text>
                <CloseButton
                  size="sm"
                  aria-label={`Remove ${item.file.name}`}
                  onClick={() => choose(chosen.filter((each) => each !== item))}
                />
              </Group>
            ))}
            {fault && (
              <Text size="sm" c="red" role="alert">
                {fault}
              </Text>
            )}
            <Group align="end" gap="xs">
              <TextInput
                label="Name"
                required
                w={280}
                maxLength={200}
                value={name}
                onChange={({ target }) => setName(target.value)}
              />
              <Button type="submit" disabled={Boolean(fault)} loading={upload.isPending}>
                {existing ? `Upload as version ${existing.version + 1}` : "Upload"}
              </Button>
            </Group>
          </Stack>
        </form>
      )}
      {upload.isPending && (
        <Stack gap={4}>
          <Progress value={100 * sent} animated={sent === 1} aria-label="Upload progress" />
          <Text size="xs" c="dimmed">
            {sent < 1 ? `Sending: ${Math.round(100 * sent)}%` : "Reading the graph"}
          </Text>
        </Stack>
      )}
      {upload.error && <Failure error={upload.error} />}
    </Panel>
  );
}
