import { Button, Modal, Stack, TextInput } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { FastForward } from "lucide-react";
import { useNavigate } from "react-router";
import { api } from "../api/client";
import { Action } from "../ui/Action";
import { Failure } from "../ui/states";
import type { Run } from "./status";

export function Extend({ run }: { run: Run }) {
  const navigate = useNavigate();
  const [open, dialog] = useDisclosure();
  const extend = api.useMutation("post", "/api/runs/{id}/extend", {
    meta: { showsErrors: true },
    onSuccess: ({ id }) => navigate(`/runs/${id}`),
  });
  const error: unknown = extend.error;

  function submit(form: FormData) {
    extend.mutate({
      params: { path: { id: run.id } },
      body: { epochs: Number(form.get("epochs")) },
    });
  }

  return (
    <>
      <Action icon={FastForward} onClick={dialog.open}>
        Train longer
      </Action>
      <Modal opened={open} onClose={dialog.close} title={`Go on from run ${run.id}, as a new run`}>
        <form action={submit}>
          <Stack>
            <TextInput
              type="number"
              name="epochs"
              label="Epochs in all"
              required
              data-autofocus
              min={run.epoch + 1}
              defaultValue={2 * run.epoch}
            />
            {error instanceof Error && <Failure error={error} />}
            <Button type="submit" loading={extend.isPending}>
              Start run
            </Button>
          </Stack>
        </form>
      </Modal>
    </>
  );
}
