import { Button, Grid, Group, Select, Stack, TagsInput } from "@mantine/core";
import { Play } from "lucide-react";
import type { ReactNode } from "react";
import { useNavigate } from "react-router";
import { http, type Schemas } from "../api/client";
import { type ApiError, faultsOf } from "../api/errors";
import { useCreation } from "../api/useCreation";
import { labelled } from "../ui/Choice";
import { Form } from "../ui/Form";
import { Panel } from "../ui/Page";
import { curl, Snippet } from "../ui/Snippet";
import { Failure } from "../ui/states";
import { Aside } from "../ui/text";

const DEVICES = labelled({ auto: "Any worker", cuda: "GPU only", cpu: "CPU only" });

type Faults = ApiError["fields"];
export type PanelProps<Draft> = { draft: Draft; faults: Faults };
export type Placement = { device: Schemas["Run"]["device"]; tags: string[] };

interface Bodies {
  runs: Schemas["Submission"];
  sweeps: Schemas["SweepSubmission"];
}

interface Props<Kind extends keyof Bodies> {
  makes: Kind;
  body: Bodies[Kind];
  /** What the service has said against the form as it was being filled in. */
  objection: unknown;
  action: string;
  summary?: ReactNode;
  values: Placement;
  set: (changes: Partial<Placement>) => void;
  children: (faults: Faults) => ReactNode;
}

/** A form's panels, beside the one that says where to run and starts it. */
export function LaunchForm<Kind extends keyof Bodies>(props: Props<Kind>) {
  const { makes, body, objection, action, summary, values, set, children } = props;
  const navigate = useNavigate();
  const path: `/api/${keyof Bodies}` = `/api/${makes}`;
  const submit = useCreation({
    send: async (body: Bodies[keyof Bodies], headers) =>
      (await http.POST(path, { body, headers })).data,
    onMade: ({ id }) => navigate(`/${makes}/${id}`),
    showsErrors: true,
  });
  const refused = submit.errorFor(body);
  const faults = faultsOf(refused ?? objection);
  return (
    <Form onSubmit={() => submit.start(body)}>
      <Grid>
        <Grid.Col span={{ base: 12, md: 8 }}>
          <Stack>{children(faults)}</Stack>
        </Grid.Col>
        <Grid.Col span={{ base: 12, md: 4 }}>
          <Stack pos="sticky" top={74}>
            <Panel title="Start" about={summary}>
              <Group grow align="start">
                <Select
                  label="Device"
                  data={DEVICES}
                  value={values.device}
                  onChange={(device) => set({ device: device as Placement["device"] })}
                />
                <TagsInput
                  label="Tags"
                  maxLength={64}
                  value={values.tags}
                  error={faults.tags}
                  onChange={(tags) => set({ tags })}
                />
              </Group>
              {refused && <Failure error={refused} />}
              <Button type="submit" loading={submit.isPending} leftSection={<Play size={15} />}>
                {action}
              </Button>
              <Aside>The same from a terminal:</Aside>
              <Snippet text={curl(path, body)} />
            </Panel>
          </Stack>
        </Grid.Col>
      </Grid>
    </Form>
  );
}

/** The part of a request that says where it runs. Defaults are left out. */
export const placed = ({ device, tags }: Placement) => ({
  ...(device !== "auto" && { device }),
  ...(tags.length > 0 && { tags }),
});
