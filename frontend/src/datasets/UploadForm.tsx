import { Alert, Button, Group, SimpleGrid, Stack, TagsInput, Text, TextInput } from "@mantine/core";
import { useRef, useState } from "react";
import { faultsOf } from "../api/errors";
import { Form } from "../ui/Form";
import { Panel } from "../ui/Page";
import { singleClick } from "../ui/singleClick";
import { BenchmarkMenu } from "./BenchmarkMenu";
import { useDatasets } from "./dataset";
import { EdgeOptions, NO_EDGE_OPTIONS } from "./EdgeOptions";
import { FilePicker } from "./FilePicker";
import { type Chosen, roleFault, suggestName } from "./roles";
import { SizeInput } from "./SizeInput";
import { useUpload } from "./upload";
import { usePreview } from "./usePreview";

export function UploadForm() {
  const [chosen, setChosen] = useState<Chosen[]>([]);
  const [typedName, setName] = useState<string>();
  const [columns, setColumns] = useState("");
  const [holdOut, setHoldOut] = useState<string[]>([]);
  const [validSize, setValidSize] = useState("");
  const [testSize, setTestSize] = useState("");
  const [edges, setEdges] = useState(NO_EDGE_OPTIONS);
  const name = typedName ?? suggestName(chosen);
  const nameField = useRef<HTMLInputElement>(null);
  const inUse = useDatasets().data?.items.some((dataset) => dataset.name === name.trim());
  const fault = roleFault(chosen);

  const files = Object.fromEntries(chosen.map(({ role, file }) => [role, file]));
  const typed = {
    ...edges,
    columns,
    valid_size: files.valid ? "" : validSize.trim(),
    test_size: files.test ? "" : testSize.trim(),
  };
  const fields = { name, ...files, ...typed, hold_out: holdOut, reuse: "true" };
  const upload = useUpload("/api/datasets", fields);
  const unrelated = "replace" in faultsOf(upload.error);
  const picked = { ...files, hold_out: holdOut };
  const preview = usePreview("/api/datasets/preview", picked, typed, !fault);

  return (
    <Panel title="Upload a graph" actions={<BenchmarkMenu />}>
      <FilePicker chosen={chosen} disabled={upload.isPending} onChange={setChosen} />
      {chosen.length > 0 && (
        <Form onSubmit={upload.start}>
          <Stack gap="sm">
            {fault && (
              <Text size="sm" c="var(--mantine-color-error)" role="alert">
                {fault}
              </Text>
            )}
            <SimpleGrid cols={{ base: 1, sm: 3 }}>
              <TextInput
                ref={nameField}
                label="Name"
                required
                maxLength={200}
                value={name}
                onChange={({ target }) => setName(target.value)}
              />
              <TextInput
                label="Columns"
                placeholder="Usual headers are recognised"
                description="The head, relation and tail columns, by name or position, with commas."
                value={columns}
                onChange={({ target }) => setColumns(target.value)}
              />
              <TagsInput
                label="Relations to predict"
                placeholder={holdOut.length ? undefined : "All"}
                description="Only these are held out, and runs are ranked on them."
                splitChars={[]}
                limit={50}
                data={preview.data?.relation_ids}
                value={holdOut}
                onChange={setHoldOut}
              />
              <SizeInput
                label="Validation size"
                given={"valid" in files}
                value={validSize}
                onChange={setValidSize}
              />
              <SizeInput
                label="Test size"
                given={"test" in files}
                value={testSize}
                onChange={setTestSize}
              />
            </SimpleGrid>
            <EdgeOptions value={edges} onChange={setEdges} />
            <Group gap="xs">
              <Button type="submit" disabled={Boolean(fault)} loading={upload.isPending}>
                {inUse ? "Upload as a new version" : "Upload"}
              </Button>
              {preview.button}
            </Group>
            {unrelated ? (
              <Alert
                color="yellow"
                title={`This looks like another graph than ${name}`}
                className="name"
              >
                <Stack gap="xs">
                  It shares few entities with the newest version of that name. Give it a name of its
                  own, or replace the graph: it then becomes the newest version, and the earlier
                  ones keep their runs.
                  <Group gap="xs">
                    <Button size="xs" onClick={() => nameField.current?.select()}>
                      Choose another name
                    </Button>
                    <Button
                      size="xs"
                      variant="default"
                      onClick={singleClick(() => upload.start({ replace: true }))}
                    >
                      Replace the graph
                    </Button>
                  </Group>
                </Stack>
              </Alert>
            ) : (
              upload.status
            )}
            {!upload.error && preview.shown}
          </Stack>
        </Form>
      )}
    </Panel>
  );
}
