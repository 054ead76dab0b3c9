// The page's own addresses. They are fragments, so that the page works under any path prefix.

/** @import { Ref } from "./api.js" */

/** @param {...string} segments */
const address = (...segments) => `#/${segments.map(encodeURIComponent).join("/")}`;

/** @type {(namespace: string, name: string) => string} */
export const clusterAddress = (namespace, name) => address("clusters", namespace, name);

/** @param {Ref} object */
export const isCluster = ({ apiGroup, kind }) => kind === "Cluster" && apiGroup === "cluster.x-k8s.io";

/** @param {Ref} object */
export function objectAddress(object) {
  const { apiGroup, kind, namespace, name } = object;
  if (isCluster(object)) return clusterAddress(namespace ?? "", name);
  return address("objects", namespace ?? "", `${kind}.${apiGroup}`, name);
}

/**
 * Where the fleet's row for a member leads: to its Cluster, or to the member if it has none.
 * @type {(member: Ref, cluster: string | null) => string}
 */
export const rowAddress = (member, cluster) =>
  cluster ? clusterAddress(member.namespace ?? "", cluster) : objectAddress(member);

/** @param {Record<string, string>} filters */
export function fleetAddress(filters) {
  const query = String(new URLSearchParams(Object.entries(filters).filter(([, value]) => value)));
  return query ? `#/?${query}` : "#/";
}

/** @param {string} hash */
export function parseAddress(hash) {
  const [path, query] = hash.replace(/^#\/?/, "").split("?");
  try {
    return { segments: path.split("/").map(decodeURIComponent), filters: new URLSearchParams(query) };
  } catch {
    return { segments: [path], filters: new URLSearchParams() };
  }
}

/** @param {Ref} object */
export const keyOf = ({ apiGroup, kind, namespace, name }) => `${apiGroup}/${kind}/${namespace}/${name}`;
