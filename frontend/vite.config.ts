import { defineConfig } from "vite";

const service = "http://127.0.0.1:8000";

export default defineConfig({
  build: {
    outDir: "../api/kgmodels_api/static",
    emptyOutDir: true,
    license: { fileName: "licenses.md" },
    chunkSizeWarningLimit: 2000,
    rolldownOptions: {
      input: { index: "index.html", reference: "docs/index.html" },
      // Libraries mark modules "use client" for server rendering, which this app does not do.
      checks: { moduleLevelDirective: false },
    },
  },
  // The service compares Origin with Host, so the proxy must pass both on unchanged.
  server: { proxy: { "^/(api/|predict|query)": { target: service } } },
});
