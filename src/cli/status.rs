//! How a command ends.

use std::{fmt, io};

/// How a command that did its work ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Status {
    /// Exit status 0.
    Done = 0,
    /// Exit status 1: a failure that is not on record, or a new finding that was asked about.
    Found = 1,
}

/// Why a command could not do its work: exit status 2. Every error converts to it.
pub(super) struct Error {
    pub(super) message: String,
    /// The reader of standard output has left, as `head` does, and needs no message.
    pub(super) is_broken_pipe: bool,
}

pub(super) type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(super) fn new(message: impl fmt::Display) -> Self {
        Self { message: message.to_string(), is_broken_pipe: false }
    }
}

impl<E: std::error::Error + 'static> From<E> for Error {
    fn from(error: E) -> Self {
        let error: &(dyn std::error::Error + 'static) = &error;
        let mut converted = Self { message: String::new(), is_broken_pipe: false };
        for cause in std::iter::successors(Some(error), |error| error.source()) {
            let text = cause.to_string();
            if !converted.message.contains(&text) {
                converted.message += if converted.message.is_empty() { "" } else { ": " };
                converted.message += &text;
            }
            converted.is_broken_pipe |=
                cause.downcast_ref::<io::Error>().is_some_and(|e| e.kind() == io::ErrorKind::BrokenPipe);
        }
        converted
    }
}
