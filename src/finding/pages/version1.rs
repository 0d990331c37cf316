//! Recognises the pages of release 0.1.0, which kept no ledger, by working out what it wrote.

use super::readme::readme;
use crate::{
    base::{
        Ledger,
        process::{shell_join, shell_quote},
    },
    finding::{Commands, Finding, Row, Standing},
    run::Outcome,
    toolchain::Memory,
};

/// Counts as offsmith's the pages that were written for `stored` and have not changed since.
pub(crate) fn claim_pages(ledger: &mut Ledger, stored: &Finding) {
    ledger.claim("README.md", readme(stored));
    if let Some(home) = stored.home() {
        ledger.claim("test.sh", test_script(stored, home));
    }
}

fn test_script(finding: &Finding, home: &Row) -> String {
    let separate = |row: &Row| row.toolchain.memory == Memory::Separate;
    let merit = |row: &&Row| (separate(row) == separate(home), row.toolchain.family != home.toolchain.family);
    let reference = finding.rows(Standing::Correct).max_by_key(merit);
    let sources = shell_join(finding.reproducer.sources.iter().map(|file| &file.name));
    let others = shell_join(finding.includes.iter().chain(&finding.support).map(|file| &file.name));
    let (builds_only, limit) =
        (finding.outcome.is_build_failure(), |row: &Row| if row.toolchain.target.is_gpu() { 60 } else { 20 });
    let guard = match reference {
        Some(row) => format!("{} must accept them too", row.toolchain.name),
        None => "No toolchain is known to be correct, so nothing keeps them legal".to_owned(),
    };
    let mut script = format!(
        r#"#!/bin/bash
# Succeeds while the sources in the current folder keep this bug. {guard}.
# For example: cvise ./test.sh {sources}
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d) || exit 2
trap 'rm -rf "$work"' EXIT
within() {{ timeout "$1" bash -c "$(declare -f "$2"); $2"; }}
tokens() {{ tr -s ' \t\r\n' '\n' <"$1" | grep .; }}
same() {{ [ "$(tokens "$1")" = "$(tokens "$2")" ]; }}
"#
    );
    if !others.is_empty() {
        script += &format!("(cd \"$here\" && cp --parents {others} \"$work\") || exit 2\n");
    }
    script += &format!("cp {sources} \"$work\" || exit 2\ncd \"$work\" || exit 2\n");
    script += &functions("affected", &home.commands);
    let mut expected = "\"$here/expected.txt\"";
    if let Some(row) = reference {
        script +=
            &(functions("reference", &row.commands) + "within 180 build_reference >log 2>&1 || exit 1\n");
        if !builds_only {
            script += &format!("within {} run_reference >reference.out 2>log || exit 1\n", limit(row));
            expected = "reference.out";
        }
    }
    let words: Vec<_> = finding.signature.split(' ').take(40).collect();
    let runs = (1..=words.len()).flat_map(|length| words.windows(length).map(|run| run.join(" ")));
    let said = runs.filter(|run| run.len() >= 8 && home.observed.contains(run)).max_by_key(String::len);
    let says = said.map(|text| format!(" && cat out log | grep -qF -- {}", shell_quote(&text)));
    let shows = match finding.outcome {
        Outcome::Hang | Outcome::CompileTimeout => "[ $status = 124 ]".to_owned(),
        Outcome::WrongAnswer => {
            format!("[ $status = 0 ] && [ $(wc -l <out) = $(wc -l <{expected}) ] && ! same out {expected}")
        }
        _ => format!("[ $status != 0 ] && [ $status != 124 ]{}", says.unwrap_or_default()),
    };
    let attempt = if builds_only {
        "180 build_affected".to_owned()
    } else {
        script += "within 180 build_affected >log 2>&1 || exit 1\n";
        format!("{} run_affected", limit(home))
    };
    let tries = finding.reproduction.runs_to_see(0.001);
    format!(
        "{script}for _ in $(seq {tries}); do\n  within {attempt} >out 2>log\n  status=$?\n  {shows} && exit 0\ndone\nexit 1\n"
    )
}

fn functions(role: &str, commands: &Commands) -> String {
    let function = |verb: &str, lines: &[String]| {
        let setup = commands.setup.iter().map(|line| format!("  {line}\n"));
        let body: String = setup.chain(lines.iter().map(|line| format!("  {line} || return\n"))).collect();
        format!("{verb}_{role}() {{\n{}}}\n", if body.is_empty() { "  :\n" } else { &body })
    };
    function("build", &commands.build) + &function("run", &commands.run)
}
