//! Every other command, as a whole process, from each source that it takes.

use std::time::Duration;

use serde_json::json;

use super::why::why;
use crate::fleet::Cluster;
use crate::programs::{Program, Programs};
use crate::report::{Report, Timing};
use crate::stand::Stand;
use crate::support::Client;

const BUDGET: Duration = Duration::from_millis(150);
const STUCK: i32 = 4;

pub struct Commands<'a> {
    programs: &'a Programs,
    urls: [&'a str; 2],
    token: &'a str,
    baseline: (&'static str, Duration),
    report: &'a mut Report,
}

pub fn measure(stand: &Stand, guarded: &Client, report: &mut Report) {
    let (programs, fleet) = (&Programs::new(&stand.server), &stand.fleet);
    let mut commands = Commands::new(programs, [&stand.service, guarded], fleet.written(), report);

    let deleting: Vec<_> = fleet.deleting().map(|cluster| cluster.name.clone()).collect();
    let Cluster { namespace, name, .. } = fleet.written();
    commands.live("`why -A`", "why -A", &deleting, 0);
    commands.live("`providers`", "providers", &["kubeadm".into()], 0);
    let wait = format!("wait {name} -n {namespace} --for condition=Available");
    commands.live("`wait` for a condition that holds", &wait, &[], 0);
    commands.live("`wait` for a Cluster that is gone", &format!("wait gone -n {namespace}"), &[], 0);
    for cluster in [fleet.stuck_whole(), fleet.big()] {
        commands.of_cluster(cluster);
    }

    let file = commands.snapshot("`snapshot -A`", "-A", &deleting);
    commands.local(
        "`why -A`",
        "snapshot file",
        programs.ours(&format!("why -A --from-file {file}"), deleting),
    );
    let providers = programs.ours(&format!("providers --from-file {file}"), vec!["kubeadm".into()]);
    commands.local("`providers`, whole fleet", "snapshot file", providers);
}

impl<'a> Commands<'a> {
    /// The second service has access control. The baseline is `kubectl get` of this Cluster.
    pub fn new(
        programs: &'a Programs,
        services: [&'a Client; 2],
        cluster: &Cluster,
        report: &'a mut Report,
    ) -> Self {
        let baseline = ("`kubectl get`", programs.kubectl_get(cluster).median_within(4 * BUDGET));
        let token = services[1].token.as_deref().expect("the guarded client has a token");
        Self { programs, urls: services.map(|service| service.url()), token, baseline, report }
    }

    fn of_cluster(&mut self, cluster: &Cluster) {
        let of_size = |feature: &str| format!("{feature}, {} Machines", cluster.machines());
        let (target, blocker) =
            (format!("{} -n {}", cluster.name, cluster.namespace), [cluster.blockers().remove(0).name]);
        self.live(&of_size("`why`"), &format!("why {target}"), &blocker, 0);
        self.live(
            &of_size("`wait` that ends as stuck"),
            &format!("wait {target} --fail-when-stuck"),
            &blocker,
            STUCK,
        );

        let snapshot = self.snapshot(&of_size("`snapshot`"), &target, &blocker);
        let list = json!({ "apiVersion": "v1", "kind": "List", "items": cluster.objects() });
        let json = self.write("list.json", &list.to_string());
        let yaml = self.write("list.yaml", &serde_saphyr::to_string(&list).expect("YAML serialises"));
        for (interface, file) in [("snapshot file", snapshot), ("JSON file", json), ("YAML file", yaml)] {
            self.local(
                &of_size("`why`"),
                interface,
                why(self.programs, cluster, &format!("--from-file {file}")),
            );
        }
    }

    /// Times `snapshot`, and gives the name of a file with its output.
    pub fn snapshot(&mut self, feature: &str, target: &str, mentions: &[String]) -> &'static str {
        let output = self.live(feature, &format!("snapshot {target}"), mentions, 0);
        self.write("snapshot", &output)
    }

    fn write(&self, name: &'static str, content: &str) -> &'static str {
        std::fs::write(self.programs.folder().join(name), content).expect("write a file");
        name
    }

    /// Against both services, and straight from the kubeconfig. Gives the output with the first service.
    pub fn live(&mut self, feature: &str, line: &str, mentions: &[String], code: i32) -> String {
        let program = |source: &str| {
            self.programs.ours(&format!("{line} {source}"), mentions.to_vec()).exiting_with(code)
        };
        let (direct, [mut open, mut guarded]) =
            (program(""), self.urls.map(|url| program(&format!("--url {url}"))));
        guarded.command.env("CAPI_STATUS_TOKEN", self.token);
        let (_, output) = open.run();
        let (open, guarded) = (open.median_within(BUDGET), Some(guarded.median_within(BUDGET)));
        self.report.timing(Timing {
            feature: feature.into(),
            interface: "`--url`",
            open,
            guarded,
            baseline: self.baseline,
        });
        self.local(feature, "kubeconfig", direct);
        output
    }

    pub fn local(&mut self, feature: &str, interface: &'static str, mut program: Program) {
        let open = program.median_within(BUDGET);
        self.report.timing(Timing {
            feature: feature.into(),
            interface,
            open,
            guarded: None,
            baseline: self.baseline,
        });
    }
}
