import { Alert, Button, FileInput, Modal, Stack, TagsInput, Text, TextInput } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { FilePlus } from "lucide-react";
import { useRef, useState } from "react";
import { http } from "../api/client";
import { Action } from "../ui/Action";
import { TextLink } from "../ui/text";
import { type Dataset, datasetName, useOtherVersions } from "./dataset";
import { type Fields, useUpload } from "./upload";
import { usePreview } from "./usePreview";

const FILES = {
  add: "Triples to add",
  remove: "Triples to remove",
  entities: "Labels, types and attributes",
};
const NAMES = { remove_entities: "Entities to remove", remove_relations: "Relations to remove" };

export function NewVersion({ dataset }: { dataset: Dataset }) {
  const [open, dialog] = useDisclosure();
  return (
    <>
      <Action icon={FilePlus} onClick={dialog.open}>
        Update
      </Action>
      <Modal
        size="lg"
        opened={open}
        onClose={dialog.close}
        title={`Make a new version from ${datasetName(dataset)}`}
      >
        <Changes dataset={dataset} />
      </Modal>
    </>
  );
}

function Changes({ dataset }: { dataset: Dataset }) {
  const [fields, setFields] = useState<Fields>({});
  const [newest] = useOtherVersions(dataset).later;
  const upload = useUpload(`/api/datasets/${dataset.id}/versions`, fields, async () => {
    const params = { path: { dataset: dataset.name } };
    const { data } = await http.GET("/api/datasets/{dataset}", { params });
    return data?.parent_version === dataset.version ? data : undefined;
  });
  const { columns = "", ...picked } = fields;
  const isReady = Object.values(picked).flat().some(Boolean);
  const path = `/api/datasets/${dataset.id}/versions/preview`;
  const preview = usePreview(path, picked, { columns }, isReady);
  const set = (name: string) => (value: Fields[string]) => setFields({ ...fields, [name]: value });
  return (
    <Stack gap="sm">
      <Text size="sm" c="dimmed">
        Triples that stay keep their split. This version and its runs do not change.
      </Text>
      {newest && (
        <Alert color="yellow" title="This is not the newest version">
          The new one would lack what has changed since version {dataset.version}. To keep that,
          update <TextLink to={`/datasets/${newest.id}`}>version {newest.version}</TextLink>.
        </Alert>
      )}
      {Object.entries(FILES).map(([name, label]) => (
        <FileField key={name} label={label} onChange={set(name)} />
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
      {upload.status}
      <Button disabled={!isReady} loading={upload.isPending} onClick={() => upload.start()}>
        Make version
      </Button>
      {preview.button}
      {!upload.error && preview.shown}
    </Stack>
  );
}

function FileField({ label, onChange }: { label: string; onChange: (file: File | null) => void }) {
  const forget = useRef<() => void>(null);
  return (
    <FileInput
      label={label}
      placeholder="Choose a file"
      clearable
      clearButtonProps={{ "aria-label": `Clear ${label.toLowerCase()}` }}
      resetRef={forget}
      onChange={(file) => {
        onChange(file);
        // Or else the browser would see no change when the same file is chosen after a correction.
        forget.current?.();
      }}
    />
  );
}
