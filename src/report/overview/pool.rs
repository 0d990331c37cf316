//! Hundreds of findings have the same support files and compilers, which a report keeps in memory once.

use std::{
    collections::{HashMap, HashSet},
    mem,
};

use bstr::BString;

use crate::{finding::Finding, toolchain::CompilerTable};

/// What findings have in common.
#[derive(Debug, Default)]
pub(super) struct SupportPool {
    /// The contents of support files. A finding that has given them up holds a number in place of each.
    files: HashMap<BString, BString>,
    compilers: HashSet<CompilerTable>,
}

impl SupportPool {
    pub(super) fn take_from(&mut self, finding: &mut Finding) {
        for file in &mut finding.support {
            let number = self.files.len().to_string().into();
            file.text = self.files.entry(mem::take(&mut file.text)).or_insert(number).clone();
        }
        for row in finding.all_rows_mut() {
            for table in [&mut row.toolchain.compilers, &mut row.toolchain.cxx] {
                match self.compilers.get(table) {
                    Some(shared) => *table = shared.clone(),
                    None => drop(self.compilers.insert(table.clone())),
                }
            }
        }
    }

    pub(super) fn restore(&self, mut finding: Finding) -> Finding {
        for file in &mut finding.support {
            let (text, _) =
                self.files.iter().find(|(_, number)| **number == file.text).expect("the file was taken");
            file.text = text.clone();
        }
        finding
    }
}
