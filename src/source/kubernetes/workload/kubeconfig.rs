//! Takes an https server, an inline CA and inline credentials from a kubeconfig, and refuses the rest.
//! Whoever can write the Secret must not get to run a program here, or have our files sent to them.

use base64::{Engine, prelude::BASE64_STANDARD};
use reqwest::{
    Certificate, Client, Identity, Url,
    header::{AUTHORIZATION, HeaderMap, HeaderValue},
    redirect,
};
use serde_json::Value;

use crate::source::kubernetes::lookups::DEADLINE;

const REFUSED_OF_CLUSTER: [&str; 4] =
    ["certificate-authority", "insecure-skip-tls-verify", "proxy-url", "tls-server-name"];
const REFUSED_OF_USER: [&str; 11] = [
    "exec",
    "auth-provider",
    "tokenFile",
    "client-certificate",
    "client-key",
    "username",
    "password",
    "as",
    "as-uid",
    "as-groups",
    "as-user-extra",
];

/// The server, and a client for it. The libraries' errors are dropped, since they quote their input.
pub fn open(kubeconfig: &[u8]) -> Result<(Url, Client), String> {
    let file: Value = serde_saphyr::from_slice(kubeconfig).map_err(|_| "it is not YAML")?;
    let entry = |kind: &str, name: &Value| {
        let entries = file.get(format!("{kind}s")).and_then(Value::as_array).into_iter().flatten();
        let mut named = entries.filter(|entry| entry["name"] == *name);
        named.next().map(|entry| &entry[kind]).ok_or(format!("it has no current {kind}"))
    };
    let context = entry("context", &file["current-context"])?;
    let (cluster, user) = (entry("cluster", &context["cluster"])?, entry("user", &context["user"])?);

    let is_set = |value: &Value| !value.is_null() && *value != false && *value != "";
    let of_cluster = REFUSED_OF_CLUSTER.iter().find(|key| is_set(&cluster[key]));
    if let Some(key) = of_cluster.or(REFUSED_OF_USER.iter().find(|key| is_set(&user[key]))) {
        return Err(format!(
            "it sets {key}, and we take only an https server, an inline CA and an inline certificate or token"
        ));
    }

    let is_plain = |url: &Url| {
        url.scheme() == "https"
            && url.username().is_empty()
            && url.password().is_none()
            && url.query().or(url.fragment()).is_none()
    };
    let server = cluster["server"].as_str().and_then(|text| Url::parse(text).ok()).filter(is_plain);
    let server = server.ok_or("its server is not a plain https address")?;
    let authorities = decoded(&cluster["certificate-authority-data"])
        .and_then(|pem| Certificate::from_pem_bundle(&pem).ok())
        .filter(|authorities| !authorities.is_empty())
        .ok_or("it has no valid certificate-authority-data")?;
    let mut builder = Client::builder()
        .tls_certs_only(authorities)
        .no_proxy()
        .redirect(redirect::Policy::none())
        .connect_timeout(DEADLINE)
        .user_agent(concat!("capi-status/", env!("CARGO_PKG_VERSION")));

    let pair = decoded(&user["client-certificate-data"]).zip(decoded(&user["client-key-data"]));
    let token = user["token"].as_str().filter(|token| !token.is_empty());
    if pair.is_none() && token.is_none() {
        return Err("it has no inline certificate or token".into());
    }
    if let Some((certificate, key)) = pair {
        let identity = Identity::from_pem(&[certificate, key].join(&b'\n'));
        builder = builder.identity(identity.map_err(|_| "its client certificate or key is not valid")?);
    }
    if let Some(token) = token {
        let mut bearer = HeaderValue::try_from(format!("Bearer {}", token.trim()))
            .map_err(|_| "its token is not valid")?;
        bearer.set_sensitive(true);
        builder = builder.default_headers(HeaderMap::from_iter([(AUTHORIZATION, bearer)]));
    }
    Ok((server, builder.build().map_err(|_| "its certificates or key are not valid")?))
}

fn decoded(value: &Value) -> Option<Vec<u8>> {
    BASE64_STANDARD.decode(value.as_str()?.replace(['\n', '\r'], "")).ok().filter(|bytes| !bytes.is_empty())
}
