//! Support tables for the terminal.

use std::fmt::Write;

use super::advice::{notes, one_line};
use crate::{
    grammar::Feature,
    hazard::HazardKind,
    ir::Dialect,
    known::Advice,
    probe::{Availability, ProbeAnswer, Probed, SupportTable},
};

fn works(probed: &Probed) -> bool {
    probed.outcome.passed()
}

/// For each dialect and toolchain: how many of `features` work, and a line for each that does not.
pub(crate) fn support_text(tables: &[SupportTable], features: &[(Dialect, Vec<&Feature>)]) -> String {
    let mut text = String::new();
    for (dialect, features) in features {
        let width = features.iter().map(|feature| feature.name.len()).max().unwrap_or(0);
        for table in tables {
            let Some(known) = table.features.get(dialect) else { continue };
            let probed: Vec<_> =
                features.iter().filter_map(|f| Some((&f.name, known.get(&f.name)?))).collect();
            let working = probed.iter().filter(|(_, probed)| works(probed)).count();
            let _ =
                writeln!(text, "{} {dialect}: {working} of {} features work", table.toolchain, probed.len());
            for (name, probed) in probed.into_iter().filter(|(_, probed)| !works(probed)) {
                let _ = match &probed.blocked_by {
                    Some(other) => writeln!(text, "  {name:width$}  unknown: its probe needs {other}"),
                    None => writeln!(text, "  {name:width$}  {}: {}", probed.outcome, probed.message),
                };
            }
        }
        let has_probe = |name: &str| {
            tables.iter().any(|t| t.features.get(dialect).is_some_and(|known| known.contains_key(name)))
        };
        let unprobed: Vec<&str> =
            features.iter().map(|f| f.name.as_str()).filter(|name| !has_probe(name)).collect();
        if !unprobed.is_empty() {
            let _ = writeln!(text, "No {dialect} case was found for: {}", unprobed.join(", "));
        }
        text.push('\n');
    }
    text
}

/// Each bug or refused use under a `heading`, with what to write instead.
pub(crate) fn bugs_text(heading: &str, known: &[Advice]) -> String {
    let mut text = format!("{}\n", one_line(heading));
    for advice in known {
        let kind = if advice.kind == HazardKind::Missing { "" } else { "bug: " };
        let _ = writeln!(text, "    {kind}{}", one_line(&advice.title));
        let lines = [format!("when: {}", one_line(&advice.pattern))].into_iter().chain(notes(advice));
        lines.for_each(|line| _ = writeln!(text, "      {line}"));
    }
    text
}

/// The answers for one question: a line for each toolchain and dialect, and what is known there.
pub(crate) fn answers_text(words: &str, answers: &[ProbeAnswer]) -> String {
    let mut text = format!("{}\n", one_line(words));
    for ProbeAnswer { toolchain, dialect, answer, outcome, message, known, .. } in answers {
        let is_plain_use_fine = outcome.is_some_and(|outcome| outcome.passed());
        let word = match answer {
            Availability::Works if known.is_empty() => "works",
            Availability::Works => "works, but not in every use",
            Availability::Missing => "missing",
            Availability::KnownBug if is_plain_use_fine => "known bug, in some uses",
            Availability::KnownBug => "known bug",
            Availability::Fails => "fails",
            Availability::Unknown => "unknown",
        };
        let detail = if message.is_empty() { String::new() } else { format!(": {message}") };
        text += &bugs_text(&format!("  {toolchain} {dialect}: {word}{detail}"), known);
    }
    text + "\n"
}
