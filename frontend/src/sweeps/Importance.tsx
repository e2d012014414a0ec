import { Group, Progress, Stack, Text } from "@mantine/core";
import { Panel } from "../ui/Page";
import { Loaded } from "../ui/states";
import { Aside } from "../ui/text";
import type { Sweep } from "./status";
import { useSweepList } from "./useSweepList";

export function Importance({ sweep }: { sweep: Sweep }) {
  return (
    <Panel title="What mattered" about="Each setting's share in setting the best trials apart">
      <Loaded query={useSweepList(sweep, "importance")} height={280}>
        {({ items }) => (
          <Stack component="ul" gap="sm" m={0} p={0} mih={280}>
            {items.length === 0 && (
              <Text component="li" display="block" size="sm" c="dimmed">
                This needs six ended configurations, with results that differ.
              </Text>
            )}
            {items.map(({ setting, share }) => (
              <Stack component="li" key={setting} gap={2}>
                <Group justify="space-between">
                  <span>{setting}</span>
                  <Aside>{Math.round(100 * share)}%</Aside>
                </Group>
                <Progress value={100 * share} aria-label={setting} />
              </Stack>
            ))}
          </Stack>
        )}
      </Loaded>
    </Panel>
  );
}
