// GraphiQL, with example tabs that have answers in the demo.

const { React, ReactDOM, GraphiQL, graphqlWs } = /** @type {any} */ (window);

const EXAMPLES = [
  `# Why is this deletion in the demo stuck?
#
# If you need a token, put it in Headers below:
# { "Authorization": "Bearer TOKEN" }
query WhyStuck {
  cluster(
    namespace: "control-plane-infra-finalizer"
    name: "prod"
  ) {
    deleting {
      state
      message
      blockers {
        kind
        name
        cause
        message
        remedies {
          description
          command
          risk
        }
      }
    }
  }
}
`,
  `# Every deletion, and what the blockers share.
query Deletions {
  deletions {
    totalCount
    nodes {
      target {
        kind
        namespace
        name
      }
      state
      phase
      message
    }
  }
  commonCauses {
    cause
    culprit
    blockerCount
  }
}
`,
  `# Are the providers' controllers running?
query Providers {
  providers {
    name
    healthy
    message
    installedVersion
  }
}
`,
  `# The conditions now, then each change.
# The demo tears this cluster down in a loop.
subscription WatchConditions {
  conditionChanges(namespace: "clean-teardown") {
    object {
      kind
      name
    }
    type
    initial
    current {
      status
      reason
      message
    }
  }
}
`,
];

const url = new URL("graphql", location.href).href;
const token = sessionStorage.getItem("capi-status-token");
const initialHeaders = { Authorization: token ? `Bearer ${token}` : "" };
const headers = JSON.stringify(initialHeaders, null, 2);
const send = GraphiQL.createFetcher({ url, enableIncrementalDelivery: false });

/** @typedef {{ query: string, operationName?: string }} Request */

/** @type {(request: Request, options?: { headers?: Record<string, string> }) => unknown} */
function fetcher(request, options) {
  // GraphiQL first asks for the schema before it has drawn its Headers editor.
  const isIntrospection = request.operationName === "IntrospectionQuery";
  const sentHeaders = options?.headers ?? (isIntrospection ? initialHeaders : undefined);
  const operation = meantOperation(request);
  const meant = { ...request, operationName: operation?.name?.value };
  return operation?.operation === "subscription"
    ? subscription(meant, sentHeaders)
    : send(meant, { headers: sentHeaders });
}

/**
 * GraphiQL parses the editor's text after a pause, so just after a change of tab it names the previous tab's
 * operation. The text itself says which one is meant, and whether it is a subscription.
 * @param {Request} request
 */
function meantOperation({ query, operationName }) {
  const { parse, getOperationAST } = GraphiQL.GraphQL;
  try {
    const parsed = parse(query);
    return getOperationAST(parsed, operationName) ?? getOperationAST(parsed);
  } catch {
    // The service reports the syntax error.
    return null;
  }
}

/**
 * A socket keeps the token that it was opened with, so each subscription has its own.
 * @type {(request: Request, connectionParams?: Record<string, string>) => unknown}
 */
const subscription = (request, connectionParams) => ({
  /** @param {{ next: (result: unknown) => void, complete: () => void }} observer */
  subscribe({ next, complete }) {
    const client = graphqlWs.createClient({ url: url.replace(/^http/, "ws"), connectionParams, retryAttempts: 0 });
    /** @param {object[] | { reason?: string }} failure The service's errors, or the event that ended the socket. */
    const error = (failure) => {
      next({ errors: Array.isArray(failure) ? failure : [{ message: failure.reason || "the connection was lost" }] });
      complete();
    };
    return { unsubscribe: client.subscribe(request, { next, error, complete }) };
  },
});

// A page that the browser has kept in memory may hold a token from before a sign-out.
addEventListener("pageshow", (event) => event.persisted && location.reload());

ReactDOM.createRoot(document.getElementById("graphiql")).render(
  React.createElement(
    GraphiQL,
    {
      fetcher,
      defaultTabs: EXAMPLES.map((query) => ({ query, headers })),
      defaultHeaders: headers,
      defaultEditorToolsVisibility: "headers",
      // The history includes the headers, so by default a token would stay on disk.
      storage: sessionStorage,
    },
    React.createElement(GraphiQL.Logo, null, React.createElement("a", { href: "./" }, "capi-status")),
  ),
);
