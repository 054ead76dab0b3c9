//! Every limit on a caller. docs/security.md states them.

use std::time::Duration;

pub const BODY_BYTES: usize = 128 << 10;
pub const QUERY_BYTES: usize = 32 << 10;
pub const HEADER_BYTES: usize = 64 << 10;
/// Of brackets of any kind in a query, and of fields through fragments. GraphiQL's introspection needs 15.
pub const DEPTH: usize = 24;
/// Fields in one operation, with every fragment expanded where it is used.
pub const FIELDS: usize = 1000;
pub const ALIASES: usize = 30;
pub const DIRECTIVES_PER_FIELD: usize = 8;
/// Clusters, deletions and members in one answer. The tree of a 500-Machine cluster has 1,500.
pub const OBJECTS: usize = 10_000;
/// In a query with more fields than this, each object counts once for every so many.
pub const FIELDS_PER_OBJECT: usize = 150;

pub const CONNECTIONS: usize = 20_000;
pub const OPERATIONS_PER_SOCKET: usize = 100;
pub const STREAMS_PER_CALLER: usize = 1000;
/// Without access control, all callers are one.
pub const STREAMS_WITHOUT_AUTH: usize = 20_000;

/// For a TLS handshake, a request's headers, its body, and a WebSocket's `connection_init`, each.
pub const HANDSHAKE: Duration = Duration::from_secs(10);
pub const DEFAULT_WAIT: Duration = Duration::from_secs(30 * 60);
pub const LONGEST_WAIT: Duration = Duration::from_secs(24 * 60 * 60);
pub const KEEP_ALIVE: Duration = Duration::from_secs(15);
pub const SHUTDOWN: Duration = Duration::from_secs(5);
