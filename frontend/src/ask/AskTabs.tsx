import { Button, Group } from "@mantine/core";
import { Link, useLocation } from "react-router";
import { useAddress } from "../entity/links";

const PAGES = {
  "/ask": "One step",
  "/ask/query": "Several steps",
  "/ask/explain": "Explain a fact",
  "/ask/entity": "Look up an entity",
};

/** On each of these pages, the way to the others. */
export function AskTabs() {
  const [{ pathname }, address] = [useLocation(), useAddress()];
  if (!(pathname in PAGES)) return null;
  return (
    <Group component="nav" aria-label="Kinds of question" gap={4}>
      {Object.entries(PAGES).map(([path, label]) => (
        <Button
          key={path}
          component={Link}
          to={address(path)}
          size="compact-sm"
          fw={500}
          variant={path === pathname ? "light" : "subtle"}
          color={path === pathname ? undefined : "gray"}
          aria-current={path === pathname ? "page" : undefined}
        >
          {label}
        </Button>
      ))}
    </Group>
  );
}
