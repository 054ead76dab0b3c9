//! The recorded deletions and changes in `recordings`.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, OnceLock};

use flate2::read::GzDecoder;
use serde::Deserialize;
use serde_json::Value;

use super::{store::is_crd, text};

/// Stands for a bootstrap token in the recordings. It must never appear in an answer, a log or a snapshot.
pub const PLANTED_TOKEN: &str = "abcdef.0123456789abcdef";

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/recordings");

/// One deletion or change with a known fault. Its large files are read on first use.
#[derive(Clone)]
pub struct Recording {
    pub name: String,
    pub expected: Expected,
    folder: PathBuf,
    objects: OnceLock<Vec<Value>>,
    trace: OnceLock<Vec<Row>>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Expected {
    pub fault: String,
    pub source: String,
    /// When the snapshot was taken, as `--now` wants it.
    pub taken_at: String,
    /// What was deleted, or the Cluster that was changed.
    #[serde(alias = "cluster")]
    pub deleted: Target,
    /// What kind of change it was.
    pub operation: Option<String>,
    pub blockers: Vec<ExpectedBlocker>,
    #[serde(default)]
    pub upcoming: Vec<ExpectedBlocker>,
    /// Words that the aggregated message must contain.
    pub mentions: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
pub struct Target {
    #[serde(default = "cluster_kind")]
    pub kind: String,
    pub namespace: String,
    pub name: String,
}

fn cluster_kind() -> String {
    "Cluster".into()
}

/// It also deserialises from a blocker in one of our answers.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub struct ExpectedBlocker {
    pub kind: String,
    pub name: String,
    pub cause: String,
}

/// One line of a trace.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    pub at_ms: u64,
    #[serde(flatten)]
    pub change: Change,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(tag = "type", rename_all = "UPPERCASE")]
pub enum Change {
    Added { object: Value },
    Modified { object: Value },
    Deleted { object: Value },
    Mark { mark: Mark },
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mark {
    /// The delete was sent. `clean-teardown` has only this mark.
    Deleted,
    Snapshot,
    FaultLifted,
}

impl Row {
    pub fn object(&self) -> Option<&Value> {
        match &self.change {
            Change::Added { object } | Change::Modified { object } | Change::Deleted { object } => {
                Some(object)
            }
            Change::Mark { .. } => None,
        }
    }

    fn object_mut(&mut self) -> Option<&mut Value> {
        match &mut self.change {
            Change::Added { object } | Change::Modified { object } | Change::Deleted { object } => {
                Some(object)
            }
            Change::Mark { .. } => None,
        }
    }

    /// Whether this is an object that existed when the recording began.
    pub fn is_initial(&self) -> bool {
        self.at_ms == 0 && matches!(self.change, Change::Added { .. })
    }
}

impl Recording {
    /// Every recorded deletion, by name.
    pub fn all() -> &'static [Self] {
        static ALL: LazyLock<Vec<Recording>> = LazyLock::new(|| Recording::in_folder(Path::new(FOLDER)));
        &ALL
    }

