//! What a program asks of a toolchain, in a form that outlives the grammar.

use serde::{Deserialize, Serialize};

use crate::ir::Version;

/// The features that decide where a program has a meaning, and which compilers owe it one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Needs {
    /// The newest version of the specification that it needs, with a feature that does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<(Version, String)>,
    /// A feature outside the base language's standard.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extension: Option<String>,
    /// A feature that has no meaning on the CPU device.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub real_device: Option<String>,
    /// Whether its output depends on the device having memory of its own.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub separate_memory: bool,
}

impl Needs {
    /// Those of two programs together.
    pub fn and(self, other: Self) -> Self {
        Self {
            version: self.version.max(other.version),
            extension: self.extension.or(other.extension),
            real_device: self.real_device.or(other.real_device),
            separate_memory: self.separate_memory || other.separate_memory,
        }
    }
}
