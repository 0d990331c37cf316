//! When two reproducers show one bug.

use std::cell::OnceCell;

use super::{Finding, Listing, SetAside};
use crate::{grammar::Catalog, hazard::Hazard, run::Signature};

/// The family and signature, which all copies of one bug have in common.
pub(crate) fn kinship(finding: &Finding) -> (String, Signature) {
    (finding.family().to_owned(), finding.signature())
}

/// A finding, as it is compared with others.
pub(crate) struct Likeness<'f> {
    finding: &'f Finding,
    catalog: &'f Catalog,
    /// Deriving them takes milliseconds, and a report compares every pair.
    hazards: OnceCell<Vec<Hazard>>,
}

impl<'f> Likeness<'f> {
    pub(crate) fn of(finding: &'f Finding, catalog: &'f Catalog) -> Self {
        Self { finding, catalog, hazards: OnceCell::new() }
    }

    /// Whether it and another with the same [`kinship`] are one bug.
    pub(crate) fn is_same_bug(&self, other: &Self) -> bool {
        let (a, b) = (self.finding, other.finding);
        let is_copy = a.id == b.id || is_same_program(a, b);
        is_unsupported(a) == is_unsupported(b) && (is_copy || self.is_disguise_of(other))
    }

    /// Whether triage would have taken one for a duplicate of the other.
    fn is_disguise_of(&self, other: &Self) -> bool {
        // Stored findings have had no experiments, so across models only a message that names a cause can join them.
        let model = |likeness: &Self| likeness.finding.reproducer.dialect.model();
        if model(self) != model(other) && !self.finding.signature().is_specific() {
            return false;
        }
        let is_known =
            |ours: &Hazard| other.hazards().iter().any(|theirs| ours.is_same_bug(theirs, self.catalog));
        self.hazards().iter().any(is_known)
    }

    fn hazards(&self) -> &[Hazard] {
        self.hazards.get_or_init(|| self.finding.hazards(self.catalog))
    }
}

/// Whether a result for one finding's reproducer is a result for the other's.
pub(crate) fn is_same_program(a: &Finding, b: &Finding) -> bool {
    is_same_listing(&a.reproducer, &b.reproducer)
        && (&a.includes, &a.flags, &a.usage) == (&b.includes, &b.flags, &b.usage)
}

pub(super) fn is_same_listing(a: &Listing, b: &Listing) -> bool {
    let texts = |listing| Listing::files(listing).map(|file| &file.text);
    (a.dialect, a.compile_only) == (b.dialect, b.compile_only) && texts(a).eq(texts(b))
}

pub(super) fn is_unsupported(finding: &Finding) -> bool {
    matches!(finding.set_aside, Some(SetAside::Unsupported(_)))
}
