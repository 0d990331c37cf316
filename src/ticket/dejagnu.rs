//! A finding as a test for GCC's suites.

use std::sync::LazyLock;

use regex::Regex;

use super::{SuiteTest, Ticket, suite::prepend};
use crate::{
    finding::Attachment,
    ir::{Frontend, Model, SourceKind},
    toolchain::Target,
};

/// A test of the compiler proper if compiling shows the failure, and else one of libgomp's.
pub(crate) fn dejagnu(ticket: &Ticket) -> Result<SuiteTest, String> {
    let (finding, mut files) = (&ticket.finding, ticket.test_sources()?);
    let (frontend, is_openmp) =
        (finding.reproducer.frontend(), finding.reproducer.dialect.model() == Model::OpenMp);
    let compiles_only = ticket.test_compiles_only("DejaGnu")?;
    let runs = !compiles_only && !finding.outcome.is_build_failure();
    let action = if compiles_only {
        "compile"
    } else if runs {
        "run"
    } else {
        "link"
    };
    let mut directives = vec![format!("dg-do {action}")];
    directives.extend(device(ticket, is_openmp, runs).filter(|_| !compiles_only));
    let mut flags = ticket.test_flags()?;
    // GCC warns of legal OpenACC that it cannot run in parallel, and any warning would fail the test once it is fixed.
    flags.extend((!is_openmp).then(|| "-w".to_owned()));
    directives.extend((!flags.is_empty()).then(|| format!("dg-additional-options \"{}\"", flags.join(" "))));
    let others = Vec::from_iter(files[1..].iter().map(|file| &*file.name));
    directives
        .extend((!others.is_empty()).then(|| format!("dg-additional-sources \"{}\"", others.join(" "))));

    let expected = ticket.expected_lines();
    if runs && !expected.is_empty() {
        match with_checks(&files, &expected, frontend).filter(|_| finding.legality.oracle) {
            Some(checked) => files = checked,
            None => directives.push(format!("dg-output {{{}}}", output_pattern(&expected))),
        }
    }
    let comment = |text: &str| {
        if frontend == Frontend::Fortran { format!("! {text}") } else { format!("/* {text} */") }
    };
    let directive = |text: &String| comment(&format!("{{ {text} }}"));
    let lines =
        Vec::from_iter([comment(&ticket.test_title())].into_iter().chain(directives.iter().map(directive)));
    prepend(&mut files[0], &lines);
    let skip = [directive(&"dg-do compile { target skip-all-targets }".to_owned())];
    files[1..].iter_mut().for_each(|file| prepend(file, &skip));
    files.extend(finding.includes.iter().cloned());

    let (suite, language) = match frontend {
        Frontend::Fortran => ("gfortran.dg", "fortran"),
        Frontend::C => ("gcc.dg", "c"),
        Frontend::Cxx => ("g++.dg", "c++"),
    };
    let home = if compiles_only {
        format!("gcc/testsuite/{suite}/{}", if is_openmp { "gomp" } else { "goacc" })
    } else {
        format!("libgomp/testsuite/libgomp.{}{language}", if is_openmp { "" } else { "oacc-" })
    };
    Ok(SuiteTest { home, files })
}

