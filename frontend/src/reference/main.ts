// The page at /docs. It is an entry of its own, so that the app does not carry Swagger UI.
import "swagger-ui-dist/swagger-ui.css";
import swaggerUi from "swagger-ui-dist/swagger-ui-bundle.js";

swaggerUi({
  url: "/openapi.json",
  dom_id: "#reference",
  deepLinking: true,
  tryItOutEnabled: true,
  defaultModelsExpandDepth: 0,
  validatorUrl: null,
});
