//! Time to ready, against downloading the same lists.

use std::time::{Duration, Instant};

use kube::api::{DynamicObject, Resource};
use serde::{Deserialize, de::IgnoredAny};

use crate::fleet::Size;
use crate::measure::median;
use crate::report::{Figure::Time, Report, Target};
use crate::stand::Stand;

pub async fn measure(stand: &mut Stand, report: &mut Report) {
    let (mut ours, mut baseline) = (vec![stand.ready_in], vec![download(stand).await]);
    // A round on the large fleet takes minutes, which evens it out.
    for _ in 0..if stand.fleet.size == Size::Small { 2 } else { 0 } {
        stand.restart_service().await;
        ours.push(stand.ready_in);
        baseline.push(download(stand).await);
    }
    let baseline = ("downloading the lists", Time(median(&baseline)));
    report.row("Time to ready", Time(median(&ours)), baseline, Target::RatioAtMost(0.75));
}

#[derive(Deserialize)]
struct Page {
    items: Vec<IgnoredAny>,
    metadata: kube::core::ListMeta,
}

async fn download(stand: &Stand) -> Duration {
    let (listings, kubernetes) = (stand.listings().await, stand.kubernetes());
    let (started, mut objects) = (Instant::now(), 0);
    for listing in listings {
        let path = DynamicObject::url_path(&listing.resource(), listing.namespace.as_deref());
        let mut next = Some(String::new());
        while let Some(token) = next {
            let response = kubernetes.get(&path, &[("limit", "500"), ("continue", &token)]).await;
            let page: Page = response.json().await.expect("read a page");
            objects += page.items.len();
            next = page.metadata.continue_.filter(|token| !token.is_empty());
        }
    }
    let time = started.elapsed();
    stand.check_whole_fleet(objects);
    time
}
