//! The client's side of TLS, and plain words for the certificates that it cannot take.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use kube::{Config, client::ConfigExt};
use rustls::{
    ClientConfig, InconsistentKeys,
    crypto::ring::sign::any_supported_type,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    sign::{CertifiedKey, SingleCertAndKey},
};

const KEYS: &str = "RSA of 2048 bits or more, ECDSA P-256 or P-384, and Ed25519, but not P-521";

/// A client certificate and its key, in PEM.
#[derive(Clone, PartialEq)]
pub struct Identity {
    pub certificate: Vec<u8>,
    pub key: Vec<u8>,
}

pub fn certificates(pem: &[u8]) -> Vec<CertificateDer<'static>> {
    CertificateDer::pem_slice_iter(pem).flatten().collect()
}

pub fn client_config(config: &Config, identity: Option<&Identity>) -> Result<ClientConfig> {
    let mut tls = config.rustls_client_config().context("cannot use the certificate authority")?;
    if let Some(identity) = identity {
        tls.client_auth_cert_resolver = Arc::new(SingleCertAndKey::from(identity.parse()?));
    }
    Ok(tls)
}

impl Identity {
    fn parse(&self) -> Result<CertifiedKey> {
        let chain = certificates(&self.certificate);
        ensure!(!chain.is_empty(), "the client certificate is not in PEM");
        let key =
            PrivateKeyDer::from_pem_slice(&self.key).ok().context("the client key is not unencrypted PEM")?;
        let key = any_supported_type(&key).ok().with_context(|| {
            format!("TLS cannot take the client certificate's key: it takes {KEYS}; get another certificate, or use a token")
        })?;
        let pair = CertifiedKey::new(chain, key);
        // This check cannot read an X.509 v1 certificate. That is no reason to refuse one: the server judges it.
        let is_mismatched = pair.keys_match() == Err(InconsistentKeys::KeyMismatch.into());
        ensure!(!is_mismatched, "the client key does not belong to the client certificate");
        Ok(pair)
    }
}

/// Explains a failed handshake that kubectl might have completed. rustls gives most of these only by name.
pub fn explain_handshake(error: &str) -> Option<String> {
    let has = |name: &str| error.contains(name);
    let why = if has("UnsupportedCertVersion") {
        "it is X.509 v1, and must be v3".into()
    } else if has("CaUsedAsEndEntity") {
        "it is marked as a certificate authority".into()
    } else if has("UnsupportedSignatureAlgorithm") {
        format!("its authority's key or signature is not supported. TLS takes {KEYS}")
    } else if has("HandshakeFailure") {
        format!("the handshake fails, as it does for a key that is not supported. TLS takes {KEYS}")
    } else {
        return None;
    };
    Some(format!("{why}; reissue it, or connect through: kubectl proxy"))
}
