//! When two reproducers show one bug.

use std::collections::BTreeSet;

use super::{Finding, Listing, SetAside};
use crate::run::Signature;

/// Things that are true of a program, such as a feature or a clause on a construct.
pub type Facts = BTreeSet<String>;

/// The family and signature, which all copies of one bug have in common.
pub fn kinship(finding: &Finding) -> (String, Signature) {
    let family = finding.home().map_or(&finding.toolchain, |row| &row.toolchain.family);
    (family.clone(), finding.signature())
}

/// Whether two findings with the same [`kinship`] are one bug.
pub fn is_same_bug(a: &Finding, b: &Finding) -> bool {
    let is_copy = a.id == b.id || is_same_program(a, b);
    is_unsupported(a) == is_unsupported(b) && (is_copy || is_disguise(a, b) || is_disguise(b, a))
}

/// Whether triage would have taken `later` for a duplicate, had it known `earlier`.
fn is_disguise(later: &Finding, earlier: &Finding) -> bool {
    later.triggers.first().is_some_and(|trigger| {
        let cures = later.controls.iter().map(|control| control.kind.clone()).collect();
        let (signature, is_unsupported) = (later.signature(), is_unsupported(later));
        Newcomer { signature, facts: trigger.clone(), trigger: trigger.clone(), cures, is_unsupported }
            .is_disguise_of(earlier)
    })
}

/// Whether a result for one finding's reproducer is a result for the other's.
pub fn is_same_program(a: &Finding, b: &Finding) -> bool {
    is_same_listing(&a.reproducer, &b.reproducer) && (&a.includes, &a.flags) == (&b.includes, &b.flags)
}

pub(super) fn is_same_listing(a: &Listing, b: &Listing) -> bool {
    let texts = |listing| Listing::files(listing).map(|file| &file.text);
    (a.dialect, a.compile_only) == (b.dialect, b.compile_only) && texts(a).eq(texts(b))
}

pub(super) fn is_unsupported(finding: &Finding) -> bool {
    matches!(finding.set_aside, Some(SetAside::Unsupported(_)))
}

/// A new reproducer, as far as it is compared with known ones.
#[derive(Clone, Debug)]
pub struct Newcomer {
    /// How it fails.
    pub signature: Signature,
    /// All that it has.
    pub facts: Facts,
    /// What of that the failure needs.
    pub trigger: Facts,
    /// The kinds of its controls.
    pub cures: Vec<String>,
    /// Whether it needs a feature that the compiler does not claim.
    pub is_unsupported: bool,
}

impl Newcomer {
    /// Whether it shows the same bug as a finding.
    ///
    /// Both are minimal, so each needs all that it has. They are one bug if the same change cures both
    /// and one has what the other needs. Where the message names a cause, either will do; and so will
    /// the same controls throughout, if they are several or the triggers have half their facts in common.
    pub fn is_disguise_of(&self, known: &Finding) -> bool {
        if known.signature() != self.signature || is_unsupported(known) != self.is_unsupported {
            return false;
        }
        let ours = &self.cures.iter().collect::<Vec<_>>()[..];
        let theirs: Vec<_> = known.controls.iter().map(|control| &control.kind).collect();
        let cures = |first: Option<&&String>, all: &[&String]| first.is_some_and(|first| all.contains(first));
        let shares_a_cure = cures(ours.first(), &theirs) || cures(theirs.first(), ours);
        let contains = known
            .triggers
            .iter()
            .any(|trigger| trigger.is_subset(&self.facts) || self.trigger.is_subset(trigger));
        let is_same_pattern = known.triggers.contains(&self.trigger);
        let resembles =
            |trigger: &Facts| 2 * (trigger & &self.trigger).len() >= (trigger | &self.trigger).len();
        match (shares_a_cure, contains) {
            (true, true) => true,
            (true, false) => {
                self.signature.is_specific()
                    || (ours == theirs && (ours.len() > 1 || known.triggers.iter().any(resembles)))
            }
            (false, true) if ours.is_empty() || theirs.is_empty() => {
                is_same_pattern || self.signature.is_specific()
            }
            (false, true) => self.signature.is_specific() || ours.iter().any(|cure| theirs.contains(cure)),
            (false, false) => false,
        }
    }
}