/// The directive that keeps a test from passing for want of the device that the failure needs.
fn device(ticket: &Ticket, is_openmp: bool, runs: bool) -> Option<String> {
    let target = ticket.row.toolchain.target;
    let keyword = match (target, ticket.needs_gpu(), is_openmp) {
        (Target::Host, ..) => return None,
        (Target::Nvptx, true, false) => "openacc_nvidia_accel_selected",
        (Target::Amdgcn, true, false) => "openacc_radeon_accel_selected",
        (Target::Nvptx, true, true) if runs => "offload_device_nvptx",
        (Target::Nvptx, true, true) => "offload_target_nvptx",
        (Target::Amdgcn, true, true) if !runs => "offload_target_amdgcn",
        _ if !runs => return None,
        (.., true) => "offload_device_nonshared_as",
        (.., false) => return Some(r#"dg-skip-if "" { *-*-* } { "*" } { "-DACC_MEM_SHARED=0" }"#.to_owned()),
    };
    Some(format!("dg-require-effective-target {keyword}"))
}

/// A generated program with a check in place of each print, if each prints one line of `expected` and can be told from the rest.
fn with_checks(files: &[Attachment], expected: &[String], frontend: Frontend) -> Option<Vec<Attachment>> {
    static PRINT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"^( *)(?:printf\("(\S+) %\w+\\n", (.+)\);|print '\(a,1x,i0\)', '(\S+)', (.*[^&]))$"#)
            .expect("a valid pattern")
    });
    let mut values = Vec::from_iter(expected.iter().map(|line| line.split_once(' ')));
    let mut checked = Vec::new();
    for file in files {
        let (text, mut lines) = (file.text.to_string(), Vec::new());
        for (line, next) in text.lines().zip(text.lines().skip(1).chain([""])) {
            let Some(found) = PRINT.captures(line) else {
                lines.push(line.to_owned());
                continue;
            };
            let (_, [indent, label, printed]) = found.extract();
            // A check may be longer than the print, and fixed form has no room to spare.
            if SourceKind::of_name(&file.name) == Some(SourceKind::FIXED_FORM) {
                return None;
            }
            let mut lines_with_label =
                values.iter_mut().filter(|value| value.is_some_and(|(own, _)| own == label));
            let (_, value) = lines_with_label.next()?.take()?;
            // The check's `if` would take that `else` for its own.
            if lines_with_label.next().is_some()
                || (frontend != Frontend::Fortran && next.trim_start().starts_with("else"))
            {
                return None;
            }
            let number = values.iter().filter(|value| value.is_none()).count();
            lines.push(if frontend == Frontend::Fortran {
                let kind = if value.parse::<i32>().is_ok_and(|value| value != i32::MIN) { "" } else { "_8" };
                format!("{indent}if ({printed} /= {value}{kind}) stop {number}")
            } else {
                let printed = if printed.contains(' ') { format!("({printed})") } else { printed.to_owned() };
                format!("{indent}if ({printed} != {value})\n{indent}  __builtin_abort ();")
            });
        }
        let text = (lines.join("\n") + "\n").replace("#include <stdio.h>\n", "");
        if text.contains("print") {
            return None;
        }
        checked.push(Attachment::new(&file.name, text.trim_start_matches('\n')));
    }
    values.iter().all(Option::is_none).then_some(checked)
}

/// A Tcl pattern for the words of some lines, with nothing in it that could end a brace or a comment.
fn output_pattern(lines: &[String]) -> String {
    let escaped = |c: char| match c {
        ' ' => r"\s+".to_owned(),
        _ if c.is_ascii_alphanumeric() || "_-=:,".contains(c) => c.to_string(),
        _ if c.is_ascii() => format!(r"\u{:04x}", u32::from(c)),
        _ => ".+".to_owned(),
    };
    format!(r"^\s*{}\s*$", lines.join(" ").chars().map(escaped).collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prints_become_checks_only_where_each_has_one_line() {
        let check = |text: &str, expected: &str, frontend| {
            let expected = Vec::from_iter(expected.lines().map(str::to_owned));
            Some(with_checks(&[Attachment::new("t", text)], &expected, frontend)?.remove(0).text.to_string())
        };
        let (a, s) = ("print '(a,1x,i0)', 'a', sum(a)\n", "print '(a,1x,i0)', 's', s\n");
        assert_eq!(
            check(&format!("{s}{a}"), "a 3\ns 5000000000", Frontend::Fortran).unwrap(),
            "if (s /= 5000000000_8) stop 1\nif (sum(a) /= 3) stop 2\n"
        );
        assert_eq!(check(&format!("{a}{a}"), "a 3\na 4", Frontend::Fortran), None);
        assert_eq!(check(a, "a 3\ns 4", Frontend::Fortran), None);
        assert_eq!(check("if (c)\n  printf(\"s %d\\n\", s);\nelse f();\n", "s 1", Frontend::C), None);
        assert_eq!(output_pattern(&["x */ }".to_owned()]), r"^\s*x\s+\u002a\u002f\s+\u007d\s*$");
    }
}
