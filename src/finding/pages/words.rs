//! What every presentation of a finding says about it, as plain text.

use std::sync::LazyLock;

use similar::{ChangeTag, TextDiff};

use crate::{
    finding::{Citation, Control, Finding, Listing, Optimisation, Reproduction, Row, SetAside, Standing},
    grammar::Catalog,
    ir::{Dialect, Frontend},
    run::{Leeway, Outcome, name_forms},
    toolchain::{Preset, Target, ToolchainRecord},
};

/// The grammars that give features their words. A finding may be read far from the user's own.
pub(crate) static CATALOG: LazyLock<Catalog> = LazyLock::new(Catalog::builtin);
/// Ends the title of a bug that needs no device.
pub(crate) const NO_OFFLOADING: &str = ", with no offloading";

/// The kind of bug that an outcome is.
pub(crate) fn kind(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::WrongAnswer => "Wrong answer",
        Outcome::Crash => "Crashes or aborts at run time",
        Outcome::RunError => "Run-time error",
        Outcome::Hang => "Hangs at run time",
        Outcome::Ice => "Internal compiler error",
        Outcome::CompileTimeout => "Does not finish compiling",
        Outcome::Rejected => "Rejects a legal program",
        Outcome::LinkError => "Does not link",
        _ => "No failure",
    }
}

/// The same for a finding, which says nothing of legality where that is in dispute.
pub(crate) fn kind_of(finding: &Finding) -> &'static str {
    match (finding.outcome, &finding.set_aside) {
        (Outcome::Rejected, Some(SetAside::Disputed(_))) => "The compilers disagree",
        (outcome, _) => kind(outcome),
    }
}

/// The name by which people know a family of compilers.
pub(crate) fn vendor(family: &str) -> String {
    Preset::built_in(family).map_or_else(|_| family.to_owned(), |preset| preset.title().to_owned())
}

/// `a`, `a and b`, `a, b and c`.
pub(crate) fn and(items: impl IntoIterator<Item = String>) -> String {
    match &Vec::from_iter(items)[..] {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        few => few.concat(),
    }
}

/// How a written program's output is compared, a sentence each.
pub(crate) fn leeway(finding: &Finding) -> Vec<String> {
    let usage = finding.usage.as_ref().filter(|_| finding.reproducer.expected.is_some());
    let Some(Leeway { tolerance, only, left_out, slack }) = usage.map(|usage| &usage.leeway) else {
        return Vec::new();
    };
    let sentences = [
        tolerance.map(|tolerance| format!("Reals may differ by a relative {tolerance:e}.")),
        only.as_ref().map(|only| format!("Only lines that match `{only}` are compared.")),
        (!left_out.is_empty()).then(|| format!("Lines like {} are left out.", name_forms(left_out))),
        (!slack.is_empty())
            .then(|| format!("Lines like {} are sensitive to rounding.", name_forms(slack.keys()))),
    ];
    sentences.into_iter().flatten().collect()
}

/// Where a toolchain runs regions.
pub(crate) fn device(toolchain: &ToolchainRecord) -> String {
    match (toolchain.target, &toolchain.gpu) {
        (Target::Host, _) => "the host".to_owned(),
        (Target::Cpu, _) => format!("a CPU device, {} memory", toolchain.memory),
        (_, Some(gpu)) => format!("{gpu}, {} memory", toolchain.memory),
        (target, None) => format!("{target}, {} memory", toolchain.memory),
    }
}

/// A cell of the matrix.
pub(crate) fn result(row: &Row) -> String {
    match (row.standing, row.outcome) {
        (Standing::Unknown, Outcome::Compiled) => "unknown (compiles; no device to run on)".to_owned(),
        (Standing::Correct, Outcome::Compiled) => "correct (compiles; not run)".to_owned(),
        (Standing::Unknown | Standing::FailsAnotherWay, outcome) => format!("{} ({outcome})", row.standing),
        (standing, _) => standing.to_string(),
    }
}

/// How reliably a failure shows.
pub(crate) fn reliability(reproduction: &Reproduction) -> String {
    let Reproduction { failures, runs, environments } = reproduction;
    let verdict = if reproduction.is_flaky() {
        format!("Flaky, in {:.0}% of runs", reproduction.rate() * 100.0)
    } else {
        "Confirmed".to_owned()
    };
    format!("{verdict}: it failed in {failures} of {runs} runs ({}).", environments.join("; "))
}

/// Why something is not reported as a bug.
pub(crate) fn set_aside(reason: &SetAside) -> String {
    match reason {
        SetAside::Unsupported(reason) => format!("Not a finding, but unsupported: {reason}."),
        SetAside::Disputed(what) => format!("Not a finding. {what}"),
        SetAside::SuspectOracle(evidence) => {
            format!("Not a finding: the expected result is suspect. {evidence}")
        }
    }
}

