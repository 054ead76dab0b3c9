//! Runs the examples and recipes of the manual, as they are written there.

use std::{path::Path, process::Command};

use capi_status::domain::answer::Cause;
use serde_json::Value;

use super::{Mode, assert_fails, assert_mentions, kubeconfig_in, load, members, until_it_says};
use crate::support::{Process, run, tool};

const CLI: &str = include_str!("../../../docs/cli.md");
pub const PIPELINES: &str = include_str!("../../../docs/pipelines.md");

pub fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    let fenced = page.split("```").skip(1).step_by(2);
    let blocks: Vec<_> =
        fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect();
    assert!(!blocks.is_empty(), "the page has no {language} block");
    blocks
}

/// A shell with capi-status and kubectl, whose home is the folder that it runs in.
pub fn shell(script: &str, folder: &Path, kubeconfig: &str) -> Command {
    let tools = [Path::new(env!("CARGO_BIN_EXE_capi-status")).into(), tool("kubectl")];
    let system = std::env::var_os("PATH").unwrap();
    let path = tools.iter().map(|tool| tool.parent().unwrap().into()).chain(std::env::split_paths(&system));
    let mut command = Command::new("bash");
    command.args(["-e", "-c", script]).current_dir(folder).env_clear().env("HOME", folder);
    command.env("PATH", std::env::join_paths(path).unwrap()).env("KUBECONFIG", kubeconfig);
    command
}

#[tokio::test]
async fn the_commands_in_the_manual_succeed() {
    let (server, _) = load("control-plane-infra-finalizer", "cli-manual").await;
    let [_, service] = Mode::both().await;
    service.sees("cli-manual").await;
    server.service_account("cli-manual", "pipeline").await;
    for block in blocks(CLI, "sh") {
        let script =
            block.replace("team-a", "cli-manual").replace("https://capi-status.example.com", service.url());
        let folder = tempfile::tempdir().unwrap();
        Process::spawn(&mut shell(&script, folder.path(), &kubeconfig_in(server, "cli-manual")))
            .finish()
            .await
            .success();
    }
}

#[tokio::test]
async fn the_output_in_the_manual_is_what_is_printed() {
    for block in blocks(CLI, "console") {
        let (command, shown) = block.split_once('\n').unwrap();
        let output =
            run(&command.strip_prefix("$ capi-status ").unwrap().split(' ').collect::<Vec<_>>()).await;
        let mut printed = output.success().lines();
        for line in shown.lines().map(|line| line.trim_end_matches("...")) {
            assert!(
                printed.any(|printed| printed.starts_with(line)),
                "{line:?} is not in:\n{}",
                output.stdout
            );
        }
    }
}

#[tokio::test]
async fn the_manual_has_every_flag() {
    for command in ["why", "wait", "providers", "snapshot"] {
        let help = run(&[command, "--help"]).await;
        let words =
            help.success().split(|character: char| !character.is_ascii_lowercase() && character != '-');
        assert_mentions(
            CLI,
            &words.filter(|word| word.starts_with("--") && *word != "--help").collect::<Vec<_>>(),
        );
    }
}

/// Runs a recipe on a deletion that ends, and on one that is stuck.
async fn try_recipe(name: &str, script: &str, variables: impl Fn(&str) -> Vec<(String, String)>) {
    let start = |namespace: &str, kubeconfig: &str| {
        let folder = tempfile::tempdir().unwrap();
        let mut command = shell(script, folder.path(), kubeconfig);
        command.args(["teardown.sh", "prod", namespace]).envs(variables(namespace));
        command.env("RUNNER_TEMP", folder.path());
        (Process::spawn(&mut command), folder)
    };
    let (ending, stuck) = (format!("cli-{name}-ends"), format!("cli-{name}-stuck"));
    let (server, copy) = load("cluster-finalizer", &ending).await;
    let mut cluster = copy.object("Cluster", "prod").clone();
    // The recorded deletion is long overdue, and this one must not be.

    cluster["metadata"].as_object_mut().unwrap().remove("deletionTimestamp");
    server.load([&cluster]).await;
    let (mut job, _folder) = start(&ending, server.kubeconfig());
    until_it_says(&mut job, "held by finalizer").await;
    server.remove(members(&copy)).await;
    assert_mentions(job.finish().await.success(), &["Done: Cluster prod is gone"]);

    load("paused-machine", &stuck).await;
    let (mut job, folder) = start(&stuck, server.kubeconfig());
    let output = job.finish().await;
    assert_eq!(output.code, Some(4), "{output:?}");
    assert_mentions(&output.stdout, &["PAUSED", "Remedies"]);
    let snapshot = folder.path().join("snapshot.json").display().to_string();
    assert_mentions(run(&["why", "prod", "-f", &snapshot]).await.success(), &["PAUSED"]);
}

