// Generated from schema.graphql and queries.js by: npm run --prefix web generate

/** @type {import("./api.js").ClusterStatus[]} */
export const WORST_FIRST = ["STUCK", "PROBLEM", "UNKNOWN", "WAITING", "DELETING", "BUSY", "FINE"];
