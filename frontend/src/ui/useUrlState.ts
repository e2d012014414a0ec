import { useSearchParams } from "react-router";

export type UrlChange<State> = (changes: Partial<State>, options?: { replace?: boolean }) => void;

/** State kept in the query string, so that links and Back work. Defaults stay out of the URL. */
export function useUrlState<State extends Record<string, string>>(
  defaults: State,
): [State, UrlChange<State>] {
  const [params, setParams] = useSearchParams();
  const state = Object.fromEntries(
    Object.entries(defaults).map(([key, value]) => [key, params.get(key) ?? value]),
  ) as State;
  const change: UrlChange<State> = (changes, options) => {
    // Not `params`: a debounced caller holds an old render's copy.
    const next = new URLSearchParams(location.search);
    if (!("page" in changes)) next.delete("page");
    for (const [key, value] of Object.entries(changes)) {
      if (value === defaults[key]) next.delete(key);
      else next.set(key, value as string);
    }
    setParams(next, options);
  };
  return [state, change];
}
