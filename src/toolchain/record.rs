//! The description of a toolchain that results keep.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::ir::{Dialect, Version};

/// Where a toolchain runs offloaded regions.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Target {
    /// On the host, in the host's memory.
    Host,
    /// On the CPU, in separate memory.
    Cpu,
    /// On an NVIDIA GPU.
    Nvptx,
    /// On an AMD GPU.
    Amdgcn,
    /// On an Intel GPU.
    Spir64,
}

impl Target {
    /// Whether this is a real accelerator.
    pub fn is_gpu(self) -> bool {
        !matches!(self, Self::Host | Self::Cpu)
    }
}

/// How much memory the host and the device share.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Memory {
    /// Nothing: data moves only as the directives say.
    Separate,
    /// What is dynamically allocated.
    Managed,
    /// Everything, with a device.
    Unified,
    /// Everything, because regions run on the host.
    Shared,
}

/// A toolchain as results describe it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolchainRecord {
    /// Its name.
    pub name: String,
    /// The code base that it shares with others.
    pub family: String,
    /// The compiler's release, such as `12.2.0`.
    pub release: String,
    /// A digest of versions, flags, modules and settings; the same on every node.
    pub identity: String,
    /// Where it runs regions.
    pub target: Target,
    /// Its memory mode.
    pub memory: Memory,
    /// The compiler of each dialect that works.
    pub compilers: BTreeMap<Dialect, CompilerRecord>,
    /// The environment modules that are loaded.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub modules: Vec<String>,
    /// The variables that are set for it.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub environment: BTreeMap<String, String>,
    /// The GPU's model and architecture.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gpu: Option<String>,
    /// The GPUs that runs are spread over; each run sees one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub visible_gpus: Vec<String>,
    /// The machine's name.
    pub node: String,
}

/// How a toolchain compiles one dialect.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CompilerRecord {
    /// The driver.
    pub command: String,
    /// The line of its banner that gives the full version.
    pub version: String,
    /// The flags for compiling and linking.
    pub flags: Vec<String>,
    /// The version of the specification that it claims.
    pub claimed: Option<Version>,
}
