//! Finds and merges the kubeconfig's files, and picks the context's server and user, by kubectl's rules.

use std::{
    env,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};
use hyper_util::client::proxy::matcher::Intercept;
use kube::{
    Config,
    config::{AuthInfo, Cluster, Kubeconfig, KubeconfigError},
};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};

use super::{proxy, tls};

/// Where to connect, and as whom.
pub struct Profile {
    pub(super) server: Server,
    pub user: User,
}

pub(super) struct Server {
    /// It has no credentials, so that kube runs no plugin when it is used.
    pub config: Config,
    pub proxy: Option<Intercept>,
}

#[derive(Default)]
pub struct User {
    pub(super) name: String,
    pub(super) entry: AuthInfo,
    /// The file that has the entry.
    pub(super) file: PathBuf,
}

/// The files that exist, in order of precedence.
type Files = Vec<(PathBuf, Kubeconfig)>;

/// The given file, else those of `$KUBECONFIG`, else `~/.kube/config`, as one. Without any, it is empty.
pub fn read_kubeconfig(given: Option<&Path>) -> Result<Kubeconfig> {
    Ok(merge(&read_files(given)?))
}

fn paths(given: Option<&Path>) -> Vec<PathBuf> {
    let listed = env::var_os("KUBECONFIG").filter(|list| !list.is_empty());
    match (given, listed) {
        (Some(path), _) => vec![path.into()],
        (None, Some(list)) => env::split_paths(&list).collect(),
        (None, None) => env::home_dir().map(|home| home.join(".kube/config")).into_iter().collect(),
    }
}

fn read_files(given: Option<&Path>) -> Result<Files> {
    let read = |path: PathBuf| match Kubeconfig::read_from(&path) {
        Ok(file) => Ok((path, file)),
        Err(KubeconfigError::ReadConfig(error, _)) => {
            Err(no_kubeconfig(&format!("cannot read {}: {error}", path.display())))
        }
        // The parser's own error quotes the file, which holds credentials.
        Err(_) => bail!("the kubeconfig {} is not valid; check it with: kubectl config view", path.display()),
    };
    paths(given).into_iter().filter(|path| given.is_some() || path.exists()).map(read).collect()
}

fn no_kubeconfig(why: &str) -> anyhow::Error {
    anyhow!(
        "no kubeconfig: {why}; set KUBECONFIG or pass --kubeconfig, or use --from-file, or try: capi-status serve --demo"
    )
}

/// The first file that has a name or a current context wins.
fn merge(files: &Files) -> Kubeconfig {
    files.iter().fold(Kubeconfig::default(), |merged, (_, file)| {
        let file = Kubeconfig { kind: None, api_version: None, ..without_empty_fields(file) };
        merged.merge(file).expect("only kinds and versions can conflict")
    })
}

/// To kubectl, an empty string is the same as no field.
fn without_empty_fields<T: Serialize + DeserializeOwned + Clone>(entry: &T) -> T {
    let strip = || {
        let mut fields: Map<_, _> = serde_json::from_value(serde_json::to_value(entry)?)?;
        fields.retain(|_, value| *value != "");
        serde_json::from_value(Value::Object(fields))
    };
    strip().unwrap_or_else(|_| entry.clone())
}

/// The bytes of a setting that is given either inline, in base64, or as a file.
pub(super) fn inline_or_file(
    name: &str,
    inline: Option<&str>,
    path: Option<&str>,
) -> Result<Option<Vec<u8>>> {
    match (inline, path) {
        (Some(text), _) => {
            let bytes = BASE64_STANDARD.decode(text.replace(['\n', '\r'], "")).ok();
            bytes.with_context(|| format!("{name}-data is not base64")).map(Some)
        }
        (None, Some(path)) => {
            std::fs::read(path).with_context(|| format!("cannot read the {name} {path}")).map(Some)
        }
        (None, None) => Ok(None),
    }
}

