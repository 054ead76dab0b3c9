//! Any bytes, as `--from-file` reads them.
#![no_main]

mod answers;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| answers::of_file(bytes));
