//! Damages a recorded deletion field by field, then decodes and diagnoses it. Random bytes would
//! hardly ever make objects that refer to each other.
#![no_main]

mod answers;

use std::{fs, io, sync::LazyLock};

use flate2::read::GzDecoder;
use serde_json::{Value, json};

/// The objects of each recording, with a pointer to every value in them.
static RECORDINGS: LazyLock<Vec<(Value, Vec<String>)>> = LazyLock::new(|| {
    let folders = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../recordings")).unwrap();
    let mut paths: Vec<_> = folders.map(|folder| folder.unwrap().path().join("snapshot.yaml.gz")).collect();
    paths.sort();
    let read = |file| {
        let yaml = io::read_to_string(GzDecoder::new(file)).unwrap();
        let objects = serde_saphyr::from_str::<Value>(&yaml).unwrap()["items"].take();
        let pointers = pointers(&objects, "");
        (objects, pointers)
    };
    paths.iter().filter_map(|path| fs::File::open(path).ok()).map(read).collect()
});

fn pointers(value: &Value, at: &str) -> Vec<String> {
    let children: Vec<_> = match value {
        Value::Array(items) => {
            items.iter().enumerate().map(|(n, item)| (format!("{at}/{n}"), item)).collect()
        }
        Value::Object(fields) => {
            fields.iter().map(|(key, field)| (format!("{at}/{}", key.replace('/', "~1")), field)).collect()
        }
        _ => Vec::new(),
    };
    children.into_iter().flat_map(|(at, child)| pointers(child, &at).into_iter().chain([at])).collect()
}

libfuzzer_sys::fuzz_target!(init: LazyLock::force(&RECORDINGS), |input: &[u8]| {
    let Some((&choice, edits)) = input.split_first() else { return };
    let (original, pointers) = &RECORDINGS[usize::from(choice) % RECORDINGS.len()];
    let odd = [
        json!(null), json!(""), json!([]), json!({}), json!(true), json!(-1), json!(i64::MAX), json!(1e300),
        json!("9999-12-30T00:00:00Z"), json!("0000-01-01T00:00:00Z"), json!("2562047h"), json!("é\n* 💥/"),
    ];
    let mut objects = original.clone();
    for &[high, low, how] in edits.as_chunks().0 {
        let at = usize::from(u16::from_be_bytes([high, low])) % pointers.len();
        // The same field of another object makes cycles, duplicates and crossed references.
        let field = pointers[at].rsplit('/').next();
        let twins = pointers.iter().filter(|other| other.rsplit('/').next() == field);
        let twin = || original.pointer(twins.cycle().nth(how.into())?);
        let value = if how < 128 { odd.get(usize::from(how) % odd.len()) } else { twin() };
        if let Some((place, value)) = objects.pointer_mut(&pointers[at]).zip(value) {
            *place = value.clone();
        }
    }
    answers::of_file(objects.to_string().as_bytes());
});
