import { requireSignIn } from "./session";

export class ApiError extends Error {
  constructor(
    message: string,
    /** 0 when no answer came. */
    readonly status: number,
    /** Setting name to what is wrong with its value. */
    readonly fields: Record<string, string> = {},
  ) {
    super(message);
  }

  /** The service said no. After any other failure, it may still have done what was asked. */
  get isRefusal() {
    return this.status >= 400 && this.status < 500;
  }
}

export const unreachable = () =>
  new ApiError("The service does not answer. Check that it is running, then try again.", 0);

/** The error for a failed response. A proxy's own error page has no JSON body. */
export function refusal(
  status: number,
  body: { detail?: string; fields?: Record<string, string> } | null,
) {
  if (status === 401) void requireSignIn();
  const detail = body?.detail ?? `The service answered with status ${status}. See its log.`;
  return new ApiError(detail, status, body?.fields ?? {});
}
