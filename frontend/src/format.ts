const MISSING = "–";
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const relative = new Intl.RelativeTimeFormat("en", { style: "short" });

type Maybe = number | null | undefined;

export const count = (value: Maybe) => value?.toLocaleString("en") ?? MISSING;
export const size = (value: Maybe) => (value == null ? MISSING : compact.format(value));
export const bytes = (value: number) => `${compact.format(value).replace("B", "G")}B`;
export const percent = (value: number) => `${(100 * value).toFixed(1)}%`;
export const share = (value: Maybe) => value?.toFixed(3) ?? MISSING;
const meanRank = (value: Maybe) => value?.toFixed(value < 100 ? 1 : 0) ?? MISSING;
export const signed = (value: number) => `${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(4)}`;
export const plural = (n: number, noun: string) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;

export function duration(seconds: Maybe): string {
  if (seconds == null) return MISSING;
  if (seconds < 10) return `${seconds.toFixed(1)} s`;
  const whole = Math.round(seconds);
  if (whole < 60) return `${whole} s`;
  if (whole < 3600) return `${Math.floor(whole / 60)} min ${whole % 60} s`;
  return `${Math.floor(whole / 3600)} h ${Math.floor((whole % 3600) / 60)} min`;
}

export function ago(time: string | null | undefined): string {
  if (!time) return MISSING;
  const minutes = Math.trunc((Date.parse(time) - Date.now()) / 60_000);
  if (minutes > -1) return "just now";
  if (minutes > -60) return relative.format(minutes, "minute");
  if (minutes > -1440) return relative.format(Math.trunc(minutes / 60), "hour");
  return relative.format(Math.trunc(minutes / 1440), "day");
}

export const moment = (time: string | null | undefined) =>
  time ? new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" }) : MISSING;

/** A configuration value as one would write it in a request. */
export function setting(value: unknown): string {
  if (value === undefined) return MISSING;
  return typeof value === "string" ? value : JSON.stringify(value);
}

export const METRICS = [
  { key: "mrr", label: "MRR", format: share },
  { key: "mr", label: "MR", format: meanRank },
  { key: "hits_at_1", label: "Hits@1", format: share },
  { key: "hits_at_3", label: "Hits@3", format: share },
  { key: "hits_at_10", label: "Hits@10", format: share },
] as const;

export const CLASSIFICATION = [
  { key: "accuracy", label: "Accuracy" },
  { key: "f1", label: "F1" },
  { key: "auroc", label: "AUROC" },
  { key: "average_precision", label: "Avg. precision" },
] as const;
