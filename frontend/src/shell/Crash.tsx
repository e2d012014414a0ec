import { Alert, Anchor } from "@mantine/core";
import type { FallbackProps } from "react-error-boundary";

export function Crash({ error }: FallbackProps) {
  return (
    <Alert color="red" title="This page could not be shown" className="name">
      {String(error)}. The address may hold a wrong option, or the service may have been upgraded.{" "}
      <Anchor href={location.pathname}>Load the page afresh.</Anchor>
    </Alert>
  );
}
