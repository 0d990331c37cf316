//! Tells from a compiler's or a run-time library's words what kind of failure it reports.

use std::collections::BTreeMap;

use regex::Regex;
use serde::Deserialize;
use toml::Spanned;

use crate::base::{Document, InputError};

/// When a message is printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Phase {
    /// While compiling or linking.
    Build,
    /// While a program that has been started compiles its device code. Only the match counts, and not its whole line.
    Start,
    /// While the program runs.
    Run,
}

/// What a line means. A line has the first class, in this order, that has a pattern for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Class {
    /// It means nothing, whatever words it holds.
    Harmless,
    /// The machine is at fault. This comes first because a full disk makes compilers crash.
    Environment,
    /// The compiler broke.
    Ice,
    /// The toolchain says that it lacks something.
    Unsupported,
    /// The compiler dropped something and went on.
    Ignored,
    /// It follows failures of several kinds, and never decides alone.
    Ambiguous,
    /// A symbol is missing or doubled.
    LinkError,
    /// The compiler refuses the program.
    Rejected,
    /// The program faulted. In a build: the compiler did, which counts only if it reported no error.
    Crash,
    /// The run-time library stopped the program.
    RunError,
}

/// Patterns as a preset lists them.
pub(super) type Patterns = BTreeMap<Phase, BTreeMap<Class, Vec<Spanned<String>>>>;

/// The message patterns of a toolchain.
#[derive(Clone, Debug, Default)]
pub struct Messages {
    /// Sorted by class; within a class the more telling patterns come first.
    rules: Vec<(Phase, Class, Regex)>,
    /// Matches a line whose message goes on in the next.
    pub(super) header: Option<Regex>,
}

pub(super) fn compile(document: &Document, pattern: &Spanned<String>) -> Result<Regex, InputError> {
    Regex::new(pattern.get_ref()).map_err(|error| document.error_at(pattern.span(), error))
}

impl Messages {
    pub(super) fn new(document: &Document, patterns: &Patterns) -> Result<Self, InputError> {
        let mut rules = Vec::new();
        for (&phase, classes) in patterns {
            for (&class, patterns) in classes {
                for pattern in patterns {
                    rules.push((phase, class, compile(document, pattern)?));
                }
            }
        }
        Ok(Self { rules, header: None })
    }

    /// Adds patterns that are less telling than the present ones.
    pub(super) fn extend(&mut self, other: &Self) {
        self.rules.extend(other.rules.iter().cloned());
        self.rules.sort_by_key(|&(_, class, _)| class);
        self.header = self.header.take().or_else(|| other.header.clone());
    }

    fn rule_for(&self, phase: Phase, line: &str) -> Option<usize> {
        self.rules.iter().position(|(when, _, pattern)| *when == phase && pattern.is_match(line))
    }

    /// The class of one line.
    pub fn class_of(&self, phase: Phase, line: &str) -> Option<Class> {
        self.rule_for(phase, line).map(|rule| self.rules[rule].1)
    }

    /// The most telling line of each class that occurs in `log`.
    pub fn read(&self, phase: Phase, log: &str) -> BTreeMap<Class, String> {
        // Of a flood, the two ends say all that there is.
        const LINES_AT_EACH_END: usize = 2000;
        let mut lines: Vec<&str> = log.lines().collect();
        if lines.len() > 2 * LINES_AT_EACH_END {
            lines.drain(LINES_AT_EACH_END..lines.len() - LINES_AT_EACH_END);
        }
        let mut matches: Vec<(usize, usize)> = lines
            .iter()
            .enumerate()
            .filter_map(|(at, line)| Some((self.rule_for(phase, line)?, at)))
            .collect();
        matches.sort_unstable();
        let mut found = BTreeMap::new();
        for (rule, at) in matches {
            found.entry(self.rules[rule].1).or_insert_with(|| {
                if let Some(words) = self.rules[rule].2.find(lines[at]).filter(|_| phase == Phase::Start) {
                    return words.as_str().trim().to_owned();
                }
                let continues = self.header.as_ref().is_some_and(|header| header.is_match(lines[at]));
                let parts = lines[at..].iter().take(1 + usize::from(continues));
                parts.map(|line| line.trim()).collect::<Vec<_>>().join(": ")
            });
        }
        found
    }
}