impl Profile {
    pub fn find(given: Option<&Path>, context: Option<&str>) -> Result<Self> {
        let files = read_files(given)?;
        // A mistyped choice must not lead to the cluster that we happen to run in.
        let has_chosen = given.is_some() || context.is_some() || env::var_os("KUBECONFIG").is_some();
        let is_empty = files.iter().all(|(_, file)| file.contexts.is_empty());
        if is_empty && !has_chosen && env::var_os("KUBERNETES_SERVICE_HOST").is_some() {
            let mut config =
                Config::incluster().context("cannot use the Pod's service account; mount its token")?;
            let user = User { entry: std::mem::take(&mut config.auth_info), ..User::default() };
            return Ok(Self { server: Server { config, proxy: None }, user });
        }
        if files.is_empty() {
            let paths: Vec<_> = paths(given).iter().map(|path| path.display().to_string()).collect();
            return Err(no_kubeconfig(&format!("there is no file {}", paths.join(" or "))));
        }
        Self::of_context(&files, context).context("cannot use the kubeconfig")
    }

    fn of_context(files: &Files, name: Option<&str>) -> Result<Self> {
        let merged = merge(files);
        let name = name
            .or(merged.current_context.as_deref())
            .context("it has no current context; pass --context")?;
        let context = merged.contexts.iter().find(|it| it.name == name).and_then(|it| it.context.as_ref());
        let context = context.with_context(|| format!("it has no context {name}; check --context"))?;
        let cluster =
            merged.clusters.iter().find(|it| it.name == context.cluster).and_then(|it| it.cluster.as_ref());
        let cluster = cluster.with_context(|| format!("context {name} has no cluster; check --context"))?;
        let cluster = without_empty_fields(cluster);

        // kubectl takes a missing user as one without credentials.
        let user = files.iter().find_map(|(path, file)| {
            let named = file.auth_infos.iter().find(|it| Some(&it.name) == context.user.as_ref())?;
            let entry = named.auth_info.as_ref().map(without_empty_fields).unwrap_or_default();
            Some(User { name: named.name.clone(), entry, file: path.clone() })
        });
        let mut user = user.unwrap_or_default();
        if let Some(exec) = user.entry.exec.as_mut().filter(|exec| exec.provide_cluster_info) {
            exec.cluster = Some((&cluster).try_into()?);
        }

        let mut server = Server::of(&cluster, &user.entry)?;
        if let Some(namespace) = context.namespace.clone().filter(|namespace| !namespace.is_empty()) {
            server.config.default_namespace = namespace;
        }
        Ok(Self { server, user })
    }
}

impl Server {
    /// kube's own loader would fail on settings of `NO_PROXY` that kubectl takes.
    fn of(cluster: &Cluster, user: &AuthInfo) -> Result<Self> {
        let address = cluster.server.as_deref().context("its cluster has no server")?;
        let scheme = if address.contains("://") { "" } else { "http://" };
        let url = format!("{scheme}{address}").parse().context("its server is not a URL")?;
        let proxy = proxy::choose(&url, cluster.proxy_url.as_deref(), |name| env::var(name).ok())?;

        let mut config = Config::new(url);
        let (inline, path) = (&cluster.certificate_authority_data, &cluster.certificate_authority);
        if let Some(pem) = inline_or_file("certificate-authority", inline.as_deref(), path.as_deref())? {
            let authorities = tls::certificates(&pem);
            ensure!(!authorities.is_empty(), "its certificate-authority has no PEM certificate");
            config.root_cert = Some(authorities.iter().map(|certificate| certificate.to_vec()).collect());
        }
        config.accept_invalid_certs = cluster.insecure_skip_tls_verify == Some(true);
        config.disable_compression = cluster.disable_compression == Some(true);
        config.tls_server_name = cluster.tls_server_name.clone();
        config.auth_info = AuthInfo {
            impersonate: user.impersonate.clone(),
            impersonate_uid: user.impersonate_uid.clone(),
            impersonate_groups: user.impersonate_groups.clone(),
            impersonate_user_extra: user.impersonate_user_extra.clone(),
            ..AuthInfo::default()
        };
        Ok(Self { config, proxy })
    }
}
