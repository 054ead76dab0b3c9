//! A fleet in this process, behind the router that `serve` uses.

use std::{sync::Arc, time::Duration};

use anyhow::{Context, Result};
use axum::{Router, body::Body};
use http::{Request, Response, header};
use jiff::SignedDuration;
use kube::api::{ApiResource, DynamicObject, GroupVersionKind, ListParams};
use tokio_util::task::AbortOnDropHandle;
use tower::ServiceExt;

use crate::{
    api::{Api, BrowserPolicy},
    cli::{names::ObjectName, terminal},
    domain::{object::Text, providers::ProviderTable},
    fleet::{Fleet, ReadLimits, Settings},
    service::Service,
    source::{Source, kubernetes},
};

const SEARCH_TIMEOUT: Duration = Duration::from_secs(10);

pub struct LocalFleet {
    pub fleet: Arc<Fleet>,
    router: Router,
    /// `None` for files.
    pub direct: Option<Box<DirectSource>>,
    _source: AbortOnDropHandle<()>,
}

/// What to read from the API server.
#[derive(Clone)]
pub struct DirectSource {
    pub connection: kubernetes::Connection,
    pub table: Arc<ProviderTable>,
    pub stuck_after: SignedDuration,
    pub only_cluster: Option<Text>,
    pub inspect_workloads: bool,
    pub read_logs: bool,
    pub namespace: Option<Text>,
}

impl DirectSource {
    pub async fn start(self) -> Result<LocalFleet> {
        let local = self.clone().read(true).await?;
        if let Some(cluster) = &self.only_cluster
            && self.connection.has_skipped_a_member(&local.fleet, cluster).await
        {
            return self.read(false).await;
        }
        Ok(local)
    }

    async fn read(self, skips_neighbours: bool) -> Result<LocalFleet> {
        let namespaces = self.namespace.iter().cloned().collect();
        let options = kubernetes::Options {
            limits: ReadLimits {
                only_cluster: self.only_cluster.clone(),
                namespaces,
                shared: true,
                secrets: true,
                logs: self.read_logs,
                table: self.table.clone(),
            },
            kinds: kubernetes::Kinds::FromDiscovery,
            awaits_logs: true,
            skips_neighbours,
            inspect_workloads: self.inspect_workloads,
        };
        let settings = Settings { stuck_after: self.stuck_after, ..Settings::default() };
        let local =
            LocalFleet::new(kubernetes::start(self.connection.clone(), options, settings)?, Some(self));
        local.fleet.ready().await?;
        Ok(local)
    }
}

impl LocalFleet {
    pub fn new(Source { fleet, failure }: Source, direct: Option<DirectSource>) -> Self {
        let end_with_source = async {
            terminal::tell(&format!("error: {:#}", failure.await));
            std::process::exit(1)
        };
        Self {
            router: Api::new(Service::new(fleet.clone(), None, None), BrowserPolicy::default()).router(),
            fleet,
            direct: direct.map(Box::new),
            _source: AbortOnDropHandle::new(tokio::spawn(end_with_source)),
        }
    }

    pub async fn get(&self, path: &str, media_type: &'static str) -> Result<Response<Body>> {
        let request = Request::get(path).header(header::ACCEPT, media_type).body(Body::empty())?;
        Ok(self.router.clone().oneshot(request).await?)
    }

    pub fn reads_one_namespace(&self) -> bool {
        self.direct.as_ref().is_some_and(|direct| direct.namespace.is_some())
    }

    pub async fn switch_namespace(&mut self, namespace: Option<&str>) -> Result<()> {
        if let Some(direct) = self.direct.as_deref().filter(|direct| direct.namespace.is_some()) {
            *self = DirectSource { namespace: namespace.map(Text::from), ..direct.clone() }.start().await?;
        }
        Ok(())
    }

    /// The namespaces with such an object, from one list by name: far less than reading them all.
    pub async fn search(&self, target: &ObjectName) -> Result<Vec<String>> {
        let Some(DirectSource { connection, namespace: Some(namespace), .. }) = self.direct.as_deref() else {
            return Ok(Vec::new());
        };
        let id = self.fleet.identify(&target.kind, namespace, &target.name.as_str().into())?;
        let Some(resource) = self.fleet.view().resource(&id.group_kind()) else { return Ok(Vec::new()) };
        let kind = GroupVersionKind::gvk(&id.api_group, &resource.version, &id.kind);
        let resource = ApiResource::from_gvk_with_plural(&kind, &resource.plural);
        let api = kube::Api::<DynamicObject>::all_with(connection.client.clone(), &resource);
        let by_name = ListParams::default().fields(&format!("metadata.name={}", target.name));
        let failed = || format!("cannot look for {target} in other namespaces; give its namespace with -n");
        match tokio::time::timeout(SEARCH_TIMEOUT, api.list_metadata(&by_name)).await.with_context(failed)? {
            Err(kube::Error::Api(status)) if status.code == 403 => Ok(Vec::new()),
            list => {
                Ok(list.with_context(failed)?.into_iter().filter_map(|it| it.metadata.namespace).collect())
            }
        }
    }
}
