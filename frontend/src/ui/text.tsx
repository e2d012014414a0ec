import { Anchor, type AnchorProps, Text, type TextProps } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { ago, moment } from "../format";

export function TextLink(props: AnchorProps & { to: string; children: ReactNode }) {
  return <Anchor component={Link} {...props} />;
}

/** A run, named in the middle of a sentence. */
export function RunLink({ id }: { id: number }) {
  return <TextLink to={`/runs/${id}`}>run {id}</TextLink>;
}

/** Small grey text. */
export function Aside(props: TextProps & { title?: string; children: ReactNode }) {
  return <Text size="xs" c="dimmed" {...props} />;
}

export function Ago({ time }: { time: string }) {
  return <Aside title={moment(time)}>{ago(time)}</Aside>;
}
