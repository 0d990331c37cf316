//! Shell scripts that show a finding without offsmith, and judge as it does.

use std::{collections::BTreeSet, sync::LazyLock};

use regex::Regex;

use crate::{
    base::{
        non_blank_lines,
        process::{shell_join, shell_quote},
    },
    finding::{Attachment, DEVICE, Finding, Listing, Row, Standing, StoredUsage, usage::INPUT},
    ir::{Dialect, Frontend, Language},
    run::{LAUNCHERS_LINE, Leeway, MESSAGE_CHARS, Outcome},
    toolchain::{EXECUTABLE, Memory, Target},
};

/// The function `same`, which is `run::compare` in awk.
const SAME: &str = include_str!("scripts/same.sh");
/// The same function for a written program, which is `run::Leeway` in awk.
const ALIKE: &str = include_str!("scripts/alike.sh");
const JUDGE: &str = include_str!("scripts/judge.sh");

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
         # The exit status is 125 when it cannot tell. For example: cvise ./test.sh {}\n",
        comment(&sources)
    );
    let roles: Vec<_> =
        [("affected", home)].into_iter().chain(reference.map(|row| ("reference", row))).collect();
    script.extend(roles.iter().map(|(role, row)| functions(role, row, finding)));
    let rows = Vec::from_iter(roles.iter().map(|(_, row)| *row));
    script += &preamble(finding, &rows);
    script += &demands(&rows);
    script +=
        &format!("cp --parents -- {sources} \"$work\" || give_up 'the current folder lacks the sources'\n");

    let mut expected = expected(&finding.reproducer);
    if let Some(row) = reference {
        let refuses =
            shell_quote(&format!("not interesting: it fails on the reference, {}", row.toolchain.name))
                .into_owned();
        let runs = !finding.signature().shows_in_build();
        let run = if runs { " && run reference && mv out reference.out" } else { "" };
        script += &format!("(prepare reference; build reference{run} || stop 1 {refuses}) || exit\n");
        if runs && finding.reproducer.expected.is_some() {
            expected = "reference.out".to_owned();
        }
    }
    script += "prepare affected\n";
    if finding.signature().shows_in_build() {
        script += "runs=0\n";
    }
    script += &format!("judge {expected}\n(($? == 1)) || stop 1 'not interesting: it lacks this failure'\n");
    let lines = finding.reproducer.expected.as_ref().map(|file| non_blank_lines(&file.text));
    if finding.outcome == Outcome::WrongAnswer && lines == Some(non_blank_lines(&home.observed)) {
        // Or else deleting the statements that print would keep the answer wrong.
        script += &format!(
            "[ $(grep -ac '[^[:space:]]' out) = $(grep -ac '[^[:space:]]' {expected}) ] ||\n  \
             stop 1 'not interesting: it prints another number of lines'\n"
        );
    }
    Some(script + "exit 0\n")
}

/// Builds and runs the reproducer and its controls, as on the first of `rows` whose compiler builds a trivial program.
pub(crate) fn run(finding: &Finding, rows: &[&Row]) -> String {
    let mut script = "#!/bin/bash\n# Builds and runs the reproducer and its controls with the first of the toolchains below that works here.\n\
        # COMPILER names a driver to use in place of theirs, with any flags that it needs. The exit status is\n\
        # 1 while the reproducer has this failure, 0 if it is correct, and 125 when that cannot be told.\n"
        .to_owned();
    for (row, number) in rows.iter().zip(1..) {
        let place = if row.toolchain.target == Target::Host { "''" } else { "F" };
        let row = &with_any_compiler(finding, row);
        let (name, functions) = (shell_quote(&row.toolchain.name), functions("affected", row, finding));
        script += &format!(
            "\ntoolchain_{number}() {{\necho == {name}; place={place}\n{functions}{}}}\n",
            demands(&[row])
        );
    }
    script += &preamble(finding, rows);
    script += r#"
check() (
  echo "== $1"
  judge "$2"
  verdict=$?
  ((verdict == 0)) || cat log out
  if ((verdict && status == 0)) && [ -n "$2" ]; then echo expected:; cat "$2"; fi
  case $verdict in
    0) echo "$1: correct" ;;
    1) echo "$1: FAILS" ;;
    *) echo "$1: fails another way" ;;
  esac
  exit $verdict
)
"#;
    let places = &finding.reproducer.sources;
    let check = |name: &str, listing: &Listing| {
        if listing.sources.len() != places.len() {
            return format!("\necho '{name}: not tried, as it has another number of files'\n");
        }
        let copy = |(source, place): (&Attachment, &Attachment)| {
            let (source, place) = (shell_quote(&source.name), shell_quote(&place.name));
            format!("cp -f -- \"$here\"/{source} {place} || give_up 'a source is missing'\n")
        };
        let copies: String = listing.sources.iter().zip(places).map(copy).collect();
        format!("\n{copies}check '{name}' {}\n", expected(listing))
    };
    script += "\nattempt() (\n$1\nprepare affected\n";
    script += &sentinel(finding);
    script += "touch works\n";
    script += &check("reproducer", &finding.reproducer);
    script += "result=$?\n";
    for (control, number) in finding.controls.iter().zip(1..) {
        script += &check(&format!("control {number}"), &control.listing);
    }
    format!(
        "{script}exit $result\n)\n\nfor number in $(seq {}); do\n  attempt toolchain_$number; result=$?\n  \
         [ -f \"$work/works\" ] && exit $result\ndone\nexit 125\n",
        rows.len()
    )
}

