//! The sentence that a report opens with.

use super::{Overview, tables};

impl Overview {
    /// One sentence with the main numbers.
    pub(crate) fn headline(&self) -> String {
        let findings = tables::count(self.findings.len() as u64, "finding");
        let source = match (self.cells(), self.toolchains.len() as u64) {
            (0, _) => String::new(),
            (cells, toolchains) => {
                format!(
                    " from {} on {}",
                    tables::count(cells, "cell"),
                    tables::count(toolchains, "toolchain")
                )
            }
        };
        let undecided = match self.undecided_cells() {
            0 => String::new(),
            cells => format!(" {} undecided.", tables::count(cells, "failing cell")),
        };
        format!("{findings} ({} new){source}.{undecided}", self.new_findings().count())
    }
}
