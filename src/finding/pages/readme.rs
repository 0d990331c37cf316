//! A finding's README.md.

use super::words;
use crate::{
    base::{
        markdown::{block, code, prose, table, text},
        process::shell_quote,
    },
    finding::{Finding, Listing, Row, Standing, Translation, usage::INPUT},
    run::Outcome,
};

/// The page, complete enough to be sent to a vendor.
pub(super) fn readme(finding: &Finding) -> String {
    let sections = [
        ("Affected toolchains", matrix(finding, &finding.matrix, &finding.reproducer, true)),
        ("Messages", messages(finding)),
        ("Reproduce", commands(finding)),
        (&format!("Program ({} lines)", finding.reproducer.lines()), program(finding)),
        ("Expected and observed", outputs(finding)),
        ("Controls: same compiler, one change", controls(finding)),
        ("The other language", translation(finding)),
        (words::WITH_ROUTINES, finding.routines.iter().flat_map(|other| rewritten(finding, other)).collect()),
        ("What the specification requires", rules(finding)),
        ("Evidence", vec![list(words::evidence(finding).iter().map(|sentence| prose(sentence)))]),
        ("Origin", origin(finding)),
    ];
    let mut paragraphs = heading(finding);
    for (title, body) in sections.into_iter().filter(|(_, body)| !body.is_empty()) {
        paragraphs.push(format!("## {title}"));
        paragraphs.extend(body);
    }
    paragraphs.join("\n\n") + "\n"
}

/// A finding as release 0.1.0 stored it gets the page that it had, by which an unedited one is recognised.
fn is_of_first_release(finding: &Finding) -> bool {
    finding.causes.is_none()
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.map(|item| format!("- {item}")).collect::<Vec<_>>().join("\n")
}

fn heading(finding: &Finding) -> Vec<String> {
    let (dialect, tracking) = (finding.reproducer.dialect, &finding.tracking);
    let mut facts = vec![
        words::kind_of(finding).to_owned(),
        finding.reproducer.frontend().to_string(),
        dialect.model().to_string(),
        tracking.status.to_string(),
    ];
    let known = [
        ("ticket", &tracking.ticket),
        ("first seen in", &tracking.first_seen),
        ("a regression from", &tracking.last_good),
        ("fixed in", &tracking.fixed_in),
    ];
    facts.extend(known.iter().filter_map(|(what, value)| Some(format!("{what} {}", text(value.as_ref()?)))));
    let warning =
        finding.set_aside.as_ref().map(|reason| format!("**{}**", prose(&words::set_aside(reason))));
    [format!("# {}", prose(&finding.title)), facts.join(" · ")].into_iter().chain(warning).collect()
}

fn matrix(finding: &Finding, rows: &[Row], listing: &Listing, legend: bool) -> Vec<String> {
    let line = |row: &Row| {
        let compiler = row.toolchain.compiler(listing.dialect, listing.frontend());
        let result = words::result(row);
        vec![
            text(&row.toolchain.name),
            text(compiler.map_or(&row.toolchain.release, |compiler| &compiler.version)),
            text(&words::device(&row.toolchain)),
            if row.standing == Standing::Incorrect { format!("**{result}**") } else { result },
        ]
    };
    let header = ["Toolchain", "Compiler", "Regions run on", "Result"].map(str::to_owned);
    let other = legend && finding.rows(Standing::FailsAnotherWay).next().is_some();
    let note =
        other.then(|| "\"Fails another way\" is a different failure, not counted as this one.".to_owned());
    [table(&header, rows.iter().map(line))].into_iter().chain(note).collect()
}

fn messages(finding: &Finding) -> Vec<String> {
    let mut groups: Vec<Vec<&Row>> = Vec::new();
    let telling = [Standing::Incorrect, Standing::FailsAnotherWay, Standing::NotSupported];
    for row in telling.into_iter().flat_map(|standing| finding.rows(standing)) {
        match groups
            .iter_mut()
            .find(|group| (group[0].standing, &group[0].message) == (row.standing, &row.message))
        {
            Some(group) => group.push(row),
            None => groups.push(vec![row]),
        }
    }
    let line = |group: Vec<&Row>| {
        vec![
            group[0].standing.to_string(),
            text(&words::names(group.iter().copied())),
            code(&group[0].message),
        ]
    };
    vec![table(&["Result", "Toolchains", "Message"].map(str::to_owned), groups.into_iter().map(line))]
}

fn commands(finding: &Finding) -> Vec<String> {
    let has_commands = |row: &&Row| !row.commands.build.is_empty();
    let correct = finding.witnesses().chain(finding.rows(Standing::Correct)).find(has_commands);
    // Releases differ only in the driver's name.
    let is_repeat = |row: &Row| {
        let mut later =
            finding.rows(Standing::Incorrect).skip_while(|other| !std::ptr::eq(*other, row)).skip(1);
        let is_alike = |other: &Row| other.toolchain.target == row.toolchain.target && has_commands(&other);
        !is_of_first_release(finding) && finding.home() != Some(row) && later.any(is_alike)
    };
    let affected = finding.rows(Standing::Incorrect).filter(has_commands).filter(|row| !is_repeat(row));
    let mut paragraphs = vec!["In this folder:".to_owned()];
    for row in affected.chain(correct) {
        let remark = if row.standing == Standing::Correct { " (correct)" } else { "" };
        paragraphs.push(format!("{}{remark}", text(&row.toolchain.name)));
        paragraphs.push(block("sh", &lines(finding, row).join("\n")));
    }
    paragraphs.extend(words::variables(finding).map(prose));
    if let Some((folder, _)) = finding.support.first().and_then(|file| file.name.split_once('/')) {
        paragraphs.push(format!(
            "{} holds a libgomp plugin that gives GCC a device with separate memory on the CPU.",
            code(folder)
        ));
    }
    paragraphs
}

