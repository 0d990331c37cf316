//! What tests for DejaGnu and for lit have in common.

use std::{path::Path, sync::LazyLock};

use regex::Regex;

use super::Ticket;
use crate::{
    base,
    finding::{Attachment, Finding},
    run::Leeway,
};

/// A test for a compiler's own suite.
pub(crate) struct SuiteTest {
    /// Where it belongs in the compiler's source tree.
    pub home: String,
    /// The test, and then the files that it needs.
    pub files: Vec<Attachment>,
}

impl Ticket {
    /// The reproducer's sources in compile order, under the names of a test.
    pub(super) fn test_sources(&self) -> Result<Vec<Attachment>, String> {
        static NUMBER: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(\d{3,})/?$").expect("a valid pattern"));
        let finding = &self.finding;
        let is_picky = finding
            .usage
            .as_ref()
            .is_some_and(|usage| usage.files().next().is_some() || usage.leeway != Leeway::default());
        if is_picky && !self.finding.outcome.is_build_failure() {
            return Err(format!(
                "{} reads input or has its output compared with leeway, which an exported test cannot do",
                finding.id
            ));
        }
        let stem = match finding.tracking.ticket.as_ref().and_then(|ticket| NUMBER.captures(ticket)) {
            Some(number) => format!("pr{}", &number[1]),
            None => format!("bug-{}", base::slug(finding.id.rsplit('-').next().unwrap_or_default())),
        };
        let rename = |(position, file): (usize, &Attachment)| {
            let part = if position == 0 { String::new() } else { format!("-aux{position}") };
            let extension = Path::new(&file.name).extension().unwrap_or_default().to_string_lossy();
            Attachment::new(format!("{stem}{part}.{extension}"), &file.text)
        };
        let sources = Vec::from_iter(finding.reproducer.sources.iter().enumerate().map(rename));
        match sources
            .iter()
            .find(|file| !file.name.chars().all(|c| c.is_ascii_alphanumeric() || "-.+".contains(c)))
        {
            Some(odd) => Err(format!("`{}` cannot be the name of a test", odd.name)),
            None => Ok(sources),
        }
    }

    /// Whether a test stops before the link. `builder` names what cannot do so with several files.
    pub(super) fn test_compiles_only(&self, builder: &str) -> Result<bool, String> {
        let Finding { id, reproducer, .. } = &self.finding;
        let has_several = reproducer.sources.len() > 1;
        if reproducer.compile_only && has_several {
            return Err(format!("{id} has several files and no main program, which {builder} cannot build"));
        }
        Ok(reproducer.compile_only || (self.shows_in_compilation() && !has_several))
    }

    /// The flags that a suite does not give by itself. Suites run them through Tcl or a shell, so only harmless ones pass.
    pub(super) fn test_flags(&self) -> Result<Vec<String>, String> {
        let finding = &self.finding;
        let own = self.compiler().into_iter().flat_map(|compiler| &compiler.flags);
        let is_kept =
            |flag: &&String| ["-O", "-g", "-fopenmp-version="].iter().any(|start| flag.starts_with(start));
        let for_family = finding
            .usage
            .iter()
            .filter_map(|usage| usage.flags_for.get(&self.row.toolchain.family))
            .flatten();
        let flags = Vec::from_iter(own.filter(is_kept).chain(&finding.flags).chain(for_family).cloned());
        let flags = Finding { flags, ..finding.clone() }.vetted_flags(None);
        let mut flags = flags
            .map_err(|_| format!("{} has flags that could run a command or reach other files", finding.id))?;
        flags.retain(|flag| flag != "-c" && flag != "-I.");
        Ok(flags)
    }

    /// The title, as it is safe inside a comment of any language and of either suite.
    pub(super) fn test_title(&self) -> String {
        let ticket = self.finding.tracking.ticket.iter().map(|ticket| format!("{ticket}: "));
        let title = String::from_iter(ticket) + self.finding.statement();
        let title = title.replace('`', "'").replace(char::is_control, " ").replace(['{', '}', '\\'], "");
        title.replace("*/", "* /").replace("RUN:", "RUN").replace("CHECK", "check") + "."
    }

    /// The lines that the reproducer must print.
    pub(super) fn expected_lines(&self) -> Vec<String> {
        let text =
            self.finding.reproducer.expected.iter().map(|file| file.text.to_string()).collect::<String>();
        text.lines()
            .map(|line| Vec::from_iter(line.split_whitespace()).join(" "))
            .filter(|line| !line.is_empty())
            .collect()
    }
}

/// Puts lines before a file's own.
pub(super) fn prepend(file: &mut Attachment, lines: &[String]) {
    file.text = [(lines.join("\n") + "\n\n").as_bytes(), &file.text].concat().into();
}
