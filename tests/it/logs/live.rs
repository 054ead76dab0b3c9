//! Logs through a real API server, which relays them from a kubelet that the test plays.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::*;
use crate::support::{
    ApiServer, CONTROLLERS, Cli, HttpsServer, LEADER, Output, Service, as_of_now, eventually, rule,
    start_kubelet,
};

#[derive(Clone, Copy, PartialEq)]
enum Behaviour {
    Serves,
    Refuses,
    Hangs,
}

/// The recording on a server of its own, with two replicas of the core controller.
struct Stand {
    server: ApiServer,
    behaviour: Arc<Mutex<Behaviour>>,
    /// What the kubelet was asked for.
    requests: Arc<Mutex<Vec<String>>>,
    _kubelet: HttpsServer,
}

impl Stand {
    async fn start() -> Self {
        let (recording, server) = (Recording::only_in_logs(), ApiServer::start().await);
        server.load(recording.objects()).await;
        let (behaviour, requests) =
            (Arc::new(Mutex::new(Behaviour::Serves)), Arc::<Mutex<Vec<String>>>::default());
        let (log, current, asked) = (log_with_secrets(&recording), behaviour.clone(), requests.clone());
        let kubelet = start_kubelet(&server, &recording, move |path| {
            asked.lock().unwrap().push(path.into());
            let log = match path {
                _ if !path.contains(LEADER) => "",
                _ if path.contains("previous=true") => {
                    "E0102 15:00:00.000000       1 main.go:1] \"Unable to start manager\" err=\"no such CRD\""
                }
                _ => &log,
            };
            match *current.lock().unwrap() {
                Behaviour::Serves => Some(("200 OK".into(), as_of_now(log).into())),
                Behaviour::Refuses => Some(("500 Internal Server Error".into(), Vec::new())),
                Behaviour::Hangs => None,
            }
        })
        .await;
        Self { server, behaviour, requests, _kubelet: kubelet }
    }

    async fn run(&self, line: &str) -> Output {
        run_with(self.server.kubeconfig(), line).await
    }

    fn take_requests(&self) -> Vec<String> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }
}

async fn run_with(kubeconfig: &str, line: &str) -> Output {
    let output = Cli::new(line.split(' ').chain(["-n", NAMESPACE])).kubeconfig(kubeconfig).run().await;
    assert_no_leak(&format!("{output:?}"));
    output
}

/// The steps share a server, since starting one takes longer than they do.
#[tokio::test]
async fn logs_come_through_a_real_api_server() {
    let stand = Stand::start().await;
    commands_read_them_by_themselves(&stand).await;
    a_service_reads_them_only_when_told_to(&stand).await;
    a_caller_who_may_not_read_them_is_told(&stand).await;
    a_bad_kubelet_spoils_nothing(&stand).await;
    a_controller_that_is_down_shows_why(&stand).await;
}

async fn commands_read_them_by_themselves(stand: &Stand) {
    let answer = stand.run("why prod -o json").await.json();
    assert!(names_the_policy(&answer), "{answer}");
    assert!(answer["deleting"]["blockers"][0]["evidence"][0].to_string().contains(LEADER));
    let requests = stand.take_requests();
    assert_eq!(requests.len(), 2, "one read of each replica serves both Machines: {requests:?}");
    assert!(requests.iter().all(|path| path.contains("/manager?") && path.contains("limitBytes=")));

    for line in ["why prod --no-logs", "snapshot"] {
        assert!(!stand.run(line).await.success().contains(POLICY_MESSAGE), "{line}");
    }
    assert_eq!(stand.take_requests(), [""; 0]);

    assert!(stand.run("snapshot --with-logs").await.success().contains(POLICY_MESSAGE));
    let mut wait = Cli::new(["wait", "prod", "-n", NAMESPACE]).kubeconfig(stand.server.kubeconfig()).spawn();
    eventually("the wait to show the logged error", async || {
        wait.assert_running();
        if wait.stderr().contains("[masked]") { Ok(()) } else { Err(wait.stderr()) }
    })
    .await;
    assert_no_leak(&wait.stderr());
}

