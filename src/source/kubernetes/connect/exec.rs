//! Runs a kubeconfig's exec plugin, as kubectl does.

use std::{
    io::{IsTerminal, stdin},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;
use kube::config::{ExecConfig, ExecInteractiveMode};
use serde::Deserialize;
use serde_json::json;

use super::{
    credentials::{Credential, bearer},
    tls::Identity,
};

#[derive(Deserialize)]
struct Output {
    status: Status,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Status {
    token: Option<String>,
    client_certificate_data: Option<String>,
    client_key_data: Option<String>,
    expiration_timestamp: Option<Timestamp>,
}

/// Blocks for as long as a login takes. Errors name only the program, since its arguments and output can hold secrets.
pub fn run(plugin: &ExecConfig) -> Result<Credential> {
    let program = plugin.command.as_deref().context("its exec plugin has no command")?;
    let is_interactive = plugin.interactive_mode != Some(ExecInteractiveMode::Never) && stdin().is_terminal();
    let needs_terminal = plugin.interactive_mode == Some(ExecInteractiveMode::Always);
    ensure!(
        is_interactive || !needs_terminal,
        "the exec plugin {program} needs a terminal on standard input"
    );

    let mut input = json!({"apiVersion": plugin.api_version, "kind": "ExecCredential", "spec": {"interactive": is_interactive}});
    if let Some(cluster) = &plugin.cluster {
        input["spec"]["cluster"] = json!(cluster);
    }
    let variables = plugin.env.iter().flatten().filter_map(|it| Some((it.get("name")?, it.get("value")?)));
    let output = Command::new(program)
        .args(plugin.args.iter().flatten())
        .envs(variables)
        .env("KUBERNETES_EXEC_INFO", input.to_string())
        .stdin(if is_interactive { Stdio::inherit() } else { Stdio::null() })
        .stderr(Stdio::inherit())
        .output();
    let output = match output {
        Ok(output) => output,
        Err(error) => {
            let hint = plugin.install_hint.as_deref().unwrap_or("install it, or check PATH");
            bail!("cannot run the exec plugin {program}: {error}; {}", hint.trim())
        }
    };
    ensure!(output.status.success(), "the exec plugin {program} failed with {}; log in again", output.status);
    parse(&output.stdout)
        .with_context(|| format!("the exec plugin {program} printed no usable ExecCredential"))
}

/// kubectl takes YAML as well as JSON.
fn parse(output: &[u8]) -> Option<Credential> {
    let Output { status } = serde_saphyr::from_slice(output).ok()?;
    let [token, certificate, key] = [status.token, status.client_certificate_data, status.client_key_data]
        .map(|field| field.filter(|text| !text.is_empty()));
    let identity = certificate
        .zip(key)
        .map(|(certificate, key)| Identity { certificate: certificate.into(), key: key.into() });
    let authorization = token.and_then(|token| bearer(&token).ok());
    (authorization.is_some() || identity.is_some()).then(|| Credential {
        authorization,
        identity,
        expires: status.expiration_timestamp,
        ..Credential::default()
    })
}
