//! The limits on a question, whatever carries it. docs/security.md states them.

use std::time::Duration;

/// The length of a GraphQL variable's value.
pub const VALUE_BYTES: usize = 4 << 10;
/// Kubernetes' own limit.
pub const NAME_BYTES: usize = 253;
pub const STREAMS_PER_CALLER: usize = 1000;
/// Without access control, all callers count as one.
pub const STREAMS_WITHOUT_AUTH: usize = 20_000;
pub const LONGEST_WAIT: Duration = Duration::from_secs(24 * 60 * 60);

/// How long a request for a large answer waits for its turn.
pub const WAIT_FOR_TURN: Duration = Duration::from_secs(5);
/// No further large answer is built while this much of the earlier ones has not been sent.
pub const UNSENT_BYTES: usize = 96 << 20;
pub const UNSENT_BYTES_PER_CALLER: usize = 24 << 20;
