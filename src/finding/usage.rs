//! What a written reproducer needs besides its sources and flags, as a finding keeps it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Attachment;
use crate::{
    ir::SourceFile,
    run::{FamilyFlags, Leeway, Usage},
};

/// The folder of a finding that holds its input files.
pub(crate) const INPUT: &str = "input";

/// A [`Usage`] whose files lie in a finding's folder.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct StoredUsage {
    /// Flags for one family of compilers only.
    #[serde(skip_serializing_if = "FamilyFlags::is_empty")]
    pub flags_for: FamilyFlags,
    /// The files that the programs read, under `input/`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub inputs: Vec<Attachment>,
    /// Their standard input.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stdin: Option<Attachment>,
    /// How their output is compared.
    pub leeway: Leeway,
}

impl StoredUsage {
    /// The files that a run reads.
    pub(crate) fn files(&self) -> impl Iterator<Item = &Attachment> {
        self.inputs.iter().chain(&self.stdin)
    }

    pub(super) fn files_mut(&mut self) -> impl Iterator<Item = &mut Attachment> {
        self.inputs.iter_mut().chain(&mut self.stdin)
    }
}

impl From<Usage> for StoredUsage {
    fn from(Usage { flags_for, inputs, stdin, leeway }: Usage) -> Self {
        let inputs = inputs.iter().map(|file| Attachment::new(format!("{INPUT}/{}", file.name), &file.text));
        let stdin = stdin.map(|text| Attachment::new("stdin.txt", &*text));
        Self { flags_for, inputs: inputs.collect(), stdin, leeway }
    }
}

impl From<&StoredUsage> for Usage {
    fn from(stored: &StoredUsage) -> Self {
        let input = |file: &Attachment| {
            let name = file.name.strip_prefix(INPUT)?.strip_prefix('/')?.trim_start_matches('/').to_owned();
            Some(Arc::new(SourceFile { name, text: file.text.clone() }))
        };
        Self {
            flags_for: stored.flags_for.clone(),
            inputs: stored.inputs.iter().filter_map(input).collect(),
            stdin: stored.stdin.as_ref().map(|file| Arc::new(file.text.clone())),
            leeway: stored.leeway.clone(),
        }
    }
}
