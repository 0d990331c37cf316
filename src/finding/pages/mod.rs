//! The files that present one finding.

mod readme;
pub(crate) mod scripts;
pub(crate) mod version1;
pub(crate) mod words;

use crate::finding::{Attachment, Finding};

/// A finding's README, and its test script for other reducers.
pub fn pages(finding: &Finding) -> Vec<Attachment> {
    let script = scripts::interestingness(finding).map(|text| Attachment::new("test.sh", text));
    [Attachment::new("README.md", readme::readme(finding))].into_iter().chain(script).collect()
}
