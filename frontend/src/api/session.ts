import { useSyncExternalStore } from "react";

const KEY = "kgmodels-token";
const listeners = new Set<() => void>();
let refused = false;

/** A sign-in link keeps its token in the fragment, which no server or proxy ever sees. */
function takeLinkedToken() {
  const linked = new URLSearchParams(location.hash.slice(1)).get("token");
  if (linked) {
    localStorage.setItem(KEY, linked);
    history.replaceState(null, "", location.pathname + location.search);
  }
  return Boolean(linked);
}

takeLinkedToken();
// A link to the page that is already open changes only the fragment, and loads nothing.
addEventListener("hashchange", () => takeLinkedToken() && location.reload());

// Signing in or out in another tab. A key of null means that the whole storage was cleared.
addEventListener("storage", ({ key }) => (key ?? KEY) === KEY && location.reload());

export const token = () => localStorage.getItem(KEY);

export function authorization(): Record<string, string> {
  return token() ? { Authorization: `Bearer ${token()}` } : {};
}

/** Reloading drops everything that was fetched under the previous token. */
export function switchToken(next: string | null) {
  if (next) localStorage.setItem(KEY, next);
  else localStorage.removeItem(KEY);
  location.reload();
}

export async function requireSignIn() {
  // A token kept from an earlier service at this address is refused even by one that needs none.
  const without = token() ? await fetch("/api/benchmarks").catch(() => undefined) : undefined;
  if (without?.ok) return switchToken(null);
  refused = true;
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export const useSignInRequired = () => useSyncExternalStore(subscribe, () => refused);
