import { Group, Paper, Stack, Text, Title } from "@mantine/core";
import type { ReactNode } from "react";

interface Heading {
  title: string;
  about?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, about, actions, children }: Heading) {
  return (
    <Stack>
      <title>{`${title} · kgmodels`}</title>
      <HeadingRow order={1} title={title} about={about} actions={actions} />
      {children}
    </Stack>
  );
}

export function Panel({ title, about, actions, children }: Heading) {
  return (
    <Paper component="section" aria-label={title} withBorder p="md" miw={0}>
      <Stack gap="sm">
        <HeadingRow order={2} title={title} about={about} actions={actions} />
        {children}
      </Stack>
    </Paper>
  );
}

function HeadingRow({
  order,
  title,
  about,
  actions,
}: Omit<Heading, "children"> & { order: 1 | 2 }) {
  return (
    <Group justify="space-between" gap="sm">
      <Stack gap={2} flex="1 1 220px" className="name">
        <Title order={order}>{title}</Title>
        {about && (
          <Text component="div" size={order === 1 ? "sm" : "xs"} c="dimmed">
            {about}
          </Text>
        )}
      </Stack>
      {actions && <Group gap="xs">{actions}</Group>}
    </Group>
  );
}
