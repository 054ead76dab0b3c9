//! The limits on HTTP and GraphQL, together with the service's own. docs/security.md states them.

use std::time::Duration;

pub use crate::service::limits::*;

pub const BODY_BYTES: usize = 128 << 10;
pub const QUERY_BYTES: usize = 32 << 10;
pub const HEADER_BYTES: usize = 64 << 10;
/// How deep a query may nest brackets, or fields once fragments are expanded. GraphiQL's introspection needs 15.
pub const DEPTH: usize = 24;
/// Fields, fragments, directives and values in a query, with every fragment expanded where it is used.
pub const SELECTIONS: usize = 1000;
pub const ALIASES: usize = 30;
/// An alias is written out for every object that it applies to.
pub const ALIAS_BYTES: usize = 64;
/// How often one field is selected, since each time is resolved anew. The schema has no cycles, so
/// only repeats can make an answer larger than the data.
pub const REPEATS: usize = 10;
/// How often a query may select `__Type.fields`. Introspection has cycles through that field.
pub const INTROSPECTED_FIELD_LISTS: usize = 3;
/// Clusters, deletions and members in one answer, times the query's repeats. The tree of a
/// 500-Machine cluster has 1,500.
pub const OBJECTS: usize = 10_000;
/// A REST answer of more bytes is a large one, and waits for its turn.
pub const SMALL_ANSWER_BYTES: usize = 256 << 10;
/// So is a GraphQL answer of more values, estimated as its objects times the fields selected on each.
pub const SMALL_ANSWER_VALUES: usize = 10_000;
/// The shortest time between two large messages about one Cluster.
pub const LARGE_UPDATE_INTERVAL: Duration = Duration::from_millis(500);
/// Further errors are left out of an answer.
pub const ERRORS: usize = 50;

pub const CONNECTIONS: usize = 20_000;
pub const OPERATIONS_PER_SOCKET: usize = 100;

/// The time allowed for each of: a TLS handshake, a request's headers, its body, and `connection_init`.
pub const HANDSHAKE: Duration = Duration::from_secs(10);
/// How long a client may read nothing while we have bytes to send it.
pub const STALLED_WRITE: Duration = Duration::from_secs(30);
pub const KEEP_ALIVE: Duration = Duration::from_secs(15);
pub const SHUTDOWN: Duration = Duration::from_secs(5);
