//! Any text as a GraphQL query.
#![no_main]

use std::sync::LazyLock;

use capi_status::api::graphql::QueryChecker;

static CHECKER: LazyLock<QueryChecker> = LazyLock::new(QueryChecker::default);

libfuzzer_sys::fuzz_target!(|query: &str| {
    let _ = CHECKER.admit(&mut async_graphql::Request::new(query));
});
