//! The description of a toolchain that results keep.

use std::{collections::BTreeMap, sync::Arc};

use serde::{Deserialize, Serialize};

use super::banner::commit;
use crate::ir::{Dialect, Frontend, Version};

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

    /// The name of GCC's offload compiler for it.
    pub(super) fn gcc_triple(self) -> Option<&'static str> {
        match self {
            Self::Nvptx => Some("nvptx-none"),
            Self::Amdgcn => Some("amdgcn-amdhsa"),
            Self::Host | Self::Cpu | Self::Spir64 => None,
        }
    }

    /// The names that LLVM's releases have given to its device run-time library.
    pub(super) fn llvm_device_libraries(self) -> &'static [&'static str] {
        match self {
            Self::Nvptx => &[
                "nvptx64-nvidia-cuda/libompdevice.a",
                "libomptarget-nvptx-sm_80.bc",
                "libomptarget-nvptx.bc",
            ],
            Self::Amdgcn => &[
                "amdgcn-amd-amdhsa/libompdevice.a",
                "libomptarget-amdgpu-gfx90a.bc",
                "libomptarget-amdgpu.bc",
            ],
            Self::Host | Self::Cpu | Self::Spir64 => &[],
        }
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

/// A compiler for each dialect. Thousands of rows in a report have the same few, and share them.
pub(crate) type CompilerTable = Arc<BTreeMap<Dialect, CompilerRecord>>;

/// A toolchain as results describe it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolchainRecord {
    /// Its name.
    pub name: String,
    /// The code base that it shares with others.
    pub family: String,
    /// The compiler's release, such as `12.2.0`.
    pub release: String,
    /// A digest of its files, flags, modules and settings; the same on every node.
    pub identity: String,
    /// Where it runs regions.
    pub target: Target,
    /// Its memory mode.
    pub memory: Memory,
    /// The compiler of each dialect that works.
    pub compilers: CompilerTable,
    /// The C++ compiler of each dialect that has one.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub cxx: CompilerTable,
    /// What `--flags` added to the toolchain that the start of its name stands for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub added_flags: Vec<String>,
    /// The environment modules that are loaded.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub modules: Vec<String>,
    /// The run-time settings that its preset lists as needed to reproduce a result.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub environment: BTreeMap<String, String>,
    /// The names of the other variables that the site sets. Release 0.1.0 kept them in `environment`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub withheld: Option<Vec<String>>,
    /// The run-time libraries that its programs load, with digests of their contents. Only the system's have a path.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub libraries: BTreeMap<String, String>,
    /// The GPU's model and architecture.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gpu: Option<String>,
    /// The GPUs that runs are spread over; each run sees one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub visible_gpus: Vec<String>,
    /// The machine's name.
    pub node: String,
}

impl ToolchainRecord {
    /// One of its compilers.
    pub fn compiler(&self, dialect: Dialect, frontend: Frontend) -> Option<&CompilerRecord> {
        if frontend == Frontend::Cxx { &self.cxx } else { &self.compilers }.get(&dialect)
    }

    /// The commit that its compilers were built from, where their banner says.
    pub fn commit(&self) -> Option<&str> {
        self.compilers.values().find_map(|compiler| commit(&compiler.version))
    }

    /// Its family and release, with any commit: `gcc 16.0.0 at 0c1d2e3f4a`.
    pub fn build(&self) -> String {
        let commit = self.commit().map(|commit| format!(" at {commit}"));
        format!("{} {}{}", self.family, self.release, commit.unwrap_or_default())
    }

    /// What decides whether a known result holds for it, such as `16.2.0 nvptx separate -O2`. A
    /// development build has none: its release number says nothing of what was added yesterday.
    pub fn setting(&self, dialect: Dialect) -> Option<String> {
        let compiler = self.compilers.get(&dialect)?;
        let is_marked = ["experimental", "prerelease", "git", "trunk", "(++", "-rc"]
            .iter()
            .any(|mark| compiler.version.contains(mark));
        // GCC and LLVM both number their first release of a year N.1.
        let is_early = self.release.split('.').nth(1) == Some("0");
        let level = compiler.flags.iter().rfind(|flag| flag.starts_with("-O")).map_or("-O0", String::as_str);
        (!is_marked && !is_early).then(|| format!("{} {} {} {level}", self.release, self.target, self.memory))
    }
}

/// How a toolchain compiles one dialect.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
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
