import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { ActionMenu } from "./ActionMenu";

type Fetch = () => Promise<{ data?: Blob; response: Response }>;

/** Each file is fetched and then saved, since a plain link could not carry the token. */
export function ExportMenu({ files }: { files: Record<string, Fetch> }) {
  const download = useMutation({
    mutationFn: (fetchFile: Fetch) => fetchFile(),
    meta: { refreshesItself: true },
    onSuccess: ({ data, response }) => {
      const link = document.createElement("a");
      link.href = URL.createObjectURL(data as Blob);
      link.download =
        response.headers.get("Content-Disposition")?.match(/filename="(.+)"/)?.[1] ?? "";
      link.click();
      URL.revokeObjectURL(link.href);
    },
  });
  const entries = Object.entries(files).map(([label, file]) => ({
    label,
    onPick: () => download.mutate(file),
  }));
  return (
    <ActionMenu icon={Download} label="Export" entries={entries} loading={download.isPending} />
  );
}