/// A row's commands, with what the program reads.
fn lines(finding: &Finding, Row { commands, .. }: &Row) -> Vec<String> {
    let usage = finding.usage.as_ref().filter(|_| !commands.run.is_empty());
    let copy = usage.filter(|usage| !usage.inputs.is_empty()).map(|_| format!("cp -R {INPUT}/. ."));
    let stdin =
        usage.and_then(|usage| usage.stdin.as_ref()).map(|file| format!(" <{}", shell_quote(&file.name)));
    let run = commands.run.iter().map(|line| line.clone() + stdin.as_deref().unwrap_or_default());
    commands.setup.iter().chain(&commands.build).cloned().chain(copy).chain(run).collect()
}

fn sources(listing: &Listing) -> Vec<String> {
    let language = words::language(listing);
    listing
        .sources
        .iter()
        .flat_map(|source| [code(&source.name), block(language, &source.text.to_string())])
        .collect()
}

fn program(finding: &Finding) -> Vec<String> {
    let includes =
        finding.includes.iter().flat_map(|file| [code(&file.name), block("", &file.text.to_string())]);
    sources(&finding.reproducer).into_iter().chain(includes).collect()
}

fn outputs(finding: &Finding) -> Vec<String> {
    let mut paragraphs = match &finding.reproducer.expected {
        Some(expected) if !expected.text.is_empty() => {
            vec!["Expected:".to_owned(), block("", &expected.text.to_string())]
        }
        _ if finding.reproducer.compile_only => vec!["Expected: it compiles.".to_owned()],
        _ => vec!["Expected: it builds, runs and exits with status 0.".to_owned()],
    };
    paragraphs.extend(words::leeway(finding).iter().map(|sentence| prose(sentence)));
    if let Some(row) = finding.home() {
        paragraphs.push(format!("Observed on {}:", text(&row.toolchain.name)));
        paragraphs.push(block("", if row.observed.trim().is_empty() { &row.message } else { &row.observed }));
    }
    paragraphs
}

fn controls(finding: &Finding) -> Vec<String> {
    if finding.controls.is_empty() {
        return vec!["None was found: no single change that was tried makes the program correct.".to_owned()];
    }
    let mut paragraphs = Vec::new();
    for (index, control) in finding.controls.iter().enumerate() {
        let results: Vec<_> = (finding.matrix.iter())
            .filter_map(|row| Some((row, *row.controls.get(index)?)))
            .filter(|(_, outcome)| *outcome != Outcome::NotApplicable)
            .map(|(row, outcome)| format!("{}: {outcome}", text(&row.toolchain.name)))
            .collect();
        paragraphs.push(format!("### {}. {}", index + 1, prose(&control.description)));
        paragraphs.push(block("diff", &words::diff(finding, control)));
        paragraphs.push(results.join("; ") + ".");
        let own = control.listing.expected.as_ref().map(|file| &file.text);
        if let Some(own) =
            own.filter(|own| Some(*own) != finding.reproducer.expected.as_ref().map(|file| &file.text))
        {
            paragraphs.extend(["Its expected output is:".to_owned(), block("", &own.to_string())]);
        }
    }
    paragraphs
}

fn translation(finding: &Finding) -> Vec<String> {
    match &finding.translation {
        Some(other) => rewritten(finding, other),
        None if finding.legality.oracle => vec!["offsmith cannot write this program in it.".to_owned()],
        None => Vec::new(),
    }
}

fn rewritten(finding: &Finding, other: &Translation) -> Vec<String> {
    [matrix(finding, &other.matrix, &other.listing, false), sources(&other.listing)].concat()
}

fn rules(finding: &Finding) -> Vec<String> {
    if finding.legality.rules.is_empty() {
        return Vec::new();
    }
    let rules = finding.legality.rules.iter().map(|rule| match is_of_first_release(finding) {
        true => format!("{}, {}: {}", code(&rule.feature), text(&rule.section), prose(&rule.text)),
        false => prose(&words::rule(rule, finding.reproducer.dialect).replacen(" (paraphrased)", "", 1)),
    });
    vec!["The rules that the program relies on, paraphrased:".to_owned(), list(rules)]
}

fn origin(finding: &Finding) -> Vec<String> {
    let origin = &finding.origin;
    let mut paragraphs = vec![format!(
        "offsmith reduced {} from {} lines in {} compiler runs. The finding's id is {}. `test.sh` is an \
         interestingness test for other reducers.",
        code(&origin.case),
        origin.lines,
        origin.compiler_runs,
        code(&finding.id)
    )];
    if !origin.also_met.is_empty() {
        paragraphs.push("Other failures met on the way, and not followed:".to_owned());
        paragraphs.push(list(origin.also_met.iter().map(|failure| code(failure))));
    }
    paragraphs
}
