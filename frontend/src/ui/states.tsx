import { Alert, Button, Group, Skeleton, Stack, Text, ThemeIcon } from "@mantine/core";
import { CircleAlert, type LucideIcon } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent } from "react";
import { Link } from "react-router";
import { NOW_AND_THEN } from "../api/client";
import { ApiError } from "../api/errors";

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  children: ReactNode;
  next?: { to: string; label: string };
}

export function Empty({ icon: Icon, title, children, next }: EmptyProps) {
  return (
    <Stack align="center" gap="xs" py={48} px="md" ta="center">
      <ThemeIcon variant="light" size={48} radius="xl">
        <Icon size={22} />
      </ThemeIcon>
      <Text fw={600}>{title}</Text>
      <Text size="sm" c="dimmed" maw={460}>
        {children}
      </Text>
      {next && (
        <Button component={Link} to={next.to} mt="xs">
          {next.label}
        </Button>
      )}
    </Stack>
  );
}

/** With `retry`, the message of an outage leaves by itself once the service is back. */
export function Failure({ error, retry }: { error: Error; retry?: () => void }) {
  const tryAgain = useEffectEvent(() => retry?.());
  useEffect(() => {
    if (!(error instanceof ApiError && error.isOutage)) return;
    const timer = setTimeout(() => tryAgain(), NOW_AND_THEN);
    return () => clearTimeout(timer);
  }, [error]);
  return (
    <Alert color="red" icon={<CircleAlert size={18} />}>
      <Group justify="space-between">
        <span className="name">{error.message}</span>
        {retry && (
          <Button size="compact-sm" variant="default" onClick={() => retry()}>
            Try again
          </Button>
        )}
      </Group>
    </Alert>
  );
}

interface LoadedProps<Data> {
  query: { data: Data | undefined; error: unknown; refetch: () => void };
  height?: number;
  children: (data: Data) => ReactNode;
}

/** A query's data once it has come. A failed refresh keeps the last data, under a warning. */
export function Loaded<Data>({ query, height = 240, children }: LoadedProps<Data>) {
  const { data, error, refetch } = query;
  return (
    <>
      {error instanceof Error && <Failure error={error} retry={refetch} />}
      {data !== undefined && children(data)}
      {data === undefined && !error && (
        <Skeleton height={height} role="status" aria-label="Loading" />
      )}
    </>
  );
}
