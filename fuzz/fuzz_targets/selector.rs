//! Any text as a label selector.
#![no_main]

use capi_status::domain::object::{Pairs, Selector};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(selector) = text.parse::<Selector>() {
        selector.matches(&Pairs::default());
    }
});
