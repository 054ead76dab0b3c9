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
const headers = JSON.stringify({ Authorization: token ? `Bearer ${token}` : "" }, null, 2);

/** @type {Record<string, string> | undefined} */
let latestHeaders;
// The socket closes with its last subscription, so the next one connects with the headers as they are then.
const wsClient = graphqlWs.createClient({ url: url.replace(/^http/, "ws"), connectionParams: () => latestHeaders });
const send = GraphiQL.createFetcher({ url, enableIncrementalDelivery: false });

/**
 * GraphiQL parses the editor's text after a pause, so just after a change of tab it names the previous tab's
 * operation. The text itself says which one is meant, and whether it is a subscription.
 * @type {(request: { query: string, operationName?: string }, options?: { headers?: Record<string, string> }) => unknown}
 */
function fetcher(request, options) {
  latestHeaders = options?.headers;
  const operations = [...request.query.matchAll(/^\s*(query|subscription)\b\s*(\w+)?/gm)];
  const [, type, operationName] =
    operations.find(([, , name]) => name === request.operationName) ?? operations[0] ?? [];
  const meant = { ...request, operationName };
  return type === "subscription" ? wsClient.iterate(meant) : send(meant, { headers: latestHeaders });
}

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
