import { notifications } from "@mantine/notifications";
import { MutationCache, QueryClient } from "@tanstack/react-query";
import { ApiError } from "./errors";

export const queryClient: QueryClient = new QueryClient({
  defaultOptions: {
    // The service is often on this machine, so the browser's idea of "offline" says nothing.
    queries: {
      networkMode: "always",
      retry: (failures, error) => failures < 2 && error instanceof ApiError && error.status === 0,
    },
    mutations: { networkMode: "always" },
  },
  mutationCache: new MutationCache({
    onSuccess: (_data, _variables, _result, mutation) => {
      if (!mutation.meta?.refreshesItself) void queryClient.invalidateQueries();
    },
    onError: (error, _variables, _result, mutation) => {
      if (!mutation.meta?.showsErrors) notifications.show({ color: "red", message: error.message });
    },
  }),
});
