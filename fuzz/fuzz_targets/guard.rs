//! Any text as a GraphQL query.
#![no_main]

use std::sync::LazyLock;

use capi_status::api::graphql::Guard;

static GUARD: LazyLock<Guard> = LazyLock::new(Guard::default);

libfuzzer_sys::fuzz_target!(|query: &str| {
    let _ = GUARD.admit(&mut async_graphql::Request::new(query));
});
