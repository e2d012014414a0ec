import { Progress, Stack } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { useRef, useState } from "react";
import { useNavigate } from "react-router";
import { refusal, unreachable } from "../api/errors";
import { authorization } from "../api/session";
import { useCreation } from "../api/useCreation";
import { Failure } from "../ui/states";
import { Aside } from "../ui/text";
import type { Dataset } from "./dataset";

export type Fields = Record<string, string | string[] | File | null>;

/** Browsers report a file that has changed since it was chosen as they do a broken connection. */
async function whyUnsent(form: FormData) {
  for (const file of [...form.values()].filter((value) => value instanceof File)) {
    try {
      await file.slice(0, 1).arrayBuffer();
    } catch {
      return new Error(`${file.name} has changed or moved since you chose it. Choose it again.`);
    }
  }
  return unreachable();
}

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
    request.onerror = () => whyUnsent(form).then(reject);
    request.onload = () =>
      request.status < 400
        ? resolve(request.response)
        : reject(refusal(request.status, request.response));
    request.send(form);
  });
}

/** Sends files that become a dataset, then opens its page. `status` shows progress or failure. */
export function useUpload(
  path: string,
  fields: Fields,
  newest?: () => Promise<Dataset | undefined>,
) {
  const navigate = useNavigate();
  const [sent, setSent] = useState(0);
  const replace = useRef(false);
  const upload = useCreation({
    send: (fields: Fields) => {
      setSent(0);
      return postForm<Dataset>(
        path,
        { ...fields, replace: replace.current ? "true" : null },
        setSent,
      );
    },
    newest,
    onMade: ({ id, version }, found) => {
      const message = `Version ${version} was made after your first try, so nothing was sent again. Check that it holds your changes.`;
      if (found) notifications.show({ message, autoClose: false });
      navigate(`/datasets/${id}`);
    },
    showsErrors: true,
  });
  function start(options?: { replace: true }) {
    replace.current = Boolean(options?.replace);
    upload.start(fields);
  }

  const error = upload.errorFor(fields);
  const status = upload.isPending ? (
    <Stack gap={4}>
      <Progress value={100 * sent} animated={sent === 1} aria-label="Upload progress" />
      <Aside>{sent < 1 ? `Sending: ${Math.round(100 * sent)}%` : "Reading the graph"}</Aside>
    </Stack>
  ) : (
    error && <Failure error={error} />
  );
  return { start, isPending: upload.isPending, error, status };
}
