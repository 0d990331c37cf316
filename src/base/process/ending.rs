//! What a child leaves.

use std::{fmt, time::Duration};

/// How a child ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// By itself, with this status.
    Exited(i32),
    /// By this signal, which offsmith did not send.
    Signalled(i32),
    /// It passed this time limit.
    TimedOut(Duration),
    /// It passed the cap on output.
    Flooded,
    /// It and its descendants held more than this many bytes of memory.
    Swelled(u64),
    /// It could not be started, for this reason.
    NotStarted(String),
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exited(status) => write!(f, "exit status {status}"),
            Self::Signalled(signal) => match signal_hook::low_level::signal_name(*signal) {
                Some(name) => write!(f, "killed by {name}"),
                None => write!(f, "killed by signal {signal}"),
            },
            Self::TimedOut(_) => f.write_str("stopped at the time limit"),
            Self::Flooded => f.write_str("stopped at the cap on output"),
            Self::Swelled(limit) => write!(f, "stopped at the limit of {} MiB of memory", limit >> 20),
            Self::NotStarted(reason) => f.write_str(reason),
        }
    }
}

/// What a child left. Of a long stream, the start and the end are kept.
#[derive(Clone, Debug)]
pub struct Finished {
    /// How it ended.
    pub ending: Ending,
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
    /// The wall-clock time that it took.
    pub elapsed: Duration,
}

impl Finished {
    /// The result of a child that could not be started.
    pub fn not_started(reason: impl Into<String>) -> Self {
        let ending = Ending::NotStarted(reason.into());
        Self { ending, stdout: String::new(), stderr: String::new(), elapsed: Duration::ZERO }
    }

    /// Whether it exited with status 0.
    pub fn succeeded(&self) -> bool {
        self.ending == Ending::Exited(0)
    }
}
