// Swagger UI on the OpenAPI document.

const { SwaggerUIBundle } = /** @type {any} */ (window);

const openapi = await (await fetch("openapi.json")).json();
// Requests then keep the path prefix that this page was reached by.
const servers = [{ url: new URL(".", location.href).href.replace(/\/$/, "") }];
SwaggerUIBundle({ spec: { ...openapi, servers }, dom_id: "#reference", deepLinking: true, validatorUrl: null });
