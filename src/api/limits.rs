//! Every limit on a caller. docs/security.md states them.

use std::time::Duration;

pub const BODY_BYTES: usize = 128 << 10;
pub const QUERY_BYTES: usize = 32 << 10;
pub const HEADER_BYTES: usize = 64 << 10;
/// Of brackets of any kind in a query, and of fields through fragments. GraphiQL's introspection needs 15.
pub const DEPTH: usize = 24;
/// Fields, fragments, directives and values in a query, with every fragment expanded where it is used.
pub const SELECTIONS: usize = 1000;
pub const ALIASES: usize = 30;
/// An alias is written out for every object that it applies to.
pub const ALIAS_BYTES: usize = 64;
/// How often one field is selected, since each time is resolved anew. The schema has no cycles, so
/// only repeats can make an answer larger than the data.
pub const REPEATS: usize = 10;
/// Selections of `__Type.fields`, through which introspection does have cycles.
pub const INTROSPECTED_FIELD_LISTS: usize = 3;
/// Of a variable's value or a label selector.
pub const VALUE_BYTES: usize = 4 << 10;
/// Kubernetes' own limit.
pub const NAME_BYTES: usize = 253;
/// Clusters, deletions and members in one answer, times the query's repeats. The tree of a
/// 500-Machine cluster has 1,500.
pub const OBJECTS: usize = 10_000;
/// Further errors are left out of an answer.
pub const ERRORS: usize = 50;

pub const CONNECTIONS: usize = 20_000;
pub const OPERATIONS_PER_SOCKET: usize = 100;
pub const STREAMS_PER_CALLER: usize = 1000;
/// Without access control, all callers are one.
pub const STREAMS_WITHOUT_AUTH: usize = 20_000;

/// For a TLS handshake, a request's headers, its body, and a WebSocket's `connection_init`, each.
pub const HANDSHAKE: Duration = Duration::from_secs(10);
/// For a client to take any of the bytes that wait for it.
pub const STALLED_WRITE: Duration = Duration::from_secs(30);
pub const DEFAULT_WAIT: Duration = Duration::from_secs(30 * 60);
pub const LONGEST_WAIT: Duration = Duration::from_secs(24 * 60 * 60);
pub const KEEP_ALIVE: Duration = Duration::from_secs(15);
pub const SHUTDOWN: Duration = Duration::from_secs(5);
