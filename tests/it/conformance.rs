//! The APIs keep to their standards. `scripts/schemathesis` checks the REST answers against the document.

use std::{collections::BTreeSet, process::Command};

use capi_status::api::rest;
use serde_json::{Value, json};

use crate::support::{Output, Process, Service, text};

/// Runs a script of tests/clients, whose packages `scripts/test` installs.
pub async fn node(args: &[&str]) -> Output {
    let clients = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/clients");
    Process::spawn(Command::new("node").current_dir(clients).args(args)).finish().await
}

#[tokio::test]
async fn the_graphql_over_http_audit_passes_every_must_and_should() {
    let service = Service::start(&["--demo"]).await;
    let results = node(&["audit.js", &format!("{}/graphql", service.url())]).await.json();
    let binding: Vec<_> =
        results.as_array().unwrap().iter().filter(|it| !text(it, "/name").starts_with("MAY")).collect();
    assert!(binding.len() > 30, "{results:#}");
    assert_eq!(binding.into_iter().filter(|it| it["status"] != "ok").collect::<Vec<_>>(), [&Value::Null; 0]);
}

#[test]
fn every_openapi_reference_resolves_to_a_tidy_name() {
    let document = json!(rest::document());
    let names: BTreeSet<_> =
        document["components"]["schemas"].as_object().unwrap().keys().map(String::as_str).collect();
    assert!(names.iter().all(|name| name.chars().all(|it| it.is_ascii_alphabetic())), "{names:?}");
    let written = document.to_string();
    let references = written.split("#/components/schemas/").skip(1).filter_map(|rest| rest.split('"').next());
    let unused: Vec<_> = names.symmetric_difference(&references.collect()).copied().collect();
    assert_eq!(unused, [""; 0]);
}

#[tokio::test]
async fn a_query_that_was_valid_once_is_validated_again_with_other_variables() {
    let service = Service::start(&["--demo"]).await;
    let query = "query($health: Verdict) { clusters(health: $health) { totalCount } }";
    for _ in 0..2 {
        let valid = service.graphql(query, json!({"health": "FINE"})).await.json;
        assert!(valid["data"]["clusters"]["totalCount"].is_u64(), "{valid}");
        // Only a request that fails before it runs has no data.
        let invalid = service.graphql(query, json!({"health": "SPLENDID"})).await.json;
        assert!(invalid.get("data").is_none() && invalid["errors"].is_array(), "{invalid}");
    }
}
