import { requireSignIn } from "./session";
import { reworded } from "./wording";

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

  /** The service, its proxy or its database is away, and may come back. */
  get isOutage() {
    return this.status === 0 || this.status > 501;
  }
}

/** What the service has against each field, if `error` is its refusal. */
export const faultsOf = (error: unknown) => (error instanceof ApiError ? error.fields : {});

export const unreachable = () =>
  new ApiError("The service does not answer. Check that it is running, then try again.", 0);

/** The error for a failed response. A proxy's own error page has no JSON body. */
export function refusal(
  status: number,
  body: { detail?: string; fields?: Record<string, string> } | null,
) {
  if (status === 401) void requireSignIn();
  const detail = body?.detail ?? `The service answered with status ${status}. See its log.`;
  const { message, fields } = reworded(detail, body?.fields ?? {});
  return new ApiError(message, status, fields);
}
