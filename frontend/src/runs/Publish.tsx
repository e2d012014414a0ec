import { Button, FileInput, Modal, Select, Stack, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useMutation } from "@tanstack/react-query";
import { Upload } from "lucide-react";
import { useState } from "react";
import { useNavigate } from "react-router";
import { http } from "../api/client";
import { datasetName, useDatasets } from "../datasets/dataset";
import { Action } from "../ui/Action";

export function Publish() {
  const [opened, { open, close }] = useDisclosure();
  const navigate = useNavigate();
  const datasets = useDatasets().data?.items ?? [];
  const [chosen, setChosen] = useState<string | null>(null);
  const [file, setFile] = useState<File | null>(null);
  const dataset = chosen ?? String(datasets[0]?.id);
  const publishing = useMutation({
    mutationFn: (model: File) => {
      const form = new FormData();
      form.set("dataset", dataset);
      form.set("model", model);
      return http.POST("/api/runs/publish", { body: form as never });
    },
    onSuccess: ({ data }) => navigate(`/runs/${data?.id}`),
  });
  if (datasets.length === 0) return null;
  return (
    <>
      <Action icon={Upload} onClick={open}>
        Publish a model
      </Action>
      <Modal opened={opened} onClose={close} title="Publish a model">
        <Stack>
          <Text size="sm">
            A model that was trained elsewhere becomes a run, and a worker evaluates it. It must
            have been trained on the dataset's train split.
          </Text>
          <Select
            label="Trained on"
            allowDeselect={false}
            data={datasets.map((each) => ({ value: String(each.id), label: datasetName(each) }))}
            value={dataset}
            onChange={setChosen}
          />
          <FileInput
            label="Model"
            description="An exported model, or a zip of the folder that model.save wrote"
            placeholder="Choose a zip"
            accept=".zip"
            value={file}
            onChange={setFile}
          />
          <Button
            disabled={!file}
            loading={publishing.isPending}
            onClick={() => file && publishing.mutate(file)}
          >
            Publish
          </Button>
        </Stack>
      </Modal>
    </>
  );
}
