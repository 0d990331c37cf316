//! Shell scripts that show a finding without offsmith.

use crate::{
    base::process::{shell_join, shell_quote},
    finding::{Attachment, Commands, Finding, Listing, Row, Standing},
    run::Outcome,
    toolchain::Memory,
};

/// Seconds after which a script takes a build to be stuck.
const BUILD_LIMIT: u32 = 180;

/// The same for a run. A GPU's driver may first compile the program.
fn run_limit(row: &Row) -> u32 {
    if row.toolchain.target.is_gpu() { 60 } else { 20 }
}

/// A test in the style of C-Vise: it succeeds while the sources in the current folder keep the bug.
pub(crate) fn interestingness(finding: &Finding) -> Option<String> {
    let home = finding.home()?;
    let reference = reference(finding, home);
    let sources = names(&finding.reproducer.sources);
    let guard = match reference {
        Some(row) => format!("{} must accept them too", comment(&row.toolchain.name)),
        None => "No toolchain is known to be correct, so nothing keeps them legal".to_owned(),
    };
    let mut script = format!(
        "#!/bin/bash\n# Succeeds while the sources in the current folder keep this bug. {guard}.\n\
         # For example: cvise ./test.sh {}\n{PREAMBLE}",
        comment(&sources)
    );
    script += &fetch(finding, &sources);
    script += &functions("affected", &home.commands);
    let outcome = finding.outcome;
    let mut expected = "\"$here/expected.txt\"";
    if let Some(row) = reference {
        script += &functions("reference", &row.commands);
        script += &format!("within {BUILD_LIMIT} build_reference >log 2>&1 || exit 1\n");
        if !outcome.is_build_failure() {
            script += &format!("within {} run_reference >reference.out 2>log || exit 1\n", run_limit(row));
            expected = "reference.out";
        }
    }
    let says =
        fragment(finding, home).map(|text| format!(" && cat out log | grep -qF -- {}", shell_quote(&text)));
    let fails = format!("[ $status != 0 ] && [ $status != 124 ]{}", says.unwrap_or_default());
    let shows = match outcome {
        Outcome::Hang | Outcome::CompileTimeout => "[ $status = 124 ]".to_owned(),
        Outcome::WrongAnswer => {
            format!("[ $status = 0 ] && [ $(wc -l <out) = $(wc -l <{expected}) ] && ! same out {expected}")
        }
        _ => fails,
    };
    let attempt = if outcome.is_build_failure() {
        format!("{BUILD_LIMIT} build_affected")
    } else {
        script += &format!("within {BUILD_LIMIT} build_affected >log 2>&1 || exit 1\n");
        format!("{} run_affected", run_limit(home))
    };
    let tries = tries(finding);
    Some(format!(
        "{script}for _ in $(seq {tries}); do\n  within {attempt} >out 2>log\n  status=$?\n  {shows} && exit 0\ndone\nexit 1\n"
    ))
}

/// Builds and runs the reproducer and its controls; `required` are variables that must be set.
pub(crate) fn run(finding: &Finding, required: &[String]) -> Option<String> {
    let home = finding.home()?;
    let mut script = format!(
        "#!/bin/bash\n# Builds and runs the reproducer and its controls as on {}.\n\
         # The exit status is 1 while the reproducer fails.\n",
        comment(&home.toolchain.name)
    );
    for variable in required {
        script +=
            &format!("export {variable}=${{{variable}:?set it to the folder that versions.txt describes}}\n");
    }
    script += PREAMBLE;
    script += &fetch(finding, "");
    script += &functions("affected", &home.commands);
    let (tries, run_limit) = (tries(finding), run_limit(home));
    script += &format!(
        r#"check() {{
  within {BUILD_LIMIT} build_affected || return 1
  for _ in $(seq {tries}); do
    within {run_limit} run_affected >out || {{ echo "exit status $?"; cat out; return 1; }}
    [ -z "$1" ] || same out "$here/$1" || {{ echo expected:; cat "$here/$1"; echo observed:; cat out; return 1; }}
  done
}}
"#
    );
    let check = |name: &str, listing: &Listing| {
        let mut lines = format!("\necho '== {name}'\n");
        for (source, place) in listing.sources.iter().zip(&finding.reproducer.sources) {
            lines += &format!("cp \"$here\"/{} {}\n", shell_quote(&source.name), shell_quote(&place.name));
        }
        // A toolchain without its device only builds, and so prints nothing to compare.
        let expected = listing.expected.as_ref().filter(|_| !home.commands.run.is_empty());
        let expected = shell_quote(expected.map_or("", |file| &file.name));
        lines
            + &format!(
                "if check {expected}; then echo '{name}: correct'; else echo '{name}: FAILS'; false; fi\n"
            )
    };
    script += &check("reproducer", &finding.reproducer);
    script += "status=$?\n";
    for (index, control) in finding.controls.iter().enumerate() {
        if control.listing.sources.len() == finding.reproducer.sources.len() {
            script += &check(&format!("control {}", index + 1), &control.listing);
        }
    }
    Some(script + "exit $status\n")
}

const PREAMBLE: &str = r#"here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d) || exit 2
trap 'rm -rf "$work"' EXIT
within() { timeout "$1" bash -c "$(declare -f "$2"); $2"; }
tokens() { tr -s ' \t\r\n' '\n' <"$1" | grep .; }
same() { [ "$(tokens "$1")" = "$(tokens "$2")" ]; }
"#;

/// Fills the working folder with the current folder's `sources` and the finding's other files.
fn fetch(finding: &Finding, sources: &str) -> String {
    let mut lines = String::new();
    let others = names(finding.includes.iter().chain(&finding.support));
    if !others.is_empty() {
        lines += &format!("(cd \"$here\" && cp --parents {others} \"$work\") || exit 2\n");
    }
    if !sources.is_empty() {
        lines += &format!("cp {sources} \"$work\" || exit 2\n");
    }
    lines + "cd \"$work\" || exit 2\n"
}

fn functions(role: &str, commands: &Commands) -> String {
    let function = |verb: &str, lines: &[String]| {
        let setup = commands.setup.iter().map(|line| format!("  {line}\n"));
        let body: String = setup.chain(lines.iter().map(|line| format!("  {line} || return\n"))).collect();
        format!("{verb}_{role}() {{\n{}}}\n", if body.is_empty() { "  :\n" } else { &body })
    };
    function("build", &commands.build) + &function("run", &commands.run)
}

/// The correct toolchain that best keeps a program legal: it has the same kind of memory, and is of
/// another family.
fn reference<'f>(finding: &'f Finding, home: &Row) -> Option<&'f Row> {
    let separate = |row: &Row| row.toolchain.memory == Memory::Separate;
    let merit = |row: &&Row| (separate(row) == separate(home), row.toolchain.family != home.toolchain.family);
    finding.rows(Standing::Correct).max_by_key(merit)
}

/// The longest run of the signature's words that the toolchain really prints.
fn fragment(finding: &Finding, home: &Row) -> Option<String> {
    let words: Vec<_> = finding.signature.split(' ').take(40).collect();
    let runs = (1..=words.len()).flat_map(|length| words.windows(length).map(|run| run.join(" ")));
    runs.filter(|run| run.len() >= 8 && home.observed.contains(run)).max_by_key(String::len)
}

fn tries(finding: &Finding) -> u32 {
    finding.reproduction.runs_to_see(0.001)
}

fn names<'a>(files: impl IntoIterator<Item = &'a Attachment>) -> String {
    shell_join(files.into_iter().map(|file| &file.name))
}

fn comment(text: &str) -> String {
    text.replace(char::is_control, " ")
}
