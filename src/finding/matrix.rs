//! A reproducer on every toolchain, and what the others' results say about its expected output.

use super::{Attachment, Commands, Row, Standing};
use crate::{
    run::{Execution, Outcome, Sample, Signature, compare},
    toolchain::{Memory, Toolchain},
};

/// How much of a compiler's or program's output a row keeps, in lines and in characters a line.
const EXCERPT: (usize, usize) = (30, 300);

/// How a result relates to a failure that `family` has.
pub(crate) fn standing(
    signature: &Signature,
    family: &str,
    toolchain: &Toolchain,
    result: &Execution,
) -> Standing {
    standing_of(signature, family, &toolchain.family, result.outcome, &result.message)
}

/// The same for an outcome and message from a toolchain of `its_family`.
pub(crate) fn standing_of(
    signature: &Signature,
    family: &str,
    its_family: &str,
    outcome: Outcome,
    message: &str,
) -> Standing {
    match outcome {
        Outcome::Compiled if !signature.shows_in_build() => Standing::Unknown,
        outcome if outcome.passed() => Standing::Correct,
        Outcome::Unsupported => Standing::NotSupported,
        Outcome::NotApplicable => Standing::NotApplicable,
        outcome if !outcome.is_failure() => Standing::Unknown,
        // Another code base has its own bugs, however alike they look.
        _ if its_family == family && Signature::new(outcome, message) == *signature => Standing::Incorrect,
        _ => Standing::FailsAnotherWay,
    }
}

/// Whether a run that went wrong has the bug of a later release even if it does not claim the rule that decides: it
/// fails alike, and a control cures it.
pub(crate) fn has_the_bug(
    signature: &Signature,
    family: &str,
    toolchain: &Toolchain,
    result: &Execution,
    controls: &[Outcome],
) -> bool {
    result.outcome.executed()
        && standing(signature, family, toolchain, result) == Standing::Incorrect
        && controls.iter().any(|control| control.passed())
}

/// The row for a result, and the files that its commands need.
pub(crate) fn row(
    toolchain: &Toolchain,
    sample: &Sample,
    standing: Standing,
    result: &Execution,
) -> (Row, Vec<Attachment>) {
    let mut flags = sample.request().flags_on(&toolchain.family);
    flags.extend(
        toolchain
            .flags_for_source(&sample.sources.iter().map(|file| file.text.to_string()).collect::<String>()),
    );
    let names: Vec<_> = sample.sources.iter().map(|file| &file.name).collect();
    let mut recipe = toolchain.recipe(sample.dialect, &names, &flags);
    if sample.compile_only || !toolchain.can_run() {
        recipe.run.clear();
    }
    if standing == Standing::NotApplicable {
        recipe = Default::default();
    }
    let row = Row {
        toolchain: toolchain.record(),
        standing,
        outcome: result.outcome,
        message: result.message.clone(),
        observed: if result.outcome.is_failure() { excerpt(result) } else { String::new() },
        commands: Commands { setup: recipe.setup, build: recipe.build, run: recipe.run },
        controls: Vec::new(),
    };
    (row, recipe.files.iter().map(Attachment::from).collect())
}

fn excerpt(result: &Execution) -> String {
    let streams = match result.outcome {
        _ if Signature::of_result(result).shows_in_build() => vec![&result.log],
        Outcome::WrongAnswer => vec![&result.stdout],
        _ => vec![&result.stdout, &result.stderr],
    };
    let lines = streams.into_iter().flat_map(|text| text.trim_matches('\n').lines().take(EXCERPT.0));
    lines.map(|line| line.chars().take(EXCERPT.1).chain(['\n']).collect::<String>()).collect()
}

/// How two families contradict the expected result, if they do.
///
/// The same other answer is enough. Other failures of the same kind count unless a toolchain that
/// could have shown them runs the program correctly, or a control cures one of them and not the other.
pub(crate) fn dissent(rows: &[Row]) -> Option<String> {
    let separate = |row: &Row| row.toolchain.memory == Memory::Separate;
    let is_answered = |failed: &Row| {
        let could_show = |row: &Row| failed.outcome.is_build_failure() || separate(row) || !separate(failed);
        rows.iter().any(|row| row.standing == Standing::Correct && could_show(row))
    };
    let failed = || rows.iter().filter(|row| row.outcome.is_failure());
    let mut pairs = failed().flat_map(|a| failed().map(move |b| (a, b)));
    pairs.find_map(|(a, b)| {
        let agreement = match a.outcome {
            _ if a.toolchain.family == b.toolchain.family || a.outcome != b.outcome => return None,
            Outcome::WrongAnswer if a.message == b.message && compare(&a.observed, &b.observed).is_none() => {
                "print the same other answer"
            }
            Outcome::Ice | Outcome::CompileTimeout => return None,
            _ if is_answered(a)
                || a.controls.iter().zip(&b.controls).any(|(a, b)| a.passed() != b.passed()) =>
            {
                return None;
            }
            _ => "fail in the same way, and no comparable toolchain is correct",
        };
        Some(format!("{} and {} share no code, yet {agreement}.", a.toolchain.name, b.toolchain.name))
    })
}