    /// Every recorded creation, scaling, upgrade and repair, by name.
    pub fn changes() -> &'static [Self] {
        static ALL: LazyLock<Vec<Recording>> =
            LazyLock::new(|| Recording::in_folder(&Path::new(FOLDER).join("changes")));
        &ALL
    }

    /// The deletion whose cause is only in a controller's log.
    pub fn only_in_logs() -> Self {
        Self::open(&Path::new(FOLDER).join("only-in-logs/policy-denies-deletion"))
    }

    fn in_folder(folder: &Path) -> Vec<Self> {
        let paths = fs::read_dir(folder)
            .expect("list the recordings")
            .map(|entry| entry.expect("list the recordings").path());
        let mut all: Vec<_> =
            paths.filter(|path| path.join("expected.json").exists()).map(|path| Self::open(&path)).collect();
        all.sort_by(|a, b| a.name.cmp(&b.name));
        all
    }

    pub fn named(name: &str) -> &'static Self {
        Self::all()
            .iter()
            .chain(Self::changes())
            .find(|recording| recording.name == name)
            .unwrap_or_else(|| panic!("no recording {name}"))
    }

    fn open(folder: &Path) -> Self {
        let expected = fs::read(folder.join("expected.json")).expect("read expected.json");
        Self {
            name: folder.file_name().expect("a folder has a name").display().to_string(),
            expected: serde_json::from_slice(&expected).expect("parse expected.json"),
            folder: folder.into(),
            objects: OnceLock::new(),
            trace: OnceLock::new(),
        }
    }

    /// The path of one of its files.
    pub fn file(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// Not always the recording's name: those of old versions have no prefix.
    pub fn namespace(&self) -> &str {
        &self.expected.deleted.namespace
    }

    /// The snapshot as `kubectl get -o yaml` wrote it, for `--from-file`. [`Self::moved_to`] does not change it.
    pub fn snapshot_yaml(&self) -> String {
        gunzip(&self.file("snapshot.yaml.gz"))
    }

    /// What the core controller logged.
    pub fn core_log(&self) -> String {
        gunzip(&self.file("logs/capi-controller-manager.log.gz"))
    }

    /// The snapshot's objects, CRDs first.
    pub fn objects(&self) -> &[Value] {
        self.objects.get_or_init(|| yaml_items(&self.snapshot_yaml()))
    }

    pub fn object(&self, kind: &str, name: &str) -> &Value {
        let found =
            self.objects().iter().find(|object| object["kind"] == kind && object["metadata"]["name"] == name);
        found.unwrap_or_else(|| panic!("no {kind} {name} in {}", self.name))
    }

    /// The snapshot's CRDs and provider Deployments.
    pub fn installation(&self) -> Vec<&Value> {
        self.objects().iter().filter(|object| is_installation(object)).collect()
    }

    /// The workload cluster's objects, where they were recorded.
    pub fn workload(&self) -> Option<Vec<Value>> {
        let path = self.file("workload.yaml.gz");
        path.exists().then(|| yaml_items(&gunzip(&path)))
    }

    /// Every watch event from the healthy cluster to the end. The objects have no `resourceVersion`.
    pub fn trace(&self) -> &[Row] {
        self.trace.get_or_init(|| {
            let lines = gunzip(&self.file("trace.jsonl.gz"));
            lines.lines().map(|line| serde_json::from_str(line).expect("parse a trace row")).collect()
        })
    }

    pub fn trace_until(&self, mark: Mark) -> &[Row] {
        &self.trace()[..self.position(mark)]
    }

    pub fn trace_from(&self, mark: Mark) -> &[Row] {
        &self.trace()[self.position(mark)..]
    }

    pub fn trace_between(&self, from: Mark, until: Mark) -> &[Row] {
        &self.trace()[self.position(from)..self.position(until)]
    }

    fn position(&self, wanted: Mark) -> usize {
        let found =
            self.trace().iter().position(|row| matches!(row.change, Change::Mark { mark } if mark == wanted));
        found.unwrap_or_else(|| panic!("{} has no mark {wanted:?}", self.name))
    }

    /// A copy in another namespace with fresh UIDs, which a test can load on a shared server and then change.
    ///
    /// The copy leaves out the [`Self::installation`], which belongs to the whole server.
    pub fn moved_to(&self, namespace: &str) -> Self {
        let (mut objects, mut trace) = (self.objects().to_vec(), self.trace().to_vec());
        objects.retain(|object| !is_installation(object));
        trace.retain(|row| !row.object().is_some_and(is_installation));
        relocate(
            objects.iter_mut().chain(trace.iter_mut().filter_map(Row::object_mut)),
            self.namespace(),
            namespace,
        );

        let mut expected = self.expected.clone();
        expected.deleted.namespace = namespace.to_owned();
        for words in &mut expected.mentions {
            *words = rename(words, self.namespace(), namespace);
        }
        Self {
            name: self.name.clone(),
            folder: self.folder.clone(),
            expected,
            objects: objects.into(),
            trace: trace.into(),
        }
    }

    /// More Machines like the first blocker, each with its parts, under new names and UIDs.
    pub fn copies_of_blocker(&self, count: usize) -> Vec<Value> {
        let name = &self.expected.blockers[0].name;
        let machine: Vec<_> = self.objects().iter().filter(|it| it["metadata"]["name"] == **name).collect();
        let uids = machine.iter().map(|object| text(object, "/metadata/uid"));
        let (json, unique) = (serde_json::json!(machine).to_string(), uids.chain([&**name]));
        let copy = |number| {
            unique.clone().fold(json.clone(), |json, it| json.replace(it, &format!("{it}-{number}")))
        };
        (1..=count).flat_map(|number| serde_json::from_str::<Vec<Value>>(&copy(number)).unwrap()).collect()
    }
}

/// One cluster of 3 control plane and 10 worker Machines with its managed fields, and no CRDs or Namespace.
/// It runs on the installation of `clean-teardown`.
pub fn healthy_cluster() -> Vec<Value> {
    let list = gunzip(&Path::new(FOLDER).join("healthy-cluster.json.gz"));
    serde_json::from_str::<List>(&list).expect("parse the healthy cluster").items
}

/// Moves objects from one namespace to another and gives them fresh UIDs, keeping the references between them.
pub fn relocate<'a>(objects: impl IntoIterator<Item = &'a mut Value>, from: &str, to: &str) {
    fn visit(value: &mut Value, key: &str, edit: &impl Fn(&str, &str) -> String) {
        match value {
            Value::String(string) => *string = edit(key, string),
            Value::Array(items) => items.iter_mut().for_each(|item| visit(item, key, edit)),
            Value::Object(fields) => fields.iter_mut().for_each(|(key, field)| visit(field, key, edit)),
            _ => {}
        }
    }

    let random = RandomState::new();
    let edit = |key: &str, string: &str| match string.rsplit_once('-') {
        Some((head, _)) if key == "uid" => format!("{head}-{:012x}", random.hash_one(string) >> 16),
        _ => rename(string, from, to),
    };
    for object in objects {
        visit(object, "", &edit);
    }
}

/// Renames a namespace where it stands alone or in `namespace/name`.
fn rename(string: &str, from: &str, to: &str) -> String {
    if string == from {
        return to.to_owned();
    }
    string.replace(&format!("{from}/"), &format!("{to}/"))
}

fn is_installation(object: &Value) -> bool {
    is_crd(object) || object["kind"] == "Deployment"
}

#[derive(Deserialize)]
struct List {
    items: Vec<Value>,
}

fn yaml_items(yaml: &str) -> Vec<Value> {
    serde_saphyr::from_str::<List>(yaml).expect("parse a recorded list").items
}

fn gunzip(path: &Path) -> String {
    let read = File::open(path).and_then(|file| std::io::read_to_string(GzDecoder::new(file)));
    read.unwrap_or_else(|error| panic!("cannot read {}: {error}", path.display()))
}
