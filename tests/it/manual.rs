//! The examples in the README and in the API pages run against the demo.

use std::{fs, process::Command};

use crate::support::*;

/// The code blocks of one language in a page.
pub fn blocks(page: &str, language: &str) -> Vec<String> {
    let text = fs::read_to_string(format!("{}/{page}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let found: Vec<_> = text
        .split("```")
        .filter_map(|part| part.strip_prefix(language)?.strip_prefix('\n'))
        .map(String::from)
        .collect();
    assert!(!found.is_empty(), "{page} has no {language} block");
    found
}

#[tokio::test]
async fn the_graphql_and_rest_examples_have_answers() {
    let service = Service::start(&["--demo"]).await;
    for example in blocks("docs/graphql.md", "graphql") {
        let response = service.graphql_sse(&example).await.next_json().await;
        let is_empty = |value: &serde_json::Value| value.is_null() || value == &serde_json::json!([]);
        assert!(
            response["errors"].is_null() && !response["data"].as_object().unwrap().values().any(is_empty),
            "{example}\n{response}"
        );
    }
    for command in blocks("docs/rest.md", "sh").concat().lines() {
        let command = command.replace("http://127.0.0.1:8080", service.url());
        let output = Process::spawn(Command::new("sh").args(["-c", &command])).finish().await;
        assert!(output.success().contains("\"name\":\"prod"), "{command}");
    }
}

#[test]
fn every_link_in_the_manual_leads_to_a_file() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages: Vec<_> =
        pages.filter(|path| path.extension().is_some_and(|extension| extension == "md")).collect();
    let readme = fs::read_to_string(root.join("README.md")).unwrap();
    for page in &pages {
        let name = page.file_name().unwrap().to_str().unwrap();
        assert!(readme.contains(&format!("(docs/{name})")), "the README does not list {name}");
    }
    for page in pages.into_iter().chain([root.join("README.md")]) {
        let text = fs::read_to_string(&page).unwrap();
        let targets = text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.is_empty() && !target.contains("://")) {
            assert!(page.parent().unwrap().join(target).exists(), "{} links to {target}", page.display());
        }
    }
}
