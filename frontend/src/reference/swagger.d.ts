// The package's main module needs Node, and its types cover only that one.
declare module "swagger-ui-dist/swagger-ui-bundle.js" {
  const bundle: import("swagger-ui-dist").SwaggerUIBundle;
  export default bundle;
}
