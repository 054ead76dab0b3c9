// Swagger UI on the OpenAPI document.

const { SwaggerUIBundle } = /** @type {any} */ (window);

const STREAM_SECONDS = 2;

const openapi = await (await fetch("openapi.json")).json();
// Requests then keep the path prefix that this page was reached by.
const servers = [{ url: new URL(".", location.href).href.replace(/\/$/, "") }];
SwaggerUIBundle({
  spec: { ...openapi, servers },
  dom_id: "#reference",
  deepLinking: true,
  validatorUrl: null,
  requestInterceptor,
});

/** @param {{ headers: Record<string, string> }} request */
function requestInterceptor(request) {
  const { headers } = request;
  // Authorize adds the word itself, and people paste it too.
  if (headers.Authorization) headers.Authorization = headers.Authorization.replace(/^(Bearer\s+)+/i, "Bearer ");
  if (headers.accept === "text/event-stream") Object.assign(request, { curlOptions: ["-N"], userFetch: fetchStart });
  return request;
}

/**
 * Swagger UI shows a response once it has ended, and a stream never does. This ends it after its first moments.
 * @type {(url: string, request: RequestInit) => Promise<Response>}
 */
async function fetchStart(url, request) {
  const response = await fetch(url, request);
  if (!response.ok || !response.body) return response;
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  setTimeout(() => reader.cancel(), STREAM_SECONDS * 1000);
  let text = `: These are the first ${STREAM_SECONDS} seconds. To follow the stream, run the curl -N command above.\n\n`;
  for (let part = await reader.read(); !part.done; part = await reader.read()) text += part.value;
  return new Response(text, response);
}
