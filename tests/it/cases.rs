//! The fixtures in `tests/cases`. The first document of each says what to expect of the rest.

use std::fs;

use capi_status::fleet::Visible;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use crate::offline::*;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Expectation {
    #[serde(rename = "apiVersion")]
    _api_version: Option<String>,
    #[serde(rename = "kind")]
    _kind: Option<String>,
    pub now: Timestamp,
    /// The objects are a dump without CRDs, as `kubectl get cluster-api` gives.
    #[serde(default)]
    dump: bool,
    deletions: Vec<ExpectedDeletion>,
    leftovers: Option<Vec<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ExpectedDeletion {
    target: String,
    state: String,
    #[serde(default)]
    blockers: Vec<String>,
    #[serde(default)]
    upcoming: Vec<String>,
    /// Words in the aggregated message.
    #[serde(default)]
    mentions: Vec<String>,
    /// Words anywhere in the deletion.
    #[serde(default)]
    details: Vec<String>,
}

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases");

pub fn names() -> Vec<String> {
    let entries = fs::read_dir(FOLDER).unwrap().map(|entry| entry.unwrap().path());
    let mut names: Vec<String> =
        entries.map(|path| path.file_stem().unwrap().to_str().unwrap().into()).collect();
    names.sort();
    names
}

/// A fixture's objects, with the core CRDs unless it is a dump.
pub fn load(name: &str) -> (Expectation, Vec<Value>) {
    let text = fs::read_to_string(format!("{FOLDER}/{name}.yaml")).unwrap();
    let mut documents: Vec<Value> = serde_saphyr::from_str_multiple(&text).unwrap();
    let expectation: Expectation = serde_json::from_value(documents.remove(0)).unwrap();
    let crds = if expectation.dump { Vec::new() } else { core_crds() };
    (expectation, [crds, documents].concat())
}

fn mismatches(name: &str) -> Vec<String> {
    let (expectation, objects) = load(name);
    let fleet = diagnose(&objects, Some(expectation.now)).fleet();
    let deletions = deletions(&fleet);
    let mut wrong = Vec::new();
    let mut compare = |what: &str, mut actual: Vec<String>, expected: &[String]| {
        let mut expected = expected.to_vec();
        actual.sort();
        expected.sort();
        if actual != expected {
            wrong.push(format!("{name}: {what} are {actual:?}, expected {expected:?}"));
        }
    };
    let targets: Vec<_> =
        deletions.iter().map(|it| format!("{}/{}", it.target.kind, it.target.name)).collect();
    compare(
        "targets",
        targets.clone(),
        &expectation.deletions.iter().map(|it| it.target.clone()).collect::<Vec<_>>(),
    );
    for (target, deletion) in targets.iter().zip(&deletions) {
        let Some(expected) = expectation.deletions.iter().find(|it| it.target == *target) else { continue };
        let blockers =
            deletion.blockers.iter().map(|it| format!("{}/{} {}", it.kind, it.name, spelled(it.cause)));
        let upcoming =
            deletion.upcoming.iter().map(|it| format!("{}/{} {}", it.kind, it.name, spelled(it.cause)));
        compare("blockers", blockers.collect(), &expected.blockers);
        compare("upcoming", upcoming.collect(), &expected.upcoming);
        compare("states", vec![spelled(deletion.state)], std::slice::from_ref(&expected.state));
        let absent = |words: &[String], text: &str| {
            words.iter().filter(|word| !text.contains(*word)).cloned().collect()
        };
        compare(
            &format!("words missing from {:?}", deletion.message),
            absent(&expected.mentions, &deletion.message),
            &[],
        );
        compare("missing details", absent(&expected.details, &serde_json::to_string(deletion).unwrap()), &[]);
    }
    if let Some(expected) = &expectation.leftovers {
        let leftovers = fleet.view().leftovers(&Default::default(), &Visible::All).unwrap().items;
        let objects = leftovers.iter().flat_map(|it| &it.objects);
        compare(
            "leftovers",
            objects.map(|it| format!("{}/{}", it.object.kind, it.object.name)).collect(),
            expected,
        );
    }
    wrong
}

#[test]
fn every_fixture_gives_its_expected_answer() {
    assert!(names().len() > 13);
    let wrong: Vec<_> = names().iter().flat_map(|name| mismatches(name)).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_misspelt_key_in_an_expectation_is_refused() {
    let deletion = "deletions: [{target: Cluster/a, state: STUCK, blocker: []}]";
    for keys in ["deletions: []\nleftover: []", deletion] {
        let parsed = serde_saphyr::from_str::<Expectation>(&format!("now: 2026-01-05T12:00:00Z\n{keys}"));
        assert!(parsed.is_err_and(|error| error.to_string().contains("unknown field")), "{keys}");
    }
}
