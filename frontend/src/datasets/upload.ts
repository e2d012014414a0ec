import { refusal, unreachable } from "../api/errors";
import { authorization } from "../api/session";

/** POST a form, with progress from 0 to 1. `fetch` cannot report how much it has sent. */
export function postWithProgress<Answer>(
  path: string,
  form: FormData,
  onProgress: (sent: number) => void,
) {
  return new Promise<Answer>((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", path);
    request.responseType = "json";
    for (const [name, value] of Object.entries(authorization()))
      request.setRequestHeader(name, value);
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    request.onerror = () => reject(unreachable());
    request.onload = () =>
      request.status < 400
        ? resolve(request.response)
        : reject(refusal(request.status, request.response));
    request.send(form);
  });
}
