// Prints each condition change that the graphql-ws and graphql-sse clients receive, as a line of JSON.
import * as sse from "graphql-sse";
import * as ws from "graphql-ws";
import WebSocket from "ws";

const [url, namespace] = process.argv.slice(2);
const query = `subscription($namespace: String) {
  conditionChanges(namespace: $namespace) { object { kind name } type current { status reason message } }
}`;
const clients = {
  ws: ws.createClient({ url: `${url.replace("http", "ws")}/graphql`, webSocketImpl: WebSocket, retryAttempts: 0 }),
  sse: sse.createClient({ url: `${url}/graphql`, retryAttempts: 0 }),
};

await Promise.all(
  Object.entries(clients).map(async ([client, connection]) => {
    for await (const result of connection.iterate({ query, variables: { namespace } })) {
      if (result.errors) throw new Error(JSON.stringify(result.errors));
      console.log(JSON.stringify({ client, ...result.data.conditionChanges }));
    }
  }),
);