fn pipeline(key: &str) -> Value {
    let files =
        blocks(PIPELINES, "yaml").into_iter().map(|block| serde_saphyr::from_str::<Value>(block).unwrap());
    files.into_iter().find(|file| !file[key].is_null()).unwrap()
}

/// As a runner does it: the second part runs if the first has failed, and the job keeps the first's code.
fn with_aftermath(steps: &[&str], aftermath: &[&str]) -> String {
    format!(
        "aftermath() {{\n{}\n}}\ntrap '[ $? = 0 ] || aftermath' EXIT\n{}",
        aftermath.join("\n"),
        steps.join("\n")
    )
}

/// A job's variables, with the runner's expressions filled in.
fn variables(declared: &Value, values: &[(&str, &str)]) -> Vec<(String, String)> {
    let fill = |value: &Value| {
        values.iter().fold(value.as_str().unwrap().to_owned(), |text, (from, to)| text.replace(from, to))
    };
    declared.as_object().unwrap().iter().map(|(name, value)| (name.clone(), fill(value))).collect()
}

#[tokio::test]
async fn the_shell_recipe_works() {
    try_recipe("shell", blocks(PIPELINES, "sh")[0], |_| Vec::new()).await;
}

#[tokio::test]
async fn the_github_actions_recipe_works() {
    let job = &pipeline("jobs")["jobs"]["teardown"];
    let steps = |condition: Value| {
        let chosen = job["steps"].as_array().unwrap().iter().filter(|step| step["if"] == condition);
        chosen.filter_map(|step| step["run"].as_str()).collect::<Vec<_>>()
    };
    let [direct, _] = Mode::both().await;
    let kubeconfig = std::fs::read_to_string(direct.kubeconfig).unwrap();
    try_recipe("github", &with_aftermath(&steps(Value::Null), &steps("failure()".into())), |namespace| {
        let values = [
            ("${{ inputs.cluster }}", "prod"),
            ("team-a", namespace),
            ("${{ secrets.KUBECONFIG }}", &kubeconfig),
        ];
        variables(&job["env"], &values)
    })
    .await;
}

#[tokio::test]
async fn the_gitlab_ci_recipe_works() {
    let job = &pipeline("teardown")["teardown"];
    let lines = |key: &str| {
        job[key].as_array().unwrap().iter().map(|line| line.as_str().unwrap()).collect::<Vec<_>>()
    };
    try_recipe("gitlab", &with_aftermath(&lines("script"), &lines("after_script")), |namespace| {
        variables(&job["variables"], &[("review-$CI_MERGE_REQUEST_IID", "prod"), ("team-a", namespace)])
    })
    .await;
}

#[tokio::test]
async fn the_role_in_the_manual_is_enough_for_the_recipe() {
    let (server, _) = load("control-plane-infra-finalizer", "cli-role").await;
    let account = server.service_account("cli-role", "pipeline").await;
    server.grant(&account, Some("cli-role"), pipeline("rules")["rules"].as_array().unwrap()).await;
    let folder = tempfile::tempdir().unwrap();
    let mut command = shell(blocks(PIPELINES, "sh")[0], folder.path(), &account.kubeconfig);
    let output = Process::spawn(command.args(["teardown.sh", "prod", "cli-role"])).finish().await;
    assert_eq!(output.code, Some(4), "{output:?}");
    assert_mentions(&output.stdout, &["FOREIGN_FINALIZER"]);
}

#[tokio::test]
async fn the_binary_explains_every_cause_and_points_to_no_file() {
    for cause in <Cause as async_graphql::resolver_utils::EnumType>::items() {
        let output = run(&["manual", cause.name]).await;
        assert!(output.success().starts_with(cause.name) && output.stdout.lines().count() > 3, "{output:?}");
    }
    let whole = run(&["manual"]).await;
    assert!(!whole.success().contains(".md"), "{whole:?}");
    for rest in whole.stdout.split("`capi-status manual ").skip(1) {
        run(&["manual", rest.split('`').next().unwrap()]).await.success();
    }
    assert_fails(&run(&["manual", "nonsense"]).await, 2, &["no section", "foreign_finalizer"]);
}
