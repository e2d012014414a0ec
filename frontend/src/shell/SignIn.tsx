import { Button, Center, Code, Paper, PasswordInput, Stack, Text, Title } from "@mantine/core";
import { switchToken, token } from "../api/session";

export function SignIn() {
  return (
    <Center component="main" mih="100dvh" p="md">
      <Paper withBorder p="xl" w={420}>
        <form action={(form) => switchToken(String(form.get("token")).trim())}>
          <Stack>
            <img src="/icon.svg" alt="" width={36} />
            <Title>Sign in to kgmodels</Title>
            <Text size="sm" c="dimmed">
              This service needs a token. Its operator can make one with{" "}
              <Code className="nowrap">kgmodels token create</Code>.
            </Text>
            <PasswordInput
              name="token"
              label="Token"
              required
              autoFocus
              pattern="\s*[!-~]+\s*"
              error={token() && "That token is wrong or was revoked."}
            />
            <Button type="submit">Sign in</Button>
          </Stack>
        </form>
      </Paper>
    </Center>
  );
}
