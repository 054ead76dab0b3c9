//! API servers that tests share, started on first use.

use tokio::sync::OnceCell;

use super::{ApiServer, Recording, text};

/// The fewest servers that hold all recordings at once. Two recordings can share a server unless they disagree on a
/// stored version or on the health of a provider; more providers than were recorded change no diagnosis.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Flavour {
    /// Cluster API stored as v1beta2, with every provider up.
    Current,
    /// Cluster API stored as v1beta1.
    Legacy,
    /// A provider's Deployment is unavailable.
    ControllerDown,
}

impl Flavour {
    pub const ALL: [Self; 3] = [Self::Current, Self::Legacy, Self::ControllerDown];

    pub fn recordings(self) -> Vec<&'static Recording> {
        Recording::all().iter().filter(|recording| recording.flavour() == self).collect()
    }

    /// The shared server, with the snapshot of each of [`Self::recordings`] in its own namespace.
    ///
    /// Only read those. To change objects, load a [`Recording::moved_to`] copy and expect other tests' namespaces
    /// beside it; to change CRDs or providers, start a server of your own.
    pub async fn server(self) -> &'static ApiServer {
        static SERVERS: [OnceCell<ApiServer>; 3] = [const { OnceCell::const_new() }; 3];
        SERVERS[self as usize].get_or_init(|| self.start()).await
    }

    async fn start(self) -> ApiServer {
        let server = ApiServer::start().await;
        server.load_recordings(self).await;
        server
    }
}

impl ApiServer {
    pub async fn load_recordings(&self, flavour: Flavour) {
        let mut objects: Vec<_> = flavour.recordings().into_iter().flat_map(Recording::objects).collect();
        // Each CRD and Deployment once.
        let mut seen = std::collections::HashSet::new();
        objects.retain(|object| {
            seen.insert(["/kind", "/metadata/namespace", "/metadata/name"].map(|f| text(object, f)))
        });
        self.load(objects).await;
    }
}

impl Recording {
    /// Goes by name, so that finding one server's recordings does not parse them all.
    pub fn flavour(&self) -> Flavour {
        match self.name.as_str() {
            "controller-down" => Flavour::ControllerDown,
            name if name.starts_with("v1.8-") || name.starts_with("v1.10-") => Flavour::Legacy,
            _ => Flavour::Current,
        }
    }

    /// The shared server that this recording is on: see [`Flavour::server`].
    pub async fn shared_server(&self) -> &'static ApiServer {
        self.flavour().server().await
    }
}
