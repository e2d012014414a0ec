import { ActionIcon, Box, Code, CopyButton } from "@mantine/core";
import { Check, Copy } from "lucide-react";
import { token } from "../api/session";

const quote = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;

/** The shell command for a request. It names the token's variable, never the token. */
export function curl(path: string, body?: unknown): string {
  return [
    `curl ${quote(location.origin + path)}`,
    token() && `-H "Authorization: Bearer $KGMODELS_TOKEN"`,
    body && "-H 'Content-Type: application/json'",
    body && `-d ${quote(JSON.stringify(body))}`,
  ]
    .filter(Boolean)
    .join(" \\\n  ");
}

export function Snippet({ text }: { text: string }) {
  return (
    <Box pos="relative">
      <Code block pr={44} className="name" style={{ whiteSpace: "pre-wrap" }}>
        {text}
      </Code>
      {/* Browsers give no clipboard to pages that came over plain HTTP from another machine. */}
      {isSecureContext && (
        <CopyButton value={text}>
          {({ copied, copy }) => (
            <ActionIcon
              variant="default"
              pos="absolute"
              top={5}
              right={5}
              aria-label="Copy"
              onClick={copy}
            >
              {copied ? <Check size={14} /> : <Copy size={14} />}
            </ActionIcon>
          )}
        </CopyButton>
      )}
    </Box>
  );
}
