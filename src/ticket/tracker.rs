//! What each tracker's guide asks for at the top of a report, and the form of its text.

use std::sync::LazyLock;

use regex::Regex;

use super::Ticket;
use crate::{
    base::markdown,
    finding::{Standing, pages::words, release_order},
    ir::{Frontend, Model},
    run::Outcome,
};

/// Bugzilla refuses a longer summary.
const SUMMARY_CHARS: usize = 255;

/// Where a family's bugs are reported.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tracker {
    /// GCC's, which takes plain text and fields, and wants no archives.
    Bugzilla,
    /// LLVM's, which takes Markdown.
    GitHub,
    /// A support portal, which takes text and an archive.
    Vendor,
}

/// A part of a ticket. Backquotes mark code in sentences.
pub(super) enum Passage {
    Sentences(String),
    /// A sentence that leads to some code, the code's language, and the code.
    Quote(String, &'static str, String),
    Items(String, Vec<String>),
}

impl Tracker {
    pub(super) fn render(self, passage: &Passage) -> String {
        let is_markdown = self == Self::GitHub;
        let prose = |text: &str| if is_markdown { markdown::prose(text) } else { plain(text) };
        let (lead, body) = match passage {
            Passage::Sentences(text) => return prose(text),
            Passage::Quote(lead, language, code) if is_markdown => (lead, markdown::block(language, code)),
            Passage::Quote(lead, _, code) => {
                (lead, code.trim_end().replace(|c: char| c.is_control() && c != '\n' && c != '\t', ""))
            }
            Passage::Items(lead, items) => {
                (lead, Vec::from_iter(items.iter().map(|item| format!("- {}", prose(item)))).join("\n"))
            }
        };
        if lead.is_empty() { body } else { format!("{}\n{body}", prose(lead)) }
    }
}

/// A sentence on one line, with quotes around its code.
fn plain(text: &str) -> String {
    text.replace('`', "'").replace(char::is_control, " ")
}

impl Ticket {
    pub(super) fn tracker(&self) -> Tracker {
        let version = self.compiler().map_or("", |compiler| &compiler.version);
        match &*self.row.toolchain.family {
            "gcc" => Tracker::Bugzilla,
            // AMD's compilers share LLVM's code, and have a tracker of their own.
            "llvm" if !version.starts_with("AMD") => Tracker::GitHub,
            _ => Tracker::Vendor,
        }
    }

    /// The name of the file that holds its text.
    pub(crate) fn file_name(&self) -> &'static str {
        if self.tracker() == Tracker::GitHub { "ticket.md" } else { "ticket.txt" }
    }

    /// The summary, and the fields of the tracker's form.
    pub(super) fn heading(&self) -> String {
        let (listing, toolchain) = (&self.finding.reproducer, &self.row.toolchain);
        let (model, statement) = (listing.dialect.model(), self.statement());
        match self.tracker() {
            Tracker::GitHub => {
                let driver = if listing.frontend() == Frontend::Fortran { "flang" } else { "clang" };
                // The line is pasted into a field that knows code spans and no escapes.
                let is_plain =
                    !statement.split('`').step_by(2).any(|part| part.contains(['<', '[', '*', '&']));
                let statement = if is_plain {
                    statement.replace(char::is_control, " ")
                } else {
                    markdown::prose(&statement)
                };
                format!("# [{driver}][{model}] {statement}")
            }
            Tracker::Vendor => plain(&format!(
                "Subject: {} {}, {model} {}: {statement}",
                words::vendor(&toolchain.family),
                toolchain.release,
                listing.frontend()
            )),
            Tracker::Bugzilla => {
                let summary: String = plain(&format!("{}[{model}] {statement}", self.regression()))
                    .chars()
                    .take(SUMMARY_CHARS)
                    .collect();
                let working =
                    Some(self.releases(Standing::Correct).join(", ")).filter(|releases| !releases.is_empty());
                let fields = [
                    format!("Summary: {summary}"),
                    format!(
                        "Component: {}; Version: {}; Keywords: {}",
                        self.component(),
                        toolchain.release,
                        self.keywords()
                    ),
                    format!(
                        "Known to fail: {}{}",
                        self.releases(Standing::Incorrect).join(", "),
                        working.map(|releases| format!("; Known to work: {releases}")).unwrap_or_default()
                    ),
                ];
                fields.map(|line| plain(&line)).join("\n")
            }
        }
    }

    /// The title, with the words of the failure by which people search for duplicates.
    fn statement(&self) -> String {
        static SITE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?:internal compiler error: (?:.* )?in|^crash in) ([\w:]+)(?:, at |$)")
                .expect("a valid pattern")
        });
        static PHRASE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?:^libgomp|internal compiler error): ([a-z ]{8,40})$").expect("a valid pattern")
        });
        let (statement, message) = (self.finding.statement(), &self.row.message);
        let statement = statement.strip_suffix(words::NO_OFFLOADING).unwrap_or(statement);
        match (SITE.captures(message), PHRASE.captures(message)) {
            (Some(site), _) if self.tracker() == Tracker::Bugzilla => {
                format!("{statement}: ICE in {}", &site[1])
            }
            (Some(site), _) => format!("{statement} in `{}`", &site[1]),
            (_, Some(said)) => format!("{statement}: {}", &said[1]),
            _ => statement.to_owned(),
        }
    }

    /// Such as `[13/14 Regression] `, if an earlier release is correct.
    fn regression(&self) -> String {
        let major = |release: &str| release_order(release).first().copied();
        let affected = self.releases(Standing::Incorrect);
        let is_regression = self.finding.history().is_some_and(|history| history.last_good.is_some());
        match (affected.first().and_then(|first| major(first)), affected.last().and_then(|last| major(last)))
        {
            (Some(first), Some(last)) if is_regression => {
                format!(
                    "[{} Regression] ",
                    Vec::from_iter((first..=last).take(20).map(|major| major.to_string())).join("/")
                )
            }
            _ => String::new(),
        }
    }

    /// A first guess, as for any report.
    fn component(&self) -> &'static str {
        let (finding, message) = (&self.finding, &self.row.message);
        let front_end = match finding.reproducer.frontend() {
            Frontend::Fortran => "fortran",
            Frontend::C => "c",
            Frontend::Cxx => "c++",
        };
        let mut translated = finding.translation.iter().flat_map(|other| &other.matrix);
        let is_in_both = translated.any(|row| row.standing == Standing::Incorrect);
        let is_in_front_end = ["at fortran/", "at c/", "at cp/"].iter().any(|place| message.contains(place));
        match finding.outcome {
            _ if self.needs_gpu() => "target",
            Outcome::Ice if is_in_front_end => front_end,
            Outcome::Ice => "middle-end",
            _ if !is_in_both && (finding.outcome == Outcome::Rejected || front_end == "fortran") => front_end,
            Outcome::RunError => "libgomp",
            _ => "middle-end",
        }
    }

    fn keywords(&self) -> String {
        let kind = match self.finding.outcome {
            Outcome::Ice => "ice-on-valid-code",
            Outcome::Rejected => "rejects-valid",
            Outcome::CompileTimeout => "compile-time-hog",
            Outcome::LinkError => "link-failure",
            _ => "wrong-code",
        };
        format!(
            "{kind}, {}",
            if self.finding.reproducer.dialect.model() == Model::OpenMp { "openmp" } else { "openacc" }
        )
    }
}
