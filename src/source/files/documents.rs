//! Finds the objects in one file's text: JSON or YAML, single objects or lists, one document or several.

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::{Deserialize, Deserializer, de::Error};
use serde_json::{Value, value::RawValue};

use super::terminal_lines::without_terminal_lines;
use crate::{
    domain::object::{GroupKind, Object, decode::Decoder, group_of, version_of},
    fleet::{SNAPSHOT_FORMAT, SnapshotHeader},
};

/// How much text YAML's aliases may add to a file.
pub const MAX_ALIAS_BYTES: usize = 16 << 20;

#[derive(Default)]
pub struct ParsedFile {
    pub objects: Vec<Object>,
    pub headers: Vec<SnapshotHeader>,
}

#[derive(Debug, thiserror::Error)]
#[error("it has no Kubernetes objects; give the output of kubectl get -o yaml or -o json")]
pub struct NoObjects;

/// What tells a list from an object.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Envelope<'a> {
    api_version: Option<String>,
    kind: Option<String>,
    #[serde(borrow)]
    items: Option<Vec<&'a RawValue>>,
    capi_status: Option<Value>,
}

pub fn parse(text: &str, decoder: &Decoder) -> Result<ParsedFile> {
    let text = &*without_terminal_lines(text)?;
    let mut collector =
        Collector { decoder, parsed: ParsedFile::default(), recognised: 0, unrecognised: None };
    // JSON is YAML too, but its own parser is many times faster.
    match serde_json::Deserializer::from_str(text).into_iter().collect::<Result<Vec<&RawValue>, _>>() {
        Ok(documents) => documents.into_iter().try_for_each(|document| collector.add(document, None, 0))?,
        Err(error) if error.is_eof() => {
            bail!("the JSON ends too early, at line {}; the file is cut off", error.line())
        }
        Err(_) => yaml(text)?.iter().try_for_each(|document| collector.add(&document.0, None, 0))?,
    }
    match collector.unrecognised {
        _ if collector.recognised == 0 => Err(NoObjects.into()),
        // Leaving it out could turn an object that is there into one that is gone.
        Some(after) => {
            bail!("the entry after {after} has no apiVersion and kind, so it is not a Kubernetes object")
        }
        None => Ok(collector.parsed),
    }
}

/// A YAML document as JSON text, which takes a tenth of the memory of a tree of values.
struct AsJson(Box<RawValue>);

impl<'de> Deserialize<'de> for AsJson {
    fn deserialize<D: Deserializer<'de>>(document: D) -> Result<Self, D::Error> {
        let mut json = Vec::new();
        serde_transcode::transcode(document, &mut serde_json::Serializer::new(&mut json))
            .map_err(D::Error::custom)?;
        let json = String::from_utf8(json).map_err(D::Error::custom)?;
        RawValue::from_string(json).map(Self).map_err(D::Error::custom)
    }
}

fn yaml(text: &str) -> Result<Vec<AsJson>> {
    // The size limit bounds the work, and the default budget is too small for a fleet's dump. An
    // error must not quote the file, whose specs hold tokens.
    let options = serde_saphyr::options! {
        strict_booleans: true,
        with_snippet: false,
        budget: serde_saphyr::budget! {
            max_documents: usize::MAX,
            max_events: usize::MAX,
            max_nodes: usize::MAX,
            max_total_scalar_bytes: text.len() + MAX_ALIAS_BYTES,
            max_depth: 100,
        },
    };
    serde_saphyr::from_str_multiple_with_options(text, options).map_err(|error| {
        let message = error.to_string();
        if message.contains("ScalarBytes") {
            return anyhow!("its aliases add more than the limit of {} MiB of text", MAX_ALIAS_BYTES >> 20);
        }
        // Each enclosing map and list has added its own place after the fault's.
        let message = message.split(" at line ").take(2).collect::<Vec<_>>().join(" at line ");
        let appended =
            message.contains("duplicate") && (message.contains("apiVersion") || message.contains("kind"));
        let hint = if appended {
            "; if several dumps were appended to it, put a line with --- between them"
        } else if text.contains('\u{a0}') {
            "; it has no-break spaces, as text copied from a web page often does"
        } else {
            ""
        };
        anyhow!("it is not valid YAML or JSON: {message}{hint}")
    })
}

struct Collector<'a> {
    decoder: &'a Decoder,
    parsed: ParsedFile,
    recognised: usize,
    /// Where the first entry that is no object stands.
    unrecognised: Option<String>,
}

impl Collector<'_> {
    /// `list` gives the kind of items that leave theirs out, as those of `kubectl get --raw` do.
    fn add(&mut self, json: &RawValue, list: Option<&Envelope>, depth: usize) -> Result<()> {
        ensure!(depth < 4, "it has lists nested in lists");
        let envelope = match json.get().as_bytes()[0] {
            b'[' => Envelope { items: serde_json::from_str(json.get())?, ..Envelope::default() },
            b'{' => serde_json::from_str(json.get()).unwrap_or_default(),
            b'n' => return Ok(()),
            _ => Envelope::default(),
        };
        if let Some(header) = &envelope.capi_status {
            let format = header["format"].as_u64().unwrap_or_default();
            ensure!(
                format <= SNAPSHOT_FORMAT.into(),
                "it is a snapshot of format {format}; upgrade capi-status to read it"
            );
            self.parsed
                .headers
                .push(SnapshotHeader::deserialize(header).context("its capiStatus is damaged")?);
        }
        if let Some(items) = &envelope.items {
            self.recognised += usize::from(envelope.kind.is_some());
            return items.iter().try_for_each(|item| self.add(item, Some(&envelope), depth + 1));
        }
        let of_list = list.and_then(|list| {
            list.kind
                .as_deref()?
                .strip_suffix("List")
                .filter(|kind| !kind.is_empty())
                .zip(list.api_version.as_deref())
        });
        let place = || self.parsed.objects.last().map_or("the start".into(), |object| object.id.qualified());
        let Some((kind, api_version)) =
            envelope.kind.as_deref().zip(envelope.api_version.as_deref()).or(of_list)
        else {
            self.unrecognised = self.unrecognised.take().or_else(|| Some(place()));
            return Ok(());
        };
        let version = version_of(api_version);
        let kind = GroupKind::new(group_of(api_version), kind);
        let object = match self.decoder.decode_json(&kind, version, json) {
            Ok(object) => object,
            // A Kustomization, a kubeconfig or the like.
            Err(_) if !kind.is_cluster_api() => return Ok(()),
            Err(error) => bail!("the {} after {}: {error}", kind.kind, place()),
        };
        ensure!(
            object.id.namespace.is_some() || !object.class.is_core(),
            "{} has no metadata.namespace; give objects as the cluster has them, from kubectl get -o yaml",
            object.id
        );
        self.recognised += 1;
        self.parsed.objects.push(object);
        Ok(())
    }
}
