import { Button, Menu } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { http } from "../api/client";
import { save } from "../api/download";
import type { BoardQuery } from "./state";

const FORMATS = [
  ["csv", "CSV"],
  ["markdown", "Markdown"],
  ["latex", "LaTeX"],
] as const;

export function ExportMenu({ query }: { query: BoardQuery }) {
  const download = useMutation({
    mutationFn: (format: (typeof FORMATS)[number][0]) =>
      http.GET("/api/leaderboard/export", {
        params: { query: { ...query, format } },
        parseAs: "blob",
      }),
    onSuccess: save,
    meta: { refreshesItself: true },
  });
  return (
    <Menu position="bottom-end">
      <Menu.Target>
        <Button
          size="xs"
          variant="default"
          loading={download.isPending}
          leftSection={<Download size={14} />}
        >
          Export
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        {FORMATS.map(([format, label]) => (
          <Menu.Item key={format} onClick={() => download.mutate(format)}>
            {label}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}