/// A row whose commands take their driver from `COMPILER`, where that is set.
fn with_any_compiler(finding: &Finding, row: &Row) -> Row {
    let mut row = row.clone();
    // A C++ driver would take the device's sources for C++.
    let builds_device =
        |line: &&mut String| line.contains(DEVICE) && finding.reproducer.frontend() != Frontend::Cxx;
    for line in row.commands.setup.iter_mut().filter(builds_device).chain(&mut row.commands.build) {
        let is_plain = |driver: &str| {
            !driver.starts_with('$')
                && !driver.contains(['\'', '\\'])
                && driver.matches('"').count() == 2 * driver.matches("${").count()
        };
        if let Some((driver, rest)) = line.split_once(' ').filter(|(driver, _)| is_plain(driver)) {
            *line = format!("${{COMPILER:-{driver}}} {rest}");
        }
    }
    row
}

/// Lines that give up unless the variables in the commands of `rows` are set, or the compiler on the `PATH` tells them.
fn demands(rows: &[&Row]) -> String {
    static PREFIX: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$\{(PREFIX\d+)\}").expect("valid"));
    let lines = rows.iter().flat_map(|row| row.commands.lines());
    let prefixes: BTreeSet<_> =
        lines.flat_map(|line| PREFIX.captures_iter(line)).map(|c| c.extract::<1>().1).collect();
    let demand = |[name]: [&str; 1]| {
        let finds_driver = format!("export PATH=\"${{{name}}}\"/bin");
        let row =
            rows.iter().find(|row| row.commands.setup.iter().any(|line| line.starts_with(&finds_driver)));
        let driver = row.and_then(|row| row.commands.build.first()?.split(' ').next());
        let guess = driver.map_or(String::new(), |driver| {
            format!("[ -n \"${name}\" ] || {name}=$(command -v {driver} | sed -n '1s,/bin/[^/]*$,,p')\n")
        });
        format!(
            "{guess}[ -n \"${name}\" ] || give_up 'set {name} to the folder that the commands in README.md need'\nexport {name}\n"
        )
    };
    prefixes.into_iter().map(demand).collect()
}

/// The failure, the functions that judge it, and a working folder that has the files that the sources need.
fn preamble(finding: &Finding, rows: &[&Row]) -> String {
    let rows = || rows.iter().copied();
    let same = finding.usage.as_ref().map_or(SAME.to_owned(), |usage| alike(&usage.leeway));

    let tries = finding.reproduction.runs_to_see(0.001);
    let (stage, builds, runs) =
        if finding.signature().shows_in_build() { ("build", tries, 1) } else { ("run", 1, tries) };
    // A GPU's driver may first compile the program.
    let run_limit = if rows().any(|row| row.toolchain.target.is_gpu()) { 60 } else { 20 };
    let mut script = format!(
        "\noutcome={} stage={stage} builds={builds} runs={runs}\nwords={}\n\
         build_limit=180 run_limit=${{RUN_LIMIT:-{run_limit}}} queue_limit=1800\n\n{same}\n{JUDGE}\n",
        finding.outcome,
        shell_quote(&words(finding)),
    );

    script += "work=\n";
    // Another node cannot see this one's temporary folder.
    let template = if rows().any(has_launcher) { " \"$here/.work.XXXXXX\"" } else { "" };
    script += &format!(
        "here=$(cd -- \"$(dirname -- \"$0\")\" && pwd)\n\
         work=$(mktemp -d{template}) || give_up 'there is no folder to build in'\ntrap 'rm -rf \"$work\"' EXIT\n"
    );
    let folders: BTreeSet<_> =
        finding.reproducer.sources.iter().filter_map(|file| Some(file.name.rsplit_once('/')?.0)).collect();
    if !folders.is_empty() {
        script += &format!("(cd \"$work\" && mkdir -p -- {})\n", shell_join(folders));
    }
    let others = names(
        finding
            .includes
            .iter()
            .chain(&finding.support)
            .chain(finding.usage.iter().flat_map(StoredUsage::files)),
    );
    if !others.is_empty() {
        script +=
            &format!("(cd \"$here\" && cp --parents -- {others} \"$work\") || give_up 'a file is missing'\n");
    }
    if let Some(file) = &finding.reproducer.expected {
        script += &format!(
            "[ -f \"$here\"/{} ] || give_up 'the expected output is missing'\n",
            shell_quote(&file.name)
        );
    }
    script
}

