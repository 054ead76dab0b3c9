//! Any bytes as a controller's log.
#![no_main]

use capi_status::{
    domain::object::decode::Decoder,
    source::logs::{LogOrigin, LogScanner},
};

libfuzzer_sys::fuzz_target!(|log: &[u8]| {
    let mut scanner = LogScanner::new(|_: &_| true, "2027-01-02T12:00:00Z".parse().unwrap());
    log.chunks(97).for_each(|piece| scanner.feed(piece));
    scanner.end_run();
    let _ = (scanner.end_time(), scanner.last_fatal_line());
    scanner.into_entries(LogOrigin { name: "fuzz", deployment: None }, &Decoder::default());
});
