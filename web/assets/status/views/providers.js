// The installed providers, failing ones first.

/** @import { Provider } from "../api.js" */
import { h } from "../dom.js";
import { feed } from "../feed.js";
import { PROVIDERS } from "../queries.js";
import { answered, caveats } from "../states.js";
import { badge, heading, placeholder, table, heldUp } from "../widgets.js";
import { label, severity } from "../words.js";

/** @type {() => import("../main.js").View} */
export function providersView() {
  /** @type {import("../feed.js").Feed<Provider[]>} */
  const providers = feed(PROVIDERS, {}, (answer) => answer.providers);
  const render = () => [
    heading("Providers", "The controllers that create, change and delete clusters, judged by their Deployments."),
    answered(
      providers,
      (all) => [
        caveats({ staleSince: all.find((provider) => provider.staleSince)?.staleSince ?? null }),
        all.length > 0
          ? table(
              "providers",
              ["Status", "Provider", "Why", "Version", "Replicas"],
              all.toSorted((a, b) => severity(verdict(a)) - severity(verdict(b))).map(row),
            )
          : placeholder("ahead", "No providers", h("p", null, "The service sees no Cluster API provider.")),
      ],
      h("p", null, "The other views do not need this permission."),
    ),
  ];
  return { title: "Providers", render };
}

/** @param {Provider} provider */
const verdict = ({ healthy }) => (healthy == null ? "UNKNOWN" : healthy ? "FINE" : "PROBLEM");

/** @param {Provider} provider */
function row(provider) {
  const {
    name,
    namespace,
    message,
    disagrees,
    reportedReady,
    blockedClusters,
    blockedDeletions,
    installedVersion,
    wantedVersion,
    installer,
    deployments,
  } = provider;
  const key = `${namespace}/${name}`;
  return h(
    "tr",
    { "data-key": key },
    h("td", null, badge(verdict(provider))),
    h("td", null, h("strong", null, name), h("p.muted", null, namespace)),
    h(
      "td",
      null,
      h("p", null, message),
      disagrees &&
        reportedReady &&
        h("p.muted", null, `The Operator reports Ready as ${label(reportedReady)}; its Deployments say otherwise.`),
      blockedClusters.length + blockedDeletions.length > 0 &&
        [h("p.muted", null, "It holds up:"), heldUp(key, blockedClusters, blockedDeletions)].flat(),
    ),
    h(
      "td",
      null,
      installedVersion ?? "unknown",
      wantedVersion && wantedVersion !== installedVersion && ` (wants ${wantedVersion})`,
      h("p.muted", null, label(installer)),
    ),
    h(
      "td",
      null,
      deployments.map((deployment) =>
        h("p", { title: deployment.name }, `${deployment.availableReplicas} of ${deployment.wantedReplicas}`),
      ),
    ),
  );
}
