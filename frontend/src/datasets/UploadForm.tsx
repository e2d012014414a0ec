import { Alert, Button, Group, SimpleGrid, Stack, TagsInput, Text, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { useRef, useState } from "react";
import type { Schemas } from "../api/client";
import { faultsOf } from "../api/errors";
import { identify } from "../api/useCreation";
import { Form } from "../ui/Form";
import { Panel } from "../ui/Page";
import { singleClick } from "../ui/singleClick";
import { Loaded } from "../ui/states";
import { BenchmarkMenu } from "./BenchmarkMenu";
import { useDatasets } from "./dataset";
import { FilePicker } from "./FilePicker";
import { Preview } from "./Preview";
import { type Chosen, roleFault, suggestName } from "./roles";
import { SizeInput } from "./SizeInput";
import { postForm, useUpload } from "./upload";

/** A preview sends the files once more, so above this size it waits to be asked for. */
const PREVIEWED_BYTES = 50e6;

export function UploadForm() {
  const [chosen, setChosen] = useState<Chosen[]>([]);
  const [typedName, setName] = useState<string>();
  const [columns, setColumns] = useState("");
  const [holdOut, setHoldOut] = useState<string[]>([]);
  const [validSize, setValidSize] = useState("");
  const [testSize, setTestSize] = useState("");
  const name = typedName ?? suggestName(chosen);
  const nameField = useRef<HTMLInputElement>(null);
  const inUse = useDatasets().data?.items.some((dataset) => dataset.name === name.trim());
  const fault = roleFault(chosen);

  const files = Object.fromEntries(chosen.map(({ role, file }) => [role, file]));
  const typed = {
    columns,
    valid_size: files.valid ? "" : validSize.trim(),
    test_size: files.test ? "" : testSize.trim(),
  };
  const fields = { name, ...files, ...typed, hold_out: holdOut, reuse: "true" };
  const upload = useUpload("/api/datasets", fields);
  const unrelated = "replace" in faultsOf(upload.error);
  // As text, so that only a change of content starts the wait again.
  const [settled] = useDebouncedValue(JSON.stringify(typed), 600);
  const preview = useQuery({
    queryKey: ["preview", identify(files), settled, holdOut],
    queryFn: () =>
      postForm<Schemas["Preview"]>("/api/datasets/preview", {
        ...files,
        ...JSON.parse(settled),
        hold_out: holdOut,
      }).catch(({ message }) => {
        // Not an `ApiError`, after which the files would be sent again and again unasked.
        throw new Error(message);
      }),
    enabled: !fault && chosen.reduce((sum, { file }) => sum + file.size, 0) <= PREVIEWED_BYTES,
    staleTime: "static",
    refetchOnWindowFocus: false,
    gcTime: 0,
  });
  const unasked = preview.isPending && !preview.isFetching;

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
            <Group gap="xs">
              <Button type="submit" disabled={Boolean(fault)} loading={upload.isPending}>
                {inUse ? "Upload as a new version" : "Upload"}
              </Button>
              {unasked && !fault && (
                <Button variant="default" onClick={() => preview.refetch()}>
                  Preview
                </Button>
              )}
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
            {!unasked && !upload.error && (
              <Loaded query={preview} height={160}>
                {(read) => <Preview preview={read} />}
              </Loaded>
            )}
          </Stack>
        </Form>
      )}
    </Panel>
  );
}
