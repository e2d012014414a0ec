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
  const patience = run.config.patience as number | undefined;
  const stoppedEarly = run.epoch < Number(run.config.epochs);
  const error: unknown = extend.error;

  function submit(form: FormData) {
    const numbers = Object.fromEntries([...form].map(([name, value]) => [name, Number(value)]));
    extend.mutate({ params: { path: { id: run.id } }, body: numbers as { epochs: number } });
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
            {stoppedEarly && patience !== undefined && (
              <TextInput
                type="number"
                name="patience"
                label="Patience"
                description="This run stopped early, so it needs more. 0 never stops early."
                required
                min={0}
                defaultValue={2 * patience}
              />
            )}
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
