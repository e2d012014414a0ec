import { Progress, Stack } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { useState } from "react";
import { useNavigate } from "react-router";
import { refusal, unreachable } from "../api/errors";
import { authorization } from "../api/session";
import { useCreation } from "../api/useCreation";
import { Failure } from "../ui/states";
import { Aside } from "../ui/text";
import type { Dataset } from "./dataset";

export type Fields = Record<string, string | string[] | File | null>;

/** POST a form, with progress from 0 to 1. `fetch` cannot report how much it has sent. */
export function postForm<Answer>(
  path: string,
  fields: Fields,
  onProgress?: (sent: number) => void,
) {
  const form = new FormData();
  for (const [name, values] of Object.entries(fields)) {
    for (const value of [values].flat()) if (value) form.append(name, value);
  }
  return new Promise<Answer>((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", path);
    request.responseType = "json";
    for (const [name, value] of Object.entries(authorization()))
      request.setRequestHeader(name, value);
    request.upload.onprogress = ({ loaded, total }) => onProgress?.(loaded / total);
    request.onerror = () => reject(unreachable());
    request.onload = () =>
      request.status < 400
        ? resolve(request.response)
        : reject(refusal(request.status, request.response));
    request.send(form);
  });
}

/** Sends files that become a dataset, then opens its page. `status` shows progress or failure. */
export function useUpload(path: string, newest?: () => Promise<Dataset | undefined>) {
  const navigate = useNavigate();
  const [sent, setSent] = useState(0);
  const upload = useCreation({
    send: (fields: Fields) => {
      setSent(0);
      return postForm<Dataset>(path, fields, setSent);
    },
    newest,
    onMade: ({ id, version }, found) => {
      const message = `Version ${version} was made after your first try, so nothing was sent again. Check that it holds your changes.`;
      if (found) notifications.show({ message, autoClose: false });
      navigate(`/datasets/${id}`);
    },
    showsErrors: true,
  });
  const status = upload.isPending ? (
    <Stack gap={4}>
      <Progress value={100 * sent} animated={sent === 1} aria-label="Upload progress" />
      <Aside>{sent < 1 ? `Sending: ${Math.round(100 * sent)}%` : "Reading the graph"}</Aside>
    </Stack>
  ) : (
    upload.error && <Failure error={upload.error} />
  );
  return { upload, status };
}
