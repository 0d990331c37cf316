//! A report as static pages. Each holds its own style and script, so it opens from disk or from mail.
//!
//! Maud escapes all that is spliced in; only the two built-in files are spliced in unescaped.

mod chart;
mod features;
mod finding;
mod index;
mod parts;

pub(super) use finding::finding;
pub(crate) use parts::INDEX;
use parts::{PARITY, SUPPORT, page};

use super::overview::Overview;
use crate::finding::Attachment;

/// The pages that are not about one finding.
pub(super) fn site(overview: &Overview) -> [Attachment; 3] {
    [
        Attachment::new(PARITY, page("Parity", Some(PARITY), features::parity(overview))),
        Attachment::new(SUPPORT, page("Support", Some(SUPPORT), features::support(overview))),
        Attachment::new(INDEX, page("Findings", Some(INDEX), index::index(overview))),
    ]
}
