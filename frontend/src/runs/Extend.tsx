import { Button, Modal, Stack, TextInput } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { FastForward } from "lucide-react";
import { useState } from "react";
import { useNavigate } from "react-router";
import { http, type Schemas } from "../api/client";
import { useCreation } from "../api/useCreation";
import { Action } from "../ui/Action";
import { Form } from "../ui/Form";
import { Failure } from "../ui/states";
import type { Run } from "./status";

export function Extend({ run }: { run: Run }) {
  const [open, dialog] = useDisclosure();
  return (
    <>
      <Action icon={FastForward} onClick={dialog.open}>
        Train longer
      </Action>
      <Modal opened={open} onClose={dialog.close} title={`Go on from run ${run.id}, as a new run`}>
        <Extension run={run} />
      </Modal>
    </>
  );
}

function Extension({ run }: { run: Run }) {
  const navigate = useNavigate();
  const [epochs, setEpochs] = useState(String(2 * run.epoch));
  const [patience, setPatience] = useState("");
  const body = { epochs: Number(epochs), ...(patience && { patience: Number(patience) }) };
  const extend = useCreation({
    send: async (body: Schemas["Extension"], headers) => {
      const params = { path: { id: run.id } };
      return (await http.POST("/api/runs/{id}/extend", { params, body, headers })).data;
    },
    onMade: ({ id }) => navigate(`/runs/${id}`),
    showsErrors: true,
  });
  const error = extend.errorFor(body);
  return (
    <Form onSubmit={() => extend.start(body)}>
      <Stack>
        <TextInput
          type="number"
          label="Epochs in all"
          required
          data-autofocus
          min={run.epoch + 1}
          value={epochs}
          onChange={({ target }) => setEpochs(target.value)}
        />
        {"patience" in run.config && (
          <TextInput
            type="number"
            label="Patience"
            description="Stop after this many more validations that bring no improvement; 0 never stops early."
            placeholder={String(run.config.patience)}
            min={0}
            value={patience}
            onChange={({ target }) => setPatience(target.value)}
          />
        )}
        {error && <Failure error={error} />}
        <Button type="submit" loading={extend.isPending}>
          Start run
        </Button>
      </Stack>
    </Form>
  );
}
