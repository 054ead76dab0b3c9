//! A watch of the API server that decodes nothing: the earliest that anyone can know of a write.

use std::time::Instant;

use serde_json::Value;

use crate::stand::{Kubernetes, Stand};
use crate::support::{PATIENCE, text};

pub struct RawWatch {
    kubernetes: Kubernetes,
    collection: String,
    field_selector: String,
    version: String,
    response: Option<reqwest::Response>,
    unread: String,
}

impl RawWatch {
    /// Follows the list that `object` is in, from now on.
    pub async fn open(stand: &Stand, object: &Value, field_selector: String) -> Self {
        let collection = stand.server.collection_of(object);
        let list = stand.server.get(&format!("{collection}?limit=1")).await;
        let version = text(&list, "/metadata/resourceVersion").to_owned();
        let kubernetes = stand.kubernetes();
        let mut watch =
            Self { kubernetes, collection, field_selector, version, response: None, unread: String::new() };
        watch.connect().await;
        watch
    }

    async fn connect(&mut self) {
        let query =
            [("watch", "true"), ("resourceVersion", &self.version), ("fieldSelector", &self.field_selector)];
        self.response = Some(self.kubernetes.get(&self.collection, &query).await);
        self.unread.clear();
    }

    /// Reads past the next event that contains `text`, and says when it came.
    pub async fn until(&mut self, text: &str) -> Instant {
        while !tokio::time::timeout(PATIENCE, self.next()).await.expect("an event comes").contains(text) {}
        Instant::now()
    }

    async fn next(&mut self) -> String {
        loop {
            if let Some(end) = self.unread.find('\n') {
                let event: String = self.unread.drain(..=end).collect();
                let version =
                    event.split(r#""resourceVersion":""#).nth(1).and_then(|rest| rest.split('"').next());
                self.version = version.unwrap_or_else(|| panic!("the watch failed: {event}")).to_owned();
                return event;
            }
            match self.response.as_mut().expect("it is connected").chunk().await.expect("read a watch") {
                Some(chunk) => self.unread.push_str(&String::from_utf8_lossy(&chunk)),
                // In a burst, the API server ends the watches whose queues are full.
                None => self.connect().await,
            }
        }
    }
}