async fn a_service_reads_them_only_when_told_to(stand: &Stand) {
    let path = format!("/api/v1/namespaces/{NAMESPACE}/clusters/prod");
    stand.take_requests();
    let plain = Service::watching(&stand.server, &[]).await;
    assert!(!names_the_policy(&plain.get(&path).await.success()));
    let reading = Service::watching(&stand.server, &["--read-logs"]).await;
    let answer = eventually("the policy's message", async || {
        let answer: Value = reading.get(&path).await.success();
        if names_the_policy(&answer) { Ok(answer) } else { Err(answer) }
    })
    .await;
    assert_eq!(stand.take_requests().len(), 2);
    assert_no_leak(&format!("{answer}{}", reading.logs()));
    let snapshot = stand.run(&format!("snapshot --url {}", reading.url())).await;
    assert!(!snapshot.success().contains(POLICY_MESSAGE));
}

async fn a_caller_who_may_not_read_them_is_told(stand: &Stand) {
    let account = stand.server.service_account(NAMESPACE, "reader").await;
    let groups =
        ["", "infrastructure.", "controlplane.", "bootstrap."].map(|part| format!("{part}cluster.x-k8s.io"));
    let groups: Vec<_> = groups.iter().map(String::as_str).chain(["apps", "apiextensions.k8s.io"]).collect();
    stand.server.grant(&account, None, &[rule(&groups, &["*"], &["get", "list", "watch"])]).await;
    let why = run_with(&account.kubeconfig, "why prod").await;
    let told =
        why.success().lines().filter(|line| line.contains("forbidden by RBAC") && line.contains("pods/log"));
    assert_eq!(told.count(), 1, "{why:?}");
    assert!(
        why.stdout.contains("logs deployment.apps/capi-controller-manager")
            && !why.stdout.contains("INCOMPLETE")
    );

    let rules = [rule(&[""], &["pods"], &["list"]), rule(&[""], &["pods/log"], &["get"])];
    stand.server.grant(&account, Some(CONTROLLERS), &rules).await;
    assert!(names_the_policy(&run_with(&account.kubeconfig, "why prod -o json").await.json()));
}

async fn a_bad_kubelet_spoils_nothing(stand: &Stand) {
    let without = blockers(&stand.run("why prod -o json --no-logs").await.json());
    for (behaviour, words) in
        [(Behaviour::Refuses, "answers 500"), (Behaviour::Hangs, "no answer within 5 seconds")]
    {
        *stand.behaviour.lock().unwrap() = behaviour;
        let answer = stand.run("why prod -o json").await.json();
        assert_eq!(blockers(&answer), without);
        assert!(answer.to_string().contains(words), "{answer}");
    }
    *stand.behaviour.lock().unwrap() = Behaviour::Serves;
}

async fn a_controller_that_is_down_shows_why(stand: &Stand) {
    let container = json!({
        "name": "manager", "image": "image", "imageID": "", "ready": false, "restartCount": 7,
        "state": {"waiting": {"reason": "CrashLoopBackOff"}},
        "lastState": {"terminated": {"exitCode": 1, "reason": "Error"}},
    });
    let pod = format!("/api/v1/namespaces/{CONTROLLERS}/pods/{LEADER}/status");
    stand.server.patch(&pod, &json!({"status": {"containerStatuses": [container]}})).await;
    let deployment =
        format!("/apis/apps/v1/namespaces/{CONTROLLERS}/deployments/capi-controller-manager/status");
    let down = json!({"type": "Available", "status": "False", "lastTransitionTime": "2027-01-02T15:00:00Z"});
    stand
        .server
        .patch(
            &deployment,
            &json!({"status": {"availableReplicas": 0, "readyReplicas": 0, "conditions": [down]}}),
        )
        .await;
    let why = stand.run("why prod").await;
    for words in [
        "CONTROLLER_UNAVAILABLE",
        "CrashLoopBackOff, after exit code 1",
        "Unable to start manager: no such CRD",
    ] {
        assert!(why.success().contains(words), "{words} is not in {}", why.stdout);
    }
}
