import { Menu } from "@mantine/core";
import type { LucideIcon } from "lucide-react";
import { Action } from "./Action";
import { Aside } from "./text";

interface MenuEntry {
  label: string;
  about?: string;
  onPick: () => void;
}

interface Props {
  icon: LucideIcon;
  label: string;
  entries: MenuEntry[];
  loading: boolean;
}

export function ActionMenu({ icon, label, entries, loading }: Props) {
  return (
    <Menu position="bottom-end">
      <Menu.Target>
        <Action icon={icon} loading={loading}>
          {label}
        </Action>
      </Menu.Target>
      <Menu.Dropdown maw={340}>
        {entries.map(({ label, about, onPick }) => (
          <Menu.Item key={label} onClick={onPick}>
            {label}
            {about && <Aside>{about}</Aside>}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}
