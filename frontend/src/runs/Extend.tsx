import { Button, Modal, Stack, TextInput } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { FastForward } from "lucide-react";
import { useNavigate } from "react-router";
import { http } from "../api/client";
import { useCreation } from "../api/useCreation";
import { Action } from "../ui/Action";
import { Failure } from "../ui/states";
import type { Run } from "./status";

export function Extend({ run }: { run: Run }) {
  const navigate = useNavigate();
  const [open, dialog] = useDisclosure();
  const extend = useCreation({
    send: async (epochs: number, headers) => {
      const params = { path: { id: run.id } };
      return (await http.POST("/api/runs/{id}/extend", { params, body: { epochs }, headers })).data;
    },
    onMade: ({ id }) => navigate(`/runs/${id}`),
    showsErrors: true,
  });
  return (
    <>
      <Action icon={FastForward} onClick={dialog.open}>
        Train longer
      </Action>
      <Modal opened={open} onClose={dialog.close} title={`Go on from run ${run.id}, as a new run`}>
        {/* Not `action`, after which React resets the field, so that a retry would ask for other epochs. */}
        <form
          onSubmit={(event) => {
            event.preventDefault();
            extend.start(Number(new FormData(event.currentTarget).get("epochs")));
          }}
        >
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
            {extend.error && <Failure error={extend.error} />}
            <Button type="submit" loading={extend.isPending}>
              Start run
            </Button>
          </Stack>
        </form>
      </Modal>
    </>
  );
}
