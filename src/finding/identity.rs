//! When two reproducers show one bug.

use super::{Finding, Listing, SetAside};
use crate::{grammar::Catalog, run::Signature};

/// The family and signature, which all copies of one bug have in common.
pub(crate) fn kinship(finding: &Finding) -> (String, Signature) {
    (finding.family().to_owned(), finding.signature())
}

/// Whether two findings with the same [`kinship`] are one bug.
pub(crate) fn is_same_bug(a: &Finding, b: &Finding) -> bool {
    let is_copy = a.id == b.id || is_same_program(a, b);
    is_unsupported(a) == is_unsupported(b) && (is_copy || is_disguise(a, b))
}

/// Whether triage would have taken one for a duplicate of the other.
fn is_disguise(a: &Finding, b: &Finding) -> bool {
    let catalog = Catalog::builtin();
    let (ours, theirs) = (a.hazards(&catalog), b.hazards(&catalog));
    ours.iter().any(|ours| theirs.iter().any(|theirs| ours.is_same_bug(theirs, &catalog)))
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
