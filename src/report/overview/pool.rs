//! Hundreds of findings have the same support files, which a report keeps in memory once.

use std::{collections::HashMap, mem};

use bstr::BString;

use crate::finding::Finding;

/// The contents of support files. A finding that has given them up holds a number in place of each.
#[derive(Debug, Default)]
pub(super) struct SupportPool(HashMap<BString, BString>);

impl SupportPool {
    pub(super) fn take_from(&mut self, finding: &mut Finding) {
        for file in &mut finding.support {
            let number = self.0.len().to_string().into();
            file.text = self.0.entry(mem::take(&mut file.text)).or_insert(number).clone();
        }
    }

    pub(super) fn restore(&self, mut finding: Finding) -> Finding {
        for file in &mut finding.support {
            let (text, _) =
                self.0.iter().find(|(_, number)| **number == file.text).expect("the file was taken");
            file.text = text.clone();
        }
        finding
    }
}
