//! Serves TLS from PEM files, and picks up renewed ones without a restart.

use std::{path::PathBuf, sync::Arc, time::Duration};

use anyhow::{Context, Result};
use arc_swap::ArcSwap;
use rustls::{
    ServerConfig,
    crypto::CryptoProvider,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
};
use tokio_rustls::TlsAcceptor;

const RELOAD_INTERVAL: Duration = Duration::from_secs(5);

pub struct Tls {
    certificate: PathBuf,
    key: PathBuf,
    config: ArcSwap<ServerConfig>,
}

type Pem = (Vec<u8>, Vec<u8>);

impl Tls {
    pub fn load(certificate: PathBuf, key: PathBuf) -> Result<Self> {
        let config = ArcSwap::from_pointee(configure(&read(&certificate, &key)?)?);
        Ok(Self { certificate, key, config })
    }

    pub(super) fn acceptor(&self) -> TlsAcceptor {
        self.config.load_full().into()
    }

    /// A pair that does not match, as while only one file has been replaced, leaves the old one in use.
    pub(super) async fn keep_reloading(&self) {
        let mut seen = None;
        loop {
            tokio::time::sleep(RELOAD_INTERVAL).await;
            let Some(pem) = read(&self.certificate, &self.key).ok().filter(|pem| seen.as_ref() != Some(pem))
            else {
                continue;
            };
            match configure(&pem) {
                Ok(config) => self.config.store(Arc::new(config)),
                Err(error) => tracing::warn!("keeping the previous certificate: {error:#}"),
            }
            seen = Some(pem);
        }
    }
}

fn read(certificate: &PathBuf, key: &PathBuf) -> Result<Pem> {
    let read =
        |path: &PathBuf| std::fs::read(path).with_context(|| format!("cannot read {}", path.display()));
    Ok((read(certificate)?, read(key)?))
}

fn configure((certificate, key): &Pem) -> Result<ServerConfig> {
    let chain = CertificateDer::pem_slice_iter(certificate)
        .collect::<Result<_, _>>()
        .context("--tls-cert is not a PEM certificate")?;
    let key = PrivateKeyDer::from_pem_slice(key).ok().context("--tls-key is not a PEM private key")?;
    let provider = CryptoProvider::get_default().context("no TLS provider is installed")?.clone();
    let builder = ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
    builder
        .with_no_client_auth()
        .with_single_cert(chain, key)
        .context("--tls-cert and --tls-key do not make a pair")
}
