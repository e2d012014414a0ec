const AMONG: Record<string, string> = {
  typed: "among entities of the right type",
  listed: "among the listed entities",
};

/** How the ranks that these settings select by differ from the standard ones. Empty if not. */
export function selection({ select_protocol, select_side = "both" }: Record<string, unknown>) {
  const side = select_side !== "both" && `of ${select_side}s only`;
  return [side, AMONG[String(select_protocol)]].filter(Boolean).join(", ");
}
