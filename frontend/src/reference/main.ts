// The page at /docs. It is an entry of its own, so that the app does not carry Swagger UI.
import "swagger-ui-dist/swagger-ui.css";
import "./reference.css";
import swaggerUi from "swagger-ui-dist/swagger-ui-bundle.js";
import { token } from "../api/session";

// The theme that was chosen in the app, or else the system's.
const chosen = localStorage.getItem("mantine-color-scheme-value") ?? "auto";
const dark =
  chosen === "auto" ? matchMedia("(prefers-color-scheme: dark)").matches : chosen === "dark";
document.documentElement.classList.toggle("dark-mode", dark);

const reference = swaggerUi({
  url: "/openapi.json",
  dom_id: "#reference",
  deepLinking: true,
  tryItOutEnabled: true,
  defaultModelsExpandDepth: 0,
  validatorUrl: null,
  // Swagger UI puts a link inside each route's button, where screen readers cannot reach it.
  plugins: [() => ({ components: { DeepLink: ({ text }: { text: string }) => text } })],
  onComplete: () => token() && reference.preauthorizeApiKey("token", token()),
});
