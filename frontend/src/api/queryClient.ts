import { notifications } from "@mantine/notifications";
import { MutationCache, onlineManager, QueryClient } from "@tanstack/react-query";
import { ApiError } from "./errors";

// The service is often on this machine, so the browser's idea of "offline" says nothing.
// Only `useDeletion` goes offline, to pause the queries.
onlineManager.setEventListener(() => undefined);

export const queryClient: QueryClient = new QueryClient({
  defaultOptions: {
    queries: {
      refetchOnReconnect: false,
      retry: (failures, error) => failures < 2 && error instanceof ApiError && error.status === 0,
    },
    mutations: { networkMode: "always" },
  },
  mutationCache: new MutationCache({
    // A failure too may have changed something, or may mean that the page is out of date.
    onSettled: (_data, _error, _variables, _result, mutation) => {
      if (!mutation.meta?.refreshesItself) void queryClient.invalidateQueries();
    },
    onError: (error, _variables, _result, mutation) => {
      if (!mutation.meta?.showsErrors) notifications.show({ color: "red", message: error.message });
    },
  }),
});
