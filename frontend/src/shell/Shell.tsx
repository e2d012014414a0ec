import {
  ActionIcon,
  Anchor,
  AppShell,
  Burger,
  Button,
  Group,
  NavLink,
  Text,
  useComputedColorScheme,
  useMantineColorScheme,
  useMatches,
} from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import {
  Activity,
  BookOpen,
  Database,
  GitCompare,
  History,
  LogOut,
  Moon,
  Plus,
  Search,
  SlidersHorizontal,
  Sun,
  Telescope,
  Trophy,
} from "lucide-react";
import type { ReactNode } from "react";
import { Link, useLocation } from "react-router";
import { switchToken, token } from "../api/session";

const PAGES = [
  { to: "/", label: "Leaderboard", Icon: Trophy },
  { to: "/runs", label: "Runs", Icon: Activity },
  { to: "/sweeps", label: "Sweeps", Icon: SlidersHorizontal },
  { to: "/compare", label: "Compare", Icon: GitCompare },
  { to: "/datasets", label: "Datasets", Icon: Database },
  { to: "/ask", label: "Predict", Icon: Search },
  { to: "/discover", label: "Discover", Icon: Telescope },
];

export function Shell({ children }: { children: ReactNode }) {
  const [menuOpen, menu] = useDisclosure();
  const wide = useMatches({ base: false, lg: true }, { getInitialValueInEffect: false });
  const section = `/${useLocation().pathname.split("/")[1]}`;
  return (
    <AppShell
      header={{ height: 54 }}
      navbar={{ width: 220, breakpoint: "md", collapsed: { desktop: true, mobile: !menuOpen } }}
      padding={{ base: "sm", md: "lg" }}
    >
      <AppShell.Header>
        <Group h="100%" px="md" gap="xs" wrap="nowrap">
          <Anchor href="#content" className="skip-link">
            Skip to content
          </Anchor>
          <Burger
            opened={menuOpen}
            onClick={menu.toggle}
            hiddenFrom="md"
            size="sm"
            aria-label="Menu"
          />
          <img src="/icon.svg" alt="" width={26} />
          <Text fw={700} mr="md" visibleFrom="xs">
            kgmodels
          </Text>
          <Group component="nav" gap={2} wrap="nowrap" visibleFrom="md">
            {PAGES.map(({ to, label, Icon }) => (
              <Button
                key={to}
                component={Link}
                to={to}
                px="xs"
                fw={500}
                variant={to === section ? "light" : "subtle"}
                color={to === section ? undefined : "gray"}
                aria-current={to === section ? "page" : undefined}
                leftSection={wide && <Icon size={16} />}
              >
                {label}
              </Button>
            ))}
          </Group>
          <Group ml="auto" gap="xs" wrap="nowrap" onClick={menu.close}>
            <Button component={Link} to="/new" size="xs" leftSection={<Plus size={15} />}>
              New run
            </Button>
            <ActionIcon
              component={Link}
              to="/activity"
              visibleFrom="lg"
              variant="default"
              size={30}
              aria-label="Activity log"
              title="Activity log"
            >
              <History size={15} />
            </ActionIcon>
            <ActionIcon
              component="a"
              href="/docs/"
              variant="default"
              size={30}
              aria-label="API reference"
              title="API reference"
            >
              <BookOpen size={15} />
            </ActionIcon>
            <SchemeSwitch />
            {token() && (
              <ActionIcon
                variant="default"
                size={30}
                aria-label="Sign out"
                onClick={() => switchToken(null)}
              >
                <LogOut size={15} />
              </ActionIcon>
            )}
          </Group>
        </Group>
      </AppShell.Header>
      <AppShell.Navbar p="sm" hiddenFrom="md" inert={!menuOpen}>
        {PAGES.map(({ to, label, Icon }) => (
          <NavLink
            key={to}
            component={Link}
            to={to}
            label={label}
            active={to === section}
            leftSection={<Icon size={17} />}
            onClick={menu.close}
          />
        ))}
      </AppShell.Navbar>
      <AppShell.Main id="content" maw={1440} mx="auto">
        {children}
      </AppShell.Main>
    </AppShell>
  );
}

function SchemeSwitch() {
  const { toggleColorScheme } = useMantineColorScheme();
  const dark = useComputedColorScheme() === "dark";
  return (
    <ActionIcon
      variant="default"
      size={30}
      onClick={toggleColorScheme}
      aria-label={dark ? "Light theme" : "Dark theme"}
    >
      {dark ? <Sun size={15} /> : <Moon size={15} />}
    </ActionIcon>
  );
}
