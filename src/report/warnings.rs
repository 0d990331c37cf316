//! What `check` found, in a compiler's style and as JSON.

use std::fmt::Write;

use serde::Serialize;

use super::advice::{notes, one_line};
use crate::{
    check::{CheckResult, Warning},
    hazard::HazardKind,
    known::Advice,
};

/// How many names a remark lists.
const NAMED: usize = 5;

/// What a place resembles, on which toolchains.
pub(super) fn headline(warning: &Warning) -> String {
    let variables: Vec<_> = warning.variables.iter().map(|name| format!("`{name}`")).collect();
    let subject =
        if variables.is_empty() { String::new() } else { format!("with {}, ", variables.join(", ")) };
    let what =
        if warning.advice.kind == HazardKind::Missing { "what is missing from" } else { "a known bug of" };
    one_line(&format!(
        "{subject}this resembles {what} {}: {}",
        warning.toolchains.join(", "),
        warning.advice.title
    ))
}

/// A warning and its notes for each place.
pub(crate) fn warnings_text(result: &CheckResult) -> String {
    let mut text = String::new();
    for warning in &result.warnings {
        let place = format!("{}:{}", one_line(&warning.place.file.to_string_lossy()), warning.place.line);
        let _ = writeln!(text, "{place}: warning: {} [{}]", headline(warning), one_line(&warning.advice.id));
        notes(&warning.advice).iter().for_each(|note| _ = writeln!(text, "{place}: note: {note}"));
    }
    text
}

/// A line for each place.
pub(crate) fn warnings_json(result: &CheckResult) -> serde_json::Result<String> {
    #[derive(Serialize)]
    struct PlaceLine<'w> {
        version: u32,
        file: std::borrow::Cow<'w, str>,
        line: u32,
        toolchains: &'w [String],
        variables: Vec<&'w String>,
        #[serde(flatten)]
        advice: &'w Advice,
    }
    let line = |Warning { place, advice, toolchains, variables }: &Warning| {
        let (file, variables) = (place.file.to_string_lossy(), variables.iter().collect());
        Ok(serde_json::to_string(&PlaceLine {
            version: 1,
            file,
            line: place.line,
            toolchains,
            variables,
            advice,
        })? + "\n")
    };
    result.warnings.iter().map(line).collect()
}

fn counted(count: usize, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}

fn some_of(names: impl ExactSizeIterator<Item = String>) -> String {
    let more = if names.len() > NAMED { format!(" and {} more", names.len() - NAMED) } else { String::new() };
    one_line(&(names.take(NAMED).collect::<Vec<_>>().join(", ") + &more))
}

/// What was read and judged, and what was not: a sentence each.
pub(crate) fn check_remarks(result: &CheckResult) -> Vec<String> {
    let survey = &result.survey;
    let mut remarks = vec![format!(
        "{} in {} of {}, with {}.",
        counted(result.warnings.len(), "warning"),
        counted(survey.files, "file"),
        counted(survey.lines, "line"),
        counted(survey.directives, "directive")
    )];
    if !survey.dialects.is_empty() {
        let judged = counted(result.judged, "hazard");
        remarks.push(format!(
            "Judged {judged} that these toolchains may have; {} could not be judged from text.",
            survey.unjudged.len()
        ));
    }
    if !result.unserved.is_empty() {
        let dialects = some_of(result.unserved.iter().map(ToString::to_string));
        remarks.push(format!("No toolchain here builds {dialects}, so nothing is said of that code."));
    }
    if !survey.skipped.is_empty() {
        let places =
            some_of(survey.skipped.iter().map(|place| format!("{}:{}", place.file.display(), place.line)));
        remarks.push(format!(
            "Not read: {} under conditionals that are off or depend on the compiler ({places}). Set macros with --flags.",
            counted(survey.skipped.len(), "directive")
        ));
    }
    if !survey.absent.is_empty() {
        let names = some_of(survey.absent.iter().cloned());
        remarks.push(format!(
            "Not found, so what they declare has no type here: {names}. Name their folders too."
        ));
    }
    remarks
}
