//! Throwaway certificates.

use rcgen::{BasicConstraints, CertificateParams, DnType, IsCa, Issuer, KeyPair};
use rustls::pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject};

/// A server certificate for 127.0.0.1 and localhost, with the authority that signed it. All in PEM.
pub struct Certificate {
    pub authority: String,
    pub certificate: String,
    pub key: String,
}

impl Certificate {
    pub fn generate() -> Self {
        let mut authority = CertificateParams::default();
        authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        authority.distinguished_name.push(DnType::CommonName, "capi-status test authority");
        let issuer_key = KeyPair::generate().expect("generate a key");
        let authority_pem = authority.self_signed(&issuer_key).expect("sign the authority").pem();

        let key = KeyPair::generate().expect("generate a key");
        let certificate = CertificateParams::new(["127.0.0.1".to_owned(), "localhost".to_owned()])
            .and_then(|server| server.signed_by(&key, &Issuer::new(authority, issuer_key)))
            .expect("sign the server certificate");
        Self { authority: authority_pem, certificate: certificate.pem(), key: key.serialize_pem() }
    }

    /// For a server with this certificate.
    pub fn acceptor(&self) -> tokio_rustls::TlsAcceptor {
        let chain = vec![CertificateDer::from_pem_slice(self.certificate.as_bytes()).unwrap()];
        let key = PrivateKeyDer::from_pem_slice(self.key.as_bytes()).unwrap();
        #[expect(deprecated, reason = "the service's own provider")]
        let config =
            rustls::ServerConfig::builder_with_provider(rustls::crypto::ring::default_provider().into())
                .with_safe_default_protocol_versions()
                .and_then(|it| it.with_no_client_auth().with_single_cert(chain, key));
        tokio_rustls::TlsAcceptor::from(std::sync::Arc::new(config.unwrap()))
    }
}
