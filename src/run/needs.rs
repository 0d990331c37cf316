//! Results that say nothing about a toolchain, because of what the program needs.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Execution, Outcome};
use crate::{
    grammar::{Catalog, Feature},
    ir::{Dialect, GpuVendor, Leaf, Meaning, Program, Requirement, Stmt, Trait, Version},
    toolchain::{Memory, Target, Toolchain},
};

/// The features that decide where a program has a meaning, and which compilers owe it one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Needs {
    /// The newest version of the specification that it needs, with a feature that does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<(Version, String)>,
    /// The same among the features that bring no new word. An older compiler accepts those, and follows an older rule.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<(Version, String)>,
    /// A feature outside the base language's standard.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extension: Option<String>,
    /// A feature that has no meaning on the CPU device.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub real_device: Option<String>,
    /// Whether its output depends on the device having memory of its own.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub separate_memory: bool,
    /// Whose GPU it names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gpu: Option<GpuVendor>,
    /// Whether it shuts its device down, which is undefined where that is the host (OpenACC 3.3, 3.2.8).
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub shuts_down: bool,
    /// What it requires of its device.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub requirement: Option<Requirement>,
}

impl Needs {
    /// Those of two programs together.
    pub fn and(self, other: Self) -> Self {
        Self {
            version: self.version.max(other.version),
            rule: self.rule.max(other.rule),
            extension: self.extension.or(other.extension),
            real_device: self.real_device.or(other.real_device),
            separate_memory: self.separate_memory || other.separate_memory,
            gpu: self.gpu.or(other.gpu),
            shuts_down: self.shuts_down || other.shuts_down,
            requirement: self.requirement.max(other.requirement),
        }
    }

    /// Those of a program, given the `traits` that executing it showed.
    pub fn of(catalog: &Catalog, program: &Program, traits: &BTreeSet<Trait>) -> Self {
        let names = catalog.features(program, traits);
        let features = || names.iter().filter_map(|name| catalog.feature(name));
        let first = |test: fn(&&Feature) -> bool| features().find(test).map(|feature| feature.name.clone());
        let newest = |test: fn(&&Feature) -> bool| {
            let since = |feature: &Feature| Some((feature.since(program.dialect)?, feature.name.clone()));
            features().filter(test).filter_map(since).max()
        };
        let is_league = |stmt: &&Stmt| stmt.directive().is_some_and(|directive| directive.has(Leaf::Teams));
        let league = catalog
            .meaning(program.dialect, Meaning::Construct(Leaf::Teams))
            .filter(|_| program.host_regions().iter().any(is_league))
            .map(|teams| (Version::HOST_TEAMS, teams.name.clone()));
        Self {
            version: newest(|_| true).max(league),
            rule: newest(|feature| feature.is_only_a_rule()),
            extension: first(|feature| feature.extension),
            real_device: first(|feature| !feature.cpu_device),
            separate_memory: traits.contains(&Trait::SeparateMemory),
            gpu: program.named_vendors().next(),
            shuts_down: program.device_controls().any(|directive| directive.has(Leaf::AccShutdown)),
            requirement: program.requirement(),
        }
    }

    /// Why `outcome` does not count on a toolchain, and what it is instead.
    ///
    /// A run means nothing where the program has no defined result. A refusal is `unsupported` where the
    /// compiler does not claim a feature. What it has accepted it must get right, unless that rests on a newer rule.
    pub fn excuse(
        &self,
        dialect: Dialect,
        toolchain: &Toolchain,
        outcome: Outcome,
    ) -> Option<(Outcome, String)> {
        if let Some(named) = self.gpu.filter(|named| gpu_vendor(toolchain) != Some(*named)) {
            return Some((Outcome::NotApplicable, format!("it needs a device of type {named}")));
        }
        let shares_all = matches!(toolchain.memory, Memory::Unified | Memory::Shared);
        if self.requirement == Some(Requirement::UnifiedSharedMemory) && !shares_all {
            return Some((Outcome::NotApplicable, "it needs unified memory".to_owned()));
        }
        // Run-time libraries leave out the devices that do not meet a requirement.
        if let Some(unmet) = self.requirement.filter(|_| outcome == Outcome::HostFallback) {
            return Some((Outcome::Unsupported, format!("the device does not offer `{unmet}`")));
        }
        if outcome.executed() || outcome == Outcome::HostFallback {
            if self.shuts_down && toolchain.target == Target::Host {
                return Some((Outcome::NotApplicable, "the host cannot be shut down".to_owned()));
            }
            if self.separate_memory && toolchain.memory != Memory::Separate {
                return Some((Outcome::NotApplicable, "it needs separate memory".to_owned()));
            }
            if let Some(feature) = self.real_device.as_ref().filter(|_| toolchain.is_cpu_device()) {
                return Some((Outcome::NotApplicable, format!("{feature} has no meaning on the CPU device")));
            }
        }
        if !outcome.is_failure() || matches!(outcome, Outcome::Ice | Outcome::CompileTimeout) {
            return None;
        }
        self.unclaimed(dialect, toolchain, outcome).map(|(_, reason)| (Outcome::Unsupported, reason))
    }

    /// These without what depends on a compiler's claims, so that any failure stands.
    pub(crate) fn without_claims(&self) -> Self {
        Self { version: None, rule: None, extension: None, ..self.clone() }
    }

    /// A feature that a toolchain does not claim and that may explain `outcome`, with a sentence that says so.
    pub(crate) fn unclaimed(
        &self,
        dialect: Dialect,
        toolchain: &Toolchain,
        outcome: Outcome,
    ) -> Option<(&str, String)> {
        let newest = if outcome.executed() { &self.rule } else { &self.version };
        match (newest, toolchain.claimed(dialect), &self.extension) {
            (Some((version, feature)), Some(claimed), _) if *version > claimed => {
                let model = dialect.model();
                Some((feature, format!("{feature} is {model} {version}, and the compiler claims {claimed}")))
            }
            (_, _, Some(feature)) => Some((feature, format!("{feature} is an extension"))),
            _ => None,
        }
    }
}

/// The type by which OpenACC knows a toolchain's device. GCC's CPU device poses as NVIDIA's.
pub(crate) fn gpu_vendor(toolchain: &Toolchain) -> Option<GpuVendor> {
    match toolchain.target {
        Target::Nvptx => Some(GpuVendor::Nvidia),
        Target::Amdgcn => Some(GpuVendor::Radeon),
        _ => toolchain.is_cpu_device().then_some(GpuVendor::Nvidia),
    }
}

impl Execution {
    /// This result with [`Needs::excuse`] applied.
    pub fn excused(self, needs: &Needs, dialect: Dialect, toolchain: &Toolchain) -> Self {
        match needs.excuse(dialect, toolchain, self.outcome) {
            None => self,
            Some((outcome @ Outcome::Unsupported, reason)) => {
                Self { outcome, message: format!("{reason}; {}: {}", self.outcome, self.message), ..self }
            }
            Some((outcome, message)) => Self { outcome, message, mismatch: None, ..self },
        }
    }
}
