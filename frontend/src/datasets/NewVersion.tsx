import { Button, FileInput, Modal, Stack, TagsInput, Text, TextInput } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { FilePlus } from "lucide-react";
import { useState } from "react";
import { http } from "../api/client";
import { Action } from "../ui/Action";
import { type Dataset, datasetName } from "./dataset";
import { type Fields, useUpload } from "./upload";

const FILES = {
  add: "Triples to add",
  remove: "Triples to remove",
  entities: "New labels and descriptions",
};
const NAMES = { remove_entities: "Entities to remove", remove_relations: "Relations to remove" };

export function NewVersion({ dataset }: { dataset: Dataset }) {
  const [open, dialog] = useDisclosure();
  const [fields, setFields] = useState<Fields>({});
  const { upload, status } = useUpload(`/api/datasets/${dataset.id}/versions`, async () => {
    const params = { path: { dataset: dataset.name } };
    const { data } = await http.GET("/api/datasets/{dataset}", { params });
    return data?.parent_version === dataset.version ? data : undefined;
  });
  const set = (name: string) => (value: Fields[string]) => setFields({ ...fields, [name]: value });
  return (
    <>
      <Action icon={FilePlus} onClick={dialog.open}>
        Update
      </Action>
      <Modal
        opened={open}
        onClose={dialog.close}
        onExitTransitionEnd={() => setFields({})}
        title={`Make a new version from ${datasetName(dataset)}`}
      >
        <Stack gap="sm">
          <Text size="sm" c="dimmed">
            Triples that stay keep their split. This version and its runs do not change.
          </Text>
          {Object.entries(FILES).map(([name, label]) => (
            <FileInput
              key={name}
              label={label}
              placeholder="Choose a file"
              clearable
              onChange={set(name)}
            />
          ))}
          {Object.entries(NAMES).map(([name, label]) => (
            <TagsInput
              key={name}
              label={label}
              placeholder="An id or a label, then Enter"
              splitChars={[]}
              onChange={set(name)}
            />
          ))}
          <TextInput
            label="Columns"
            placeholder="Usual headers are recognised"
            onChange={({ target }) => set("columns")(target.value)}
          />
          {status}
          <Button
            disabled={!Object.values(fields).flat().some(Boolean)}
            loading={upload.isPending}
            onClick={() => upload.start(fields)}
          >
            Make version
          </Button>
        </Stack>
      </Modal>
    </>
  );
}