/// The evidence for a finding and no more, a sentence each.
pub(crate) fn evidence(finding: &Finding) -> Vec<String> {
    let mut sentences = vec![reliability(&finding.reproduction)];
    sentences.extend(finding.optimisation.iter().flat_map(Optimisation::sentences));
    let affected = || finding.rows(Standing::Incorrect);
    let on_gpu: Vec<_> = affected().filter(|row| row.toolchain.target.is_gpu()).collect();
    let on = |target| affected().any(|row| row.toolchain.target == target);
    sentences.push(if finding.signature().shows_in_build() {
        "It shows while building, so no device is needed.".to_owned()
    } else if !on_gpu.is_empty() {
        format!("Seen on a GPU: {}.", names(on_gpu))
    } else {
        let place = match (on(Target::Cpu), on(Target::Host)) {
            (true, true) => "on the host and on a CPU device",
            (true, false) => "on a CPU device only",
            (false, _) => "with regions run on the host only",
        };
        format!("Seen {place}; not seen on a GPU.")
    });
    sentences.push(if finding.legality.oracle {
        "offsmith's oracle, which executes the program without a compiler, finds it legal and gives the \
         expected output."
            .to_owned()
    } else {
        "offsmith's oracle has not seen this program: its legality rests on the checks below.".to_owned()
    });
    sentences.extend(finding.legality.checks.iter().cloned());
    let (ran, compiled): (Vec<_>, Vec<_>) =
        finding.witnesses().partition(|row| row.outcome == Outcome::Correct);
    let with_routines: Vec<_> = finding.routine_witnesses().collect();
    sentences.push(if !ran.is_empty() {
        format!("Another compiler family runs it correctly: {}.", names(ran))
    } else if !with_routines.is_empty() {
        format!(
            "Another compiler family runs it correctly with the matching routines in place of `init`, `set` \
             and `shutdown`: {}.",
            names(with_routines)
        )
    } else if finding.legality.default_queue {
        "It has no witness for its use of the default queue: no compiler of another family has run it \
         correctly, and GCC has neither `set default_async` nor the matching routines."
            .to_owned()
    } else {
        let alone = finding.legality.oracle && finding.legality.checks.is_empty() && compiled.is_empty();
        let rest = if alone { ", so its legality rests on the oracle only" } else { "" };
        format!("No compiler of another family has run it correctly{rest}.")
    });
    if !compiled.is_empty() {
        sentences.push(format!("Another compiler family compiles it: {}.", names(compiled)));
    }
    let related =
        |row: &&Row| row.outcome == Outcome::Correct && finding.witnesses().all(|other| other != *row);
    let relatives: Vec<_> = finding.rows(Standing::Correct).filter(related).collect();
    if !relatives.is_empty() {
        let relatives = names(relatives);
        sentences.push(format!("Also correct, but of an affected family and so no witness: {relatives}."));
    }
    sentences
}

/// The heading of the reproducer's form with routines.
pub(crate) const WITH_ROUTINES: &str = "With routines, for compilers that lack the directives";

/// The names of rows' toolchains, as a list.
pub(crate) fn names<'r>(rows: impl IntoIterator<Item = &'r Row>) -> String {
    rows.into_iter().map(|row| row.toolchain.name.as_str()).collect::<Vec<_>>().join(", ")
}

/// What turns the reproducer into a control, as a unified diff.
pub(crate) fn diff(finding: &Finding, control: &Control) -> String {
    let [old, new] = [&finding.reproducer, &control.listing].map(|listing| {
        let names: Vec<_> = listing.sources.iter().map(|source| source.name.as_str()).collect();
        (names.join(" "), listing.text())
    });
    TextDiff::from_lines(&old.1, &new.1).unified_diff().context_radius(1).header(&old.0, &new.0).to_string()
}

/// The lines that a control takes away and adds, after `-` and `+`. One that has only moved sideways is none.
pub(crate) fn changed_lines(finding: &Finding, control: &Control) -> Vec<String> {
    let [old, new] = [&finding.reproducer, &control.listing].map(Listing::text);
    let [old, new] =
        [&old, &new].map(|text| Vec::from_iter(text.lines().map(str::trim).filter(|line| !line.is_empty())));
    let diff = TextDiff::from_slices(&old, &new);
    let changes = diff.iter_all_changes().filter(|change| change.tag() != ChangeTag::Equal);
    changes.map(|change| format!("{} {}", change.tag(), change.value())).collect()
}

/// Of the controls that do not fail on `row`, the one to show first, with its position: a small one that replaces
/// something tells more, and is more of a workaround, than one that leaves work out.
pub(crate) fn best_control<'f>(finding: &'f Finding, row: &Row) -> Option<(usize, &'f Control)> {
    let expected = |listing: &'f Listing| listing.expected.as_ref().map(|file| &file.text);
    let cost = |&(position, control): &(usize, &'f Control)| {
        let lines = changed_lines(finding, control);
        let added = lines.iter().filter(|line| line.starts_with('+')).count();
        let size = added.max(lines.len() - added);
        let is_other_work = expected(&control.listing) != expected(&finding.reproducer);
        (
            size > 3,
            is_other_work,
            added == 0,
            size,
            row.controls.get(position).is_none(),
            control.kind.starts_with("remove"),
        )
    };
    let may_pass = |(position, _): &(usize, &Control)| {
        row.controls.get(*position).is_none_or(|outcome| outcome.passed())
    };
    finding.controls.iter().enumerate().filter(may_pass).min_by_key(cost)
}

/// A rule with its source and subject, in the specifications' own word for a record.
pub(crate) fn rule(Citation { feature, section, text }: &Citation, dialect: Dialect) -> String {
    let subject = CATALOG.feature(feature).and_then(|feature| feature.in_words(dialect));
    let subject = subject.map(|subject| format!(", on {subject}")).unwrap_or_default();
    format!("{section}{subject} (paraphrased): {}", text.replace(" record", " structure"))
}

/// The name by which Markdown knows a program's language.
pub(crate) fn language(listing: &Listing) -> &'static str {
    match listing.frontend() {
        Frontend::Fortran => "fortran",
        Frontend::C => "c",
        Frontend::Cxx => "cpp",
    }
}

/// What to set the variables in its commands to, if they name folders.
pub(crate) fn variables(finding: &Finding) -> Option<&'static str> {
    let mut lines = finding.matrix.iter().flat_map(|row| row.commands.lines());
    let advice = "Set each `PREFIXn` to the folder of your installation that holds what follows it.";
    lines.any(|line| line.contains("${PREFIX")).then_some(advice)
}
