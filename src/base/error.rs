//! The error that names a file and a line.

use std::{fmt, path::Path};

/// What is wrong with a file, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{file}{}: {message}", line.map(|line| format!(":{line}")).unwrap_or_default())]
pub struct InputError {
    /// The file's name as the user gave it.
    pub file: String,
    /// The line, from 1.
    pub line: Option<usize>,
    /// The cause.
    pub message: String,
}

impl InputError {
    /// An error about a whole file.
    pub fn new(file: impl AsRef<Path>, message: impl fmt::Display) -> Self {
        Self { file: file.as_ref().display().to_string(), line: None, message: message.to_string() }
    }

    /// An error at an `offset` in the file's `text`.
    pub fn at(file: impl AsRef<Path>, text: &[u8], offset: usize, message: impl fmt::Display) -> Self {
        let line = 1 + text.iter().take(offset).filter(|byte| **byte == b'\n').count();
        Self { line: Some(line), ..Self::new(file, message) }
    }
}