/// The function `same` with this leeway.
pub fn alike(Leeway { tolerance, only, left_out, slack }: &Leeway) -> String {
    let forms = slack
        .iter()
        .filter(|(form, _)| !left_out.contains(*form))
        .map(|(form, slack)| format!("{slack:e} {form}"));
    let forms = Vec::from_iter(forms.chain(left_out.iter().map(|form| format!("out {form}")))).join("\n");
    format!(
        "tolerance={} only={}\nforms={}\n\n{ALIKE}",
        tolerance.map(|tolerance| format!("{tolerance:e}")).unwrap_or_default(),
        shell_quote(&only.as_ref().map(ToString::to_string).unwrap_or_default()),
        shell_quote(&forms),
    )
}

fn functions(role: &str, row: &Row, finding: &Finding) -> String {
    let commands = &row.commands;
    let (usage, program) = (finding.usage.as_ref(), &finding.reproducer);
    // A good build is known by its result, and several objects have names of their own.
    let mark = (program.compile_only && program.sources.len() > 1).then(|| format!("touch {EXECUTABLE}"));
    let function = |verb: &str, lines: Vec<String>| {
        // A system may not allow the stack that is asked for, and a line may end in a comment.
        let step = |line: &String| match line {
            _ if line.starts_with("ulimit ") => format!("  {line}\n"),
            _ if line.contains(['#', '\n']) || line.ends_with([';', '&']) => {
                format!("  {{ {line}\n  }} || return\n")
            }
            _ => format!("  {line} || return\n"),
        };
        format!("{verb}_{role}() {{\n{}  return 0\n}}\n", lines.iter().map(step).collect::<String>())
    };
    let launch = |line: &String| match (starter(line), usage) {
        (Some(starter), None) => format!("{starter}sh -c \"$launch\""),
        // Each run starts in a folder that holds only its input.
        (Some(starter), Some(StoredUsage { inputs, stdin, .. })) => {
            let fill = if inputs.is_empty() { "mkdir".to_owned() } else { format!("cp -R {INPUT}") };
            let stdin =
                stdin.as_ref().map(|file| format!(" <{}", shell_quote(&file.name))).unwrap_or_default();
            let device = commands.build.iter().any(|line| line.contains("rpath,cpu-device"));
            let device = if device { "ln -s ../cpu-device fresh/ && " } else { "" };
            format!(
                "rm -rf fresh && {fill} fresh && {device}{starter}sh -c \"cd fresh; ${{launch%./*}}../{EXECUTABLE}\"{stdin}"
            )
        }
        (None, _) => line.clone(),
    };
    let without_launchers_lines = |line: String| {
        if !has_launcher(row) {
            return line;
        }
        let filter = format!("grep -avE {}", shell_quote(LAUNCHERS_LINE));
        format!("{{ {{ {line}; }} 2>&1 >&3 | {filter} >&2; (exit ${{PIPESTATUS[0]}}); }} 3>&1")
    };
    function("setup", commands.setup.clone())
        + &function("build", commands.build.iter().cloned().chain(mark).collect())
        + &function("run", commands.run.iter().map(launch).map(without_launchers_lines).collect())
}

/// What comes before the program in a line that runs it.
fn starter(line: &str) -> Option<&str> {
    line.strip_suffix(EXECUTABLE)?.strip_suffix("./")
}

fn has_launcher(row: &Row) -> bool {
    let mut words = row.commands.run.iter().filter_map(|line| starter(line)).flat_map(str::split_whitespace);
    words.any(|word| !word.contains('='))
}

