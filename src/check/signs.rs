//! Which hazards can be judged from text, and by what.
//!
//! A witness is written out and read back like any source. If it then lacks its own pattern, the pattern needs
//! something that text does not show. The same reading of the corpus's controls shows where a pattern is too wide.

use std::sync::Arc;

use bstr::BString;

use super::{reader::UNKNOWN, reading::outlines, text::Codebase};
use crate::{
    emit,
    finding::Finding,
    grammar::Catalog,
    hazard::{Hazard, Resemblance},
    ir::{Dialect, Language, Meaning, SourceFile},
};

/// A hazard, with what shows it in text if anything does.
pub(super) type Sign = (Arc<Hazard>, Option<Resemblance>);

/// Those of the `hazards` of one dialect. `findings` have the controls.
pub(super) fn signs(
    hazards: &[Arc<Hazard>],
    findings: &[&Finding],
    dialect: Dialect,
    catalog: &Catalog,
) -> Vec<Sign> {
    let hazards: Vec<_> = hazards.iter().filter(|hazard| hazard.dialect() == dialect).collect();
    let findings: Vec<_> = findings.iter().filter(|finding| finding.reproducer.dialect == dialect).collect();
    let controls: Vec<_> = findings
        .iter()
        .flat_map(|finding| finding.controls.iter().map(move |control| (**finding, control)))
        .collect();
    let witnesses = hazards.iter().map(|hazard| {
        let files = hazard.witness(catalog).map(|witness| emit::standalone(&witness)).unwrap_or_default();
        joined(files.iter().map(|file| &file.text))
    });
    let passing =
        controls.iter().map(|(_, control)| joined(control.listing.sources.iter().map(|file| &file.text)));
    let reproducers =
        findings.iter().map(|finding| joined(finding.reproducer.sources.iter().map(|file| &file.text)));
    let suffix = if dialect.language() == Language::C { "c" } else { "f90" };
    let files = witnesses
        .chain(reproducers)
        .chain(passing)
        .zip(0..)
        .map(|(text, number)| SourceFile { name: format!("{number}.{suffix}"), text });
    let read = outlines(&Codebase::of_files(files), dialect, catalog);
    let (witnesses, rest) = read.split_at(hazards.len());
    let (reproducers, passing) = rest.split_at(findings.len());

    let is_usable = |term: &str| {
        let meaning = catalog.feature(term).map(|feature| feature.meaning);
        !matches!(meaning, Some(Meaning::Type(UNKNOWN) | Meaning::Unary(_) | Meaning::Binary(_)))
    };
    let sign = |(hazard, witness): (&&Arc<Hazard>, &Option<_>)| {
        // A control says nothing of a hazard that its toolchain does not have.
        let tells = |finding: &Finding| {
            let home = finding.home().map(|row| &row.toolchain).filter(|home| home.family == hazard.family);
            home.is_some_and(|home| hazard.on_record(home) != Some(false))
        };
        let evidence = controls.iter().zip(passing).filter(|((finding, _), _)| tells(finding));
        let evidence: Vec<_> = evidence.filter_map(|(_, outline)| outline.as_ref()).collect();
        let witness = witness.as_ref().filter(|_| hazard.is_avoidable(catalog));
        let own = findings.iter().position(|finding| hazard.finding.as_ref() == Some(&finding.id));
        let reproducer = own.and_then(|at| reproducers[at].as_ref());
        let resemblance = witness.and_then(|witness| {
            Resemblance::learn(hazard, (witness, reproducer), &evidence, &is_usable, catalog)
        });
        (Arc::clone(hazard), resemblance)
    };
    hazards.iter().zip(witnesses).map(sign).collect()
}

/// A program's files as one.
fn joined<'t>(texts: impl Iterator<Item = &'t BString>) -> BString {
    bstr::join("\n", texts).into()
}
