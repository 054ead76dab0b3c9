//! How long something has to last before it counts.

use jiff::{SignedDuration, Timestamp};

use crate::domain::answer::Cause;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delay {
    None,
    /// 30 seconds: enough for a controller to retry, and for a status to catch up.
    Brief,
    /// 2 minutes: waiting does not help, but the missing piece may be the next thing that is applied.
    Soon,
    /// `--stuck-after`, or longer for a kind that is slow by nature.
    ByAge,
    Never,
}

impl Delay {
    /// `None` for never. No delay is longer than `by_age`.
    pub fn after(self, since: Timestamp, by_age: SignedDuration) -> Option<Timestamp> {
        let length = match self {
            Self::None => SignedDuration::ZERO,
            Self::Brief => SignedDuration::from_secs(30),
            Self::Soon => SignedDuration::from_mins(2),
            Self::ByAge => by_age,
            Self::Never => return None,
        };
        since.checked_add(length.min(by_age)).ok()
    }

    /// In a change, when a finding is shown as a blocker and when it is stuck, counted from its gate's start.
    pub fn in_a_change(cause: Cause) -> (Self, Self) {
        match cause {
            Cause::NotVisible | Cause::Held => (Self::None, Self::Never),
            Cause::Paused | Cause::Orphaned | Cause::ReplacementLoop => (Self::None, Self::None),
            Cause::MissingReference | Cause::WriteRejected | Cause::PreflightCheck => {
                (Self::Brief, Self::Soon)
            }
            Cause::ControllerUnavailable
            | Cause::LifecycleHook
            | Cause::Drain
            | Cause::VolumeDetach
            | Cause::ForeignFinalizer => (Self::None, Self::ByAge),
            Cause::RemediationBlocked | Cause::ProviderError | Cause::WorkloadUnreachable => {
                (Self::Brief, Self::ByAge)
            }
            Cause::ControlPlaneUnhealthy | Cause::NodeNotJoined | Cause::NodeNotReady | Cause::NoProgress => {
                (Self::ByAge, Self::ByAge)
            }
        }
    }
}
