//! Prepares GraphiQL and the manual for `src/api/pages.rs` to embed.

use std::{
    env,
    error::Error,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, html};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// `web/pages/graphiql.html` names its files here, as `package@version/path`.
const CDN: &str = "https://cdn.jsdelivr.net/npm/";

fn main() -> Result<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    // `include_dir!` embeds this folder, but cannot tell Cargo to watch it.
    watched("web/assets");
    write_graphiql(&out)?;
    write_manual(&out.join("manual"))
}

fn watched(path: &str) -> &Path {
    println!("cargo::rerun-if-changed={path}");
    Path::new(path)
}

/// Writes the troubleshooting page, and every page that its links lead to.
fn write_manual(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    let template = fs::read_to_string(watched("web/pages/manual.html"))?;
    let mut names = vec!["troubleshooting.md".to_owned()];
    let mut written = 0;
    while let Some(name) = names.get(written).cloned() {
        let markdown = fs::read_to_string(watched(&format!("docs/{name}")))?;
        let title = markdown.lines().next().unwrap_or_default().trim_start_matches("# ");
        let content = render(&markdown, &mut names);
        let page = template.replace("<!-- title -->", title).replace("<!-- content -->", &content);
        fs::write(folder.join(name), page)?;
        written += 1;
    }
    Ok(())
}

/// A page of the manual as HTML, with the anchors that GitHub gives its headings. Adds those that it links to to `pages`.
fn render(markdown: &str, pages: &mut Vec<String>) -> String {
    let mut in_source_link = false;
    let parser = Parser::new_ext(markdown, Options::ENABLE_TABLES).into_offset_iter();
    let events = parser.filter_map(|(mut event, span)| {
        match &mut event {
            Event::Start(Tag::Heading { id, .. }) => *id = Some(anchor(&markdown[span]).into()),
            // The source code is not served, so a link into it keeps only its words.
            Event::Start(Tag::Link { dest_url, .. }) if dest_url.starts_with("../") => {
                in_source_link = true;
                return None;
            }
            Event::End(TagEnd::Link) if std::mem::take(&mut in_source_link) => return None,
            Event::Start(Tag::Link { dest_url, .. }) if !dest_url.contains("://") => {
                let page = dest_url.split('#').next().unwrap_or_default().to_owned();
                if page.ends_with(".md") && !pages.contains(&page) {
                    pages.push(page);
                }
            }
            _ => {}
        }
        Some(event)
    });
    let mut content = String::new();
    html::push_html(&mut content, events);
    content
}

fn anchor(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    words.replace(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter), "")
}

/// Points the page at embedded copies of its files if npm can install them, and otherwise leaves it on the CDN.
fn write_graphiql(out: &Path) -> Result<()> {
    fs::create_dir_all(out.join("npm"))?;
    let mut page = fs::read_to_string(watched("web/pages/graphiql.html"))?;
    let mut remote: Vec<_> = page.split('"').filter(|text| text.starts_with(CDN)).map(String::from).collect();
    let names: Vec<_> = remote.iter().map(|url| url.replace(CDN, "npm/")).collect();
    match install(out, &names) {
        Ok(()) => {
            page = page.replace(CDN, "assets/npm/");
            remote.clear();
        }
        Err(error) => {
            println!("cargo::warning=/graphiql will load its files from a CDN: {error}");
            // `scripts/test` may put npm there later.
            println!("cargo::rerun-if-env-changed=PATH");
        }
    }
    println!("cargo::rustc-env=GRAPHIQL_REMOTE_FILES={}", remote.join(" "));
    Ok(fs::write(out.join("graphiql.html"), page)?)
}

/// Puts each `npm/package@version/path` into `out`. A name holds its version, so a file that is there is current.
fn install(out: &Path, names: &[String]) -> Result<()> {
    if names.iter().all(|name| out.join(name).exists()) {
        return Ok(());
    }
    let project = out.join("project");
    fs::create_dir_all(&project)?;
    for file in ["package.json", "package-lock.json"] {
        fs::copy(Path::new("web/graphiql").join(file), project.join(file))?;
    }
    let npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" })
        .args(["ci", "--ignore-scripts", "--legacy-peer-deps", "--prefer-offline", "--no-audit", "--no-fund"])
        // Without a network, npm's defaults would hold the build up for minutes.
        .args(["--fetch-retries=0", "--fetch-timeout=60000", "--loglevel=error"])
        .current_dir(&project)
        .output()
        .map_err(|error| format!("cannot run npm: {error}"))?;
    if !npm.status.success() {
        let complaint = String::from_utf8_lossy(&npm.stderr);
        return Err(format!("npm ci failed: {}", complaint.lines().next().unwrap_or_default()).into());
    }
    for name in names {
        let (package, versioned) =
            name.trim_start_matches("npm/").split_once('@').ok_or("a URL has no version")?;
        let (_, path) = versioned.split_once('/').ok_or("a URL has no path")?;
        let kept = out.join(name);
        fs::create_dir_all(kept.parent().unwrap_or(out))?;
        fs::rename(project.join("node_modules").join(package).join(path), kept)?;
    }
    Ok(fs::remove_dir_all(project)?)
}
