import { Alert, Button, Checkbox, Group, NumberInput, Stack, Text } from "@mantine/core";
import { useState } from "react";
import { api, NOW_AND_THEN, type Schemas } from "../api/client";
import { Choice } from "../ui/Choice";
import { Form } from "../ui/Form";
import { Panel } from "../ui/Page";
import { Loaded } from "../ui/states";

const PATH = "/api/datasets/{dataset}/retraining";
const UNITS = { percent: "% of facts", facts: "facts" };

export function Retraining({ dataset }: { dataset: string }) {
  const params = { path: { dataset } };
  const query = api.useQuery("get", PATH, { params }, { refetchInterval: NOW_AND_THEN });
  return (
    <Panel
      title="Automatic retraining"
      about="Once enough facts have been added or removed, the champion's configuration is trained again, from its weights where that is possible."
    >
      <Loaded query={query} height={80}>
        {(order) => (
          <Stack gap="sm">
            {order.error ? (
              <Alert color="red" className="name">
                {order.status}
              </Alert>
            ) : (
              <Text size="sm" className="name">
                {order.status}
              </Text>
            )}
            <Settings key={`${order.after} ${order.promote}`} order={order} />
          </Stack>
        )}
      </Loaded>
    </Panel>
  );
}

function Settings({ order }: { order: Schemas["Retraining"] }) {
  const params = { path: { dataset: order.dataset } };
  const save = api.useMutation("put", PATH);
  const stop = api.useMutation("delete", PATH);
  const present = order.after ?? 0.05;
  const [unit, setUnit] = useState<keyof typeof UNITS>(present < 1 ? "percent" : "facts");
  const [amount, setAmount] = useState<number | string>(
    present < 1 ? Number((100 * present).toPrecision(12)) : present,
  );
  const [promote, setPromote] = useState(order.promote);
  const isShare = unit === "percent";
  const after = isShare ? Number(amount) / 100 : Number(amount);
  const isValid = isShare ? after > 0 && after < 1 : after >= 1 && Number.isInteger(after);
  return (
    <Form onSubmit={() => isValid && save.mutate({ params, body: { after, promote } })}>
      <Group gap="sm" align="end">
        <NumberInput
          size="xs"
          w={130}
          label="After a change of"
          hideControls
          allowNegative={false}
          value={amount}
          onChange={setAmount}
          error={!isValid}
        />
        <Choice label="Unit" options={UNITS} value={unit} onChange={setUnit} />
        <Checkbox
          mb={5}
          label="Promote the new run if it is better"
          checked={promote}
          onChange={({ target }) => setPromote(target.checked)}
        />
        <Button size="xs" type="submit" disabled={!isValid} loading={save.isPending}>
          {order.after ? "Save" : "Turn on"}
        </Button>
        {order.after && (
          <Button size="xs" variant="default" onClick={() => stop.mutate({ params })}>
            Turn off
          </Button>
        )}
      </Group>
    </Form>
  );
}