/// Lines that give up unless a trivial program builds with the same commands, and runs where the
/// reproducer should. A failure to build can be judged without the device.
fn sentinel(finding: &Finding) -> String {
    let dialect = finding.reproducer.dialect;
    // The Fortran is right in fixed and in free form.
    let program = match dialect {
        Dialect::OmpF => {
            "      use omp_lib\n      logical host\n!$omp target map(from: host)\n      host = omp_is_initial_device()\n\
             !$omp end target\n      print '(a,l1)', 'host=', host\n      end"
        }
        Dialect::AccF => {
            "      use openacc\n      logical host\n!$acc parallel num_gangs(1) copyout(host)\n      \
             host = acc_on_device(acc_device_host)\n!$acc end parallel\n      print '(a,l1)', 'host=', host\n      end"
        }
        Dialect::OmpC => {
            "#include <omp.h>\n#include <stdio.h>\nint main(void) {\n  int host = 1;\n#pragma omp target map(from: host)\n  \
             host = omp_is_initial_device();\n  return puts(host ? \"host=T\" : \"host=F\") < 0;\n}"
        }
        Dialect::AccC => {
            "#include <openacc.h>\n#include <stdio.h>\nint main(void) {\n  int host = 1;\n\
             #pragma acc parallel num_gangs(1) copyout(host)\n  host = acc_on_device(acc_device_host);\n  \
             return puts(host ? \"host=T\" : \"host=F\") < 0;\n}"
        }
    };
    let mut lines = String::from("\n");
    for (position, source) in finding.reproducer.sources.iter().rev().enumerate() {
        let text = match dialect.language() {
            _ if position == 0 && source.name.ends_with(".i") => without_headers(program, ""),
            _ if position == 0 && source.name.ends_with(".ii") => without_headers(program, "extern \"C\" "),
            _ if position == 0 => program.to_owned(),
            Language::Fortran => format!("      subroutine s{position}\n      end"),
            Language::C => "typedef int nothing;".to_owned(),
        };
        lines += &format!("cat >{} <<'EOF'\n{text}\nEOF\n", shell_quote(&source.name));
    }
    lines += "build affected || give_up 'a trivial program does not build'\n";
    let runs = "run affected && grep -aq host=$place out";
    if finding.signature().shows_in_build() {
        return format!("{lines}({runs}) 2>/dev/null || runs=0\n");
    }
    format!(
        "{lines}{runs} ||\n  give_up \"a trivial program does not run, or not on the device: $(cat out)\"\n"
    )
}

/// A sentinel's C for a file that is not preprocessed again.
fn without_headers(program: &str, linkage: &str) -> String {
    let declarations = "int puts(const char *), omp_is_initial_device(void), acc_on_device(int);";
    let code = program.lines().filter(|line| !line.starts_with("#include")).collect::<Vec<_>>().join("\n");
    format!("{linkage}{declarations}\nenum {{ acc_device_host = 2 }};\n{code}")
}

/// The correct toolchain that is most likely to be at hand, and then the one that best keeps a program
/// legal: it has the same kind of memory, and is of another family.
fn reference<'f>(finding: &'f Finding, home: &Row) -> Option<&'f Row> {
    let separate = |row: &Row| row.toolchain.memory == Memory::Separate;
    finding.rows(Standing::Correct).filter(|row| !row.commands.build.is_empty()).max_by_key(|row| {
        (
            !row.toolchain.target.is_gpu() && !has_launcher(row),
            finding.signature().shows_in_build() || separate(row) == separate(home),
            row.toolchain.family != home.toolchain.family,
        )
    })
}

/// The words that every message with the finding's signature has.
fn words(finding: &Finding) -> String {
    let signature = finding.signature();
    let text = match signature.printed_at_start().unwrap_or(&signature.text) {
        "exit status N" => "exit status no message",
        // offsmith's own words for a frame of a stack dump.
        text => text.strip_prefix("crash in ").unwrap_or(text),
    };
    let mut words: Vec<_> = text.split(|c: char| !c.is_ascii_alphanumeric() && !"_$".contains(c)).collect();
    if finding.message.chars().count() >= MESSAGE_CHARS {
        words.pop();
    }
    let stands_for_others = |word: &str| {
        matches!(word, "" | "N" | "_" | "0x" | "NODE" | "USER" | "DIR")
            || ["$", "XXXXXX", "__omp_offloading"].iter().any(|part| word.contains(part))
    };
    words.retain(|word| !stands_for_others(word));
    if words.is_empty() { "exit status".to_owned() } else { words.join(" ") }
}

/// The path of a program's expected output, as one word; an empty one if it has none.
fn expected(listing: &Listing) -> String {
    listing.expected.as_ref().map_or("''".to_owned(), |file| format!("\"$here\"/{}", shell_quote(&file.name)))
}

fn names<'a>(files: impl IntoIterator<Item = &'a Attachment>) -> String {
    shell_join(files.into_iter().map(|file| &file.name))
}

fn comment(text: &str) -> String {
    text.replace(char::is_control, " ")
}
