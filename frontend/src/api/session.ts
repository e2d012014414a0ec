import { useSyncExternalStore } from "react";

const KEY = "kgmodels-token";
const listeners = new Set<() => void>();
let refused = false;

// A sign-in link keeps its token in the fragment, which no server or proxy ever sees.
const linked = new URLSearchParams(location.hash.slice(1)).get("token");
if (linked) {
  localStorage.setItem(KEY, linked);
  history.replaceState(null, "", location.pathname + location.search);
}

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

export function requireSignIn() {
  refused = true;
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export const useSignInRequired = () => useSyncExternalStore(subscribe, () => refused);
