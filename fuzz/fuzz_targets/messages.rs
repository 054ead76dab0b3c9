//! Any text as Cluster API's message about a drain or a volume wait.
#![no_main]

use capi_status::domain::answer::{Drain, Volumes};

libfuzzer_sys::fuzz_target!(|message: &str| {
    serde_json::to_vec(&(Drain::parse(message), Volumes::parse(message))).unwrap();
});
