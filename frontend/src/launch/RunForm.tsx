import { Button, Grid, Group, Select, Stack, TagsInput, Text } from "@mantine/core";
import { Play } from "lucide-react";
import { useNavigate } from "react-router";
import { api } from "../api/client";
import { ApiError } from "../api/errors";
import { Panel } from "../ui/Page";
import { curl, Snippet } from "../ui/Snippet";
import { Failure } from "../ui/states";
import { Settings, WhatToTrain } from "./panels";
import { type DraftStart, useDraft } from "./useDraft";

const DEVICES = [
  { value: "auto", label: "Any worker" },
  { value: "cuda", label: "GPU only" },
  { value: "cpu", label: "CPU only" },
];

export function RunForm(start: DraftStart) {
  const navigate = useNavigate();
  const draft = useDraft(start);
  const { values, set, body } = draft;
  const submit = api.useMutation("post", "/api/runs", {
    meta: { showsErrors: true },
    onSuccess: (run) => navigate(`/runs/${run.id}`),
  });
  // A refusal stands only until the form changes.
  const refused: unknown =
    JSON.stringify(submit.variables?.body) === JSON.stringify(body) && submit.error;
  const error: unknown = refused || draft.resolved.error;
  const faults = error instanceof ApiError ? error.fields : {};
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        submit.mutate({ body });
      }}
    >
      <Grid>
        <Grid.Col span={{ base: 12, md: 8 }}>
          <Stack>
            <WhatToTrain draft={draft} faults={faults} />
            <Settings draft={draft} faults={faults} />
          </Stack>
        </Grid.Col>
        <Grid.Col span={{ base: 12, md: 4 }}>
          <Stack pos="sticky" top={74}>
            <Panel title="Start">
              <Group grow align="start">
                <Select
                  label="Device"
                  allowDeselect={false}
                  data={DEVICES}
                  value={values.device}
                  onChange={(device) => set({ device: device as typeof values.device })}
                />
                <TagsInput
                  label="Tags"
                  maxLength={64}
                  value={values.tags}
                  error={faults.tags}
                  onChange={(tags) => set({ tags })}
                />
              </Group>
              {refused instanceof Error && <Failure error={refused} />}
              <Button type="submit" loading={submit.isPending} leftSection={<Play size={15} />}>
                Start run
              </Button>
              <Text size="xs" c="dimmed">
                The same from a terminal:
              </Text>
              <Snippet text={curl("/api/runs", body)} />
            </Panel>
          </Stack>
        </Grid.Col>
      </Grid>
    </form>
  );
}
