//! What `check` found, as SARIF 2.1.0.

use std::{collections::BTreeMap, os::unix::ffi::OsStrExt, path::Path};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};

use super::{
    advice::notes,
    warnings::{check_remarks, headline},
};
use crate::{
    check::{CheckResult, Warning},
    known::Advice,
};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

fn artifact(file: &Path) -> Value {
    let path = percent_encode(file.as_os_str().as_bytes(), ESCAPED);
    json!({ "uri": if file.is_absolute() { format!("file://{path}") } else { path.to_string() } })
}

/// In a message, braces would be placeholders and brackets a link.
fn message(text: &str) -> Value {
    let text = text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    json!({ "text": text.replace('{', "{{").replace('}', "}}") })
}

fn rule(advice: &Advice) -> Value {
    let plain = |text: &str| json!({ "text": text.replace('{', "{{").replace('}', "}}") });
    json!({
        "id": advice.id,
        "shortDescription": plain(&advice.title),
        "help": plain(&notes(advice).join("\n")),
        "properties": { "kind": advice.kind, "ticket": advice.ticket },
    })
}

/// The log of one run, which has a rule for each finding.
pub(crate) fn sarif(result: &CheckResult) -> String {
    let rules: BTreeMap<_, _> =
        result.warnings.iter().map(|warning| (&warning.advice.id, &warning.advice)).collect();
    let entry = |warning: &Warning| {
        let (file, line) = (artifact(&warning.place.file), warning.place.line);
        json!({
            "ruleId": warning.advice.id,
            "ruleIndex": rules.keys().position(|id| **id == warning.advice.id),
            "level": "warning",
            "message": message(&[vec![headline(warning)], notes(&warning.advice)].concat().join("\n")),
            "locations": [{ "physicalLocation": { "artifactLocation": file, "region": { "startLine": line } } }],
            "properties": { "toolchains": warning.toolchains },
        })
    };
    let problems = result.survey.problems.iter().map(|problem| ("error", problem.to_string()));
    let notifications = problems.chain(check_remarks(result).into_iter().map(|remark| ("note", remark)));
    let log = json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "offsmith",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": rules.values().map(|advice| rule(advice)).collect::<Vec<_>>(),
            } },
            "invocations": [{
                "executionSuccessful": result.survey.problems.is_empty(),
                "toolExecutionNotifications":
                    notifications.map(|(level, text)| json!({ "level": level, "message": message(&text) })).collect::<Vec<_>>(),
            }],
            "results": result.warnings.iter().map(entry).collect::<Vec<_>>(),
        }],
    });
    format!("{log:#}\n")
}
