//! What a user is told of a hazard: what it is, and what to write instead.

use std::{borrow::Cow, collections::BTreeMap, sync::LazyLock};

use regex::Regex;
use serde::Serialize;

use crate::{
    finding::{BugStatus, Control, Finding, pages::words},
    hazard::{Hazard, HazardKind},
    run::Outcome,
};

/// Where in its witness a message points, which would be taken for a place in the user's code.
static PLACE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:(?:\S+:\d+|loc\(\S+\)|(?i:error|warning)): )+").expect("a valid pattern")
});

/// Findings by id.
pub(crate) type FindingsById = BTreeMap<String, Cow<'static, Finding>>;

/// A hazard in a user's terms.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Advice {
    /// The id of its finding, or its own if it has none.
    #[serde(rename = "finding")]
    pub id: String,
    pub kind: HazardKind,
    /// What goes wrong.
    pub title: String,
    pub outcome: Outcome,
    pub message: String,
    /// What must meet for it to strike.
    pub pattern: String,
    pub ticket: Option<String>,
    pub status: Option<BugStatus>,
    pub fixed_in: Option<String>,
    /// Changes that cure it, in the names of its reproducer. Those that keep a program's meaning come first.
    pub workarounds: Vec<String>,
    /// Whether `offsmith replay` knows its id.
    #[serde(skip)]
    pub has_finding: bool,
}

impl Advice {
    pub(crate) fn of(hazard: &Hazard, findings: &FindingsById) -> Self {
        let finding = hazard.finding.as_ref().and_then(|id| findings.get(id));
        // A hazard may be its finding's bug in another disguise, or in the other language.
        let is_own = |finding: &&Cow<'_, Finding>| finding.signature() == hazard.signature();
        let mut controls: Vec<&Control> = finding.into_iter().flat_map(|finding| &finding.controls).collect();
        controls.sort_by_key(|control| control.kind.starts_with("remove"));
        let mut workarounds: Vec<_> = controls.iter().map(|control| control.description.clone()).collect();
        if workarounds.is_empty() {
            workarounds.push(format!("do without {}", hazard.cured_terms().join(" or ")));
        }
        let said = PLACE.replace(&hazard.message, "");
        let title = match (finding.filter(is_own), hazard.kind) {
            (_, HazardKind::Missing) => format!("not supported: {said}"),
            (Some(finding), _) => finding.statement().to_owned(),
            (None, _) => format!("{}: {said}", words::kind(hazard.outcome).to_lowercase()),
        };
        let tracking = finding.map(|finding| &finding.tracking);
        Self {
            id: hazard.finding.clone().unwrap_or_else(|| hazard.id.clone()),
            kind: hazard.kind,
            title,
            outcome: hazard.outcome,
            message: hazard.message.clone(),
            pattern: hazard.pattern.to_string(),
            ticket: tracking.and_then(|tracking| tracking.ticket.clone()),
            status: tracking.map(|tracking| tracking.status),
            fixed_in: tracking.and_then(|tracking| tracking.fixed_in.clone()),
            workarounds,
            has_finding: finding.is_some(),
        }
    }
}
