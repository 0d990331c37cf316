//! Compares the output of a program that someone wrote, which may round and may print timings.
//! `finding/pages/scripts/alike.sh` does the same in awk.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    fmt,
    iter::Peekable,
    str::FromStr,
    sync::LazyLock,
};

use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_with::{DeserializeFromStr, SerializeDisplay};

use super::{Mismatch, compare::tidy, number::Printed};

/// How many times further than a change of the rounding mode moves a number, another compiler may move it.
const SPREAD: f64 = 4.0;

/// What a comparison lets pass. A line's *form* is its words, with `#` for each number.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Leeway {
    /// The relative difference that reals may have, instead of what rounding explains.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tolerance: Option<f64>,
    /// Which lines count.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub only: Option<LineFilter>,
    /// The forms of the lines that do not.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub left_out: BTreeSet<String>,
    /// By form: how far rounding alone may move the numbers of a line that is sensitive to it.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub slack: BTreeMap<String, f64>,
}

/// A regular expression for a line, which it sees with single blanks between its words and none around them.
#[derive(Clone, Debug, SerializeDisplay, DeserializeFromStr)]
pub struct LineFilter(Regex);

impl FromStr for LineFilter {
    type Err = regex::Error;

    fn from_str(text: &str) -> Result<Self, regex::Error> {
        Regex::new(text).map(Self)
    }
}

impl fmt::Display for LineFilter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl PartialEq for LineFilter {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_str() == other.0.as_str()
    }
}

/// A line's tokens. A number stands alone even in `0.5s`, and the encoding of other letters does not count.
fn words(line: &str) -> Vec<String> {
    static APART: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"0x[0-9a-f]+|[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eEdD][-+]?[0-9]+)?|[(),:;=\[\]]")
            .expect("valid")
    });
    static FOREIGN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[^\x00-\x7f]+").expect("valid"));
    let spaced = APART.replace_all(&FOREIGN.replace_all(line, "?"), " $0 ").into_owned();
    spaced.split_whitespace().map(str::to_owned).collect()
}

fn form(words: &[String]) -> String {
    // Fortran fills a field with stars where its number does not fit.
    let is_number = |word: &str| {
        Printed::read(word).is_some() || word.starts_with("0x") || word.bytes().all(|byte| byte == b'*')
    };
    Vec::from_iter(words.iter().map(|word| if is_number(word) { "#" } else { word })).join(" ")
}

fn lines(text: &str) -> std::str::Lines<'_> {
    text.trim_start_matches('\u{feff}').lines()
}

/// The tokens of the lines that count. Compilers break long lines in different places.
struct TokenStream<'t> {
    leeway: &'t Leeway,
    lines: Peekable<std::iter::Enumerate<std::str::Lines<'t>>>,
    pending: VecDeque<String>,
    line: (usize, &'t str),
    slack: f64,
}

impl<'t> TokenStream<'t> {
    fn new(leeway: &'t Leeway, text: &'t str) -> Self {
        let lines = lines(text).enumerate().peekable();
        Self { leeway, lines, pending: VecDeque::new(), line: (0, ""), slack: 0.0 }
    }

    /// The next line, if the last one is used up.
    fn upcoming(&mut self) -> Option<&'t str> {
        self.lines.peek().map(|(_, line)| *line).filter(|_| self.pending.is_empty())
    }

    fn next(&mut self) -> Option<String> {
        while self.pending.is_empty() {
            self.line = self.lines.next()?;
            if let Some((form, words)) = self.leeway.read(self.line.1) {
                self.slack = self.leeway.slack.get(&form).copied().unwrap_or(0.0);
                self.pending = words.into();
            }
        }
        self.pending.pop_front()
    }
}

/// A difference between two outputs.
struct LineGap<'t> {
    line: usize,
    expected: &'t str,
    observed: &'t str,
    /// Relative to the larger value.
    size: f64,
}

impl Leeway {
    /// A line's form and tokens, if it counts.
    fn read(&self, line: &str) -> Option<(String, Vec<String>)> {
        let is_chosen = self.only.as_ref().is_none_or(|only| only.0.is_match(&tidy(line)));
        let words = is_chosen.then(|| words(line)).filter(|words| !words.is_empty())?;
        let form = form(&words);
        (!self.left_out.contains(&form)).then_some((form, words))
    }

    /// How far apart two tokens are, unless they agree.
    fn gap(&self, a: &str, b: &str, slack: f64) -> Option<f64> {
        match Printed::read(a).zip(Printed::read(b)) {
            _ if a == b => None,
            Some((a, b)) => (!a.agrees(&b, self.tolerance, slack)).then(|| a.gap(&b)),
            None => Some(1.0),
        }
    }

    /// Every difference, and whether the outputs have as many tokens, without which only the first one is telling.
    fn gaps<'t>(&'t self, expected: &'t str, observed: &'t str) -> (Vec<LineGap<'t>>, bool) {
        let (mut wanted, mut got) = (TokenStream::new(self, expected), TokenStream::new(self, observed));
        let mut gaps = Vec::new();
        loop {
            while wanted.upcoming().is_some() && wanted.upcoming() == got.upcoming() {
                wanted.lines.next();
                got.lines.next();
            }
            let (a, b) = (wanted.next(), got.next());
            let gap = |size| LineGap {
                line: if a.is_some() { wanted.line.0 } else { expected.lines().count() },
                expected: if a.is_some() { wanted.line.1 } else { "" },
                observed: if b.is_some() { got.line.1 } else { "" },
                size,
            };
            match (&a, &b) {
                (None, None) => return (gaps, true),
                (Some(a), Some(b)) => gaps.extend(self.gap(a, b, wanted.slack).map(gap)),
                _ => {
                    gaps.push(gap(1.0));
                    return (gaps, false);
                }
            }
        }
    }

    /// The grossest difference between two outputs; `None` when they agree.
    pub fn compare(&self, expected: &str, observed: &str) -> Option<Mismatch> {
        let (gaps, is_aligned) = self.gaps(expected, observed);
        let gap = gaps.into_iter().reduce(|a, b| if is_aligned && b.size > a.size { b } else { a })?;
        Some(Mismatch { line: gap.line, expected: tidy(gap.expected), observed: tidy(gap.observed) })
    }

    pub(crate) fn agree(&self, a: &str, b: &str) -> bool {
        self.compare(a, b).is_none()
    }

    /// The lines of `expected` that are wrong in `observed`, from 0.
    pub(crate) fn wrong_lines(&self, expected: &str, observed: &str) -> Vec<usize> {
        let (gaps, is_aligned) = self.gaps(expected, observed);
        gaps.iter().take(if is_aligned { usize::MAX } else { 1 }).map(|gap| gap.line).collect()
    }

    /// The largest difference that it puts down to rounding, in outputs that agree.
    pub(crate) fn rounding(&self, expected: &str, observed: &str) -> Option<Mismatch> {
        Self { tolerance: Some(0.0), slack: BTreeMap::new(), ..self.clone() }.compare(expected, observed)
    }

    /// Whether any line of `output` counts.
    pub(crate) fn counts_any(&self, output: &str) -> bool {
        lines(output).any(|line| self.read(line).is_some())
    }

    /// The tokens of the lines that count, by form.
    fn by_form(&self, output: &str) -> BTreeMap<String, Vec<String>> {
        let mut forms = BTreeMap::<_, Vec<_>>::new();
        for (form, words) in lines(output).filter_map(|line| self.read(line)) {
            forms.entry(form).or_default().extend(words);
        }
        forms
    }

    /// The forms of the lines that count.
    pub(crate) fn forms(&self, output: &str) -> BTreeSet<String> {
        lines(output).filter_map(|line| Some(self.read(line)?.0)).collect()
    }

    /// The forms of the lines in which two outputs differ.
    pub(crate) fn differing_forms(&self, a: &str, b: &str) -> BTreeSet<String> {
        if self.agree(a, b) {
            return BTreeSet::new();
        }
        let (a, b) = (self.by_form(a), self.by_form(b));
        let differs = |form: &&String| {
            let slack = self.slack.get(*form).copied().unwrap_or(0.0);
            a.get(*form).zip(b.get(*form)).is_none_or(|(a, b)| {
                a.len() != b.len() || a.iter().zip(b).any(|(a, b)| self.gap(a, b, slack).is_some())
            })
        };
        a.keys().chain(b.keys()).filter(differs).cloned().collect()
    }

    /// Leaves out the lines in which two outputs differ.
    pub(crate) fn leave_out(&mut self, a: &str, b: &str) {
        self.left_out.extend(self.differing_forms(a, b));
    }

    /// Makes room for what tells `usual` from the output of the same program in another rounding mode.
    pub(crate) fn allow_for(&mut self, usual: &str, rounded: &str) {
        if self.agree(usual, rounded) {
            return;
        }
        let (usual, rounded) = (self.by_form(usual), self.by_form(rounded));
        for (form, ours) in usual {
            // An iteration may end a step sooner. A line that is missing altogether is a check that has failed.
            let Some(theirs) = rounded.get(&form) else { continue };
            if theirs.len() != ours.len() {
                self.left_out.insert(form);
                continue;
            }
            let moves = ours.iter().zip(theirs).filter(|(a, b)| self.gap(a, b, 0.0).is_some());
            let room = moves.filter_map(|(a, b)| {
                let (a, b) = Printed::read(a).zip(Printed::read(b))?;
                // Printing rounds too, by no more than the last digit.
                let (moved, printing) = ((a.value - b.value).abs(), a.last_place().min(b.last_place()));
                Some(moved * 1.01 + (moved - printing).max(0.0) * (SPREAD - 1.0))
                    .filter(|room| room.is_finite())
            });
            if let Some(room) = room.reduce(f64::max) {
                self.slack.entry(form).and_modify(|slack| *slack = slack.max(room)).or_insert(room);
            }
        }
    }

    /// Without the forms that none of `outputs` has, whose words would otherwise travel with a finding.
    pub(crate) fn trimmed_to<'t>(&self, outputs: impl IntoIterator<Item = &'t str>) -> Self {
        let mut trimmed = self.clone();
        if !self.left_out.is_empty() || !self.slack.is_empty() {
            let forms: BTreeSet<_> =
                outputs.into_iter().flat_map(|text| Self::default().forms(text)).collect();
            trimmed.left_out.retain(|form| forms.contains(form));
            trimmed.slack.retain(|form, _| forms.contains(form));
        }
        trimmed
    }
}

/// The first few of some forms, for a sentence.
pub(crate) fn name_forms<'f>(forms: impl IntoIterator<Item = &'f String>) -> String {
    const MOST: usize = 5;
    let quoted = |form: &String| format!("`{}`", form.chars().take(80).collect::<String>());
    let mut forms = forms.into_iter();
    let named = Vec::from_iter(forms.by_ref().take(MOST).map(quoted)).join(", ");
    match forms.count() {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_passes_and_errors_do_not() {
        for (a, b, agree) in [
            ("mean 0.92604539649859907", "mean .9260453964985988", true),
            ("t=1.234567s", "t = 1.234569 s", true),
            ("norm 0.125", "norm 0.126", true),
            ("caf\u{fffd} 1", "caf\u{e9} 1", true),
            ("a 1 2 3", "a 1 2\n3", true),
            ("mean 0.92604539649859907", "mean 0.92604549649859907", false),
            ("x 1.5", "x 1.6", false),
            ("x 100.", "x 101.", false),
            ("n 10000000", "n 10000001", false),
            ("q 1.6e-19", "q 3.2e-19", false),
            ("e 1e308", "e Infinity", false),
        ] {
            assert_eq!(Leeway::default().agree(a, b), agree, "{a} and {b}");
        }
        let within = |tolerance| Leeway { tolerance: Some(tolerance), ..Leeway::default() };
        assert!(within(0.1).agree("x 1.5", "x 1.6") && !within(1e-4).agree("x 0.125", "x 0.126"));
        assert!(within(0.0).agree("0.100000001", ".1") && !within(0.5).agree("n 10", "n 11"));
    }

    #[test]
    fn the_gross_difference_is_named() {
        let found =
            Leeway::default().compare("a 1.00\nb 2.0\nc 3.0\n", "a 1.20\nb Infinity\nc 9.0\n").unwrap();
        assert_eq!((found.line, found.observed.as_str()), (1, "b Infinity"));
    }

    #[test]
    fn lines_are_left_out_by_form_or_by_filter() {
        let mut leeway = Leeway::default();
        leeway.leave_out("took 0.5s\nbin 9\n", "took 12.25s\nbin 9\n");
        assert_eq!(name_forms(&leeway.left_out), "`took # s`");
        assert!(leeway.agree("bin 9", "took 3s\nbin 9") && !leeway.agree("bin 9", "took 3s\nbin 8"));
        let only = Leeway { only: "^bin 9".parse().ok(), ..Leeway::default() };
        assert!(only.agree("bin 9", "log\n  bin   9\n") && !only.counts_any("log\n"));
    }

    #[test]
    fn a_sensitive_line_gets_room_for_rounding_and_no_more() {
        let mut leeway = Leeway::default();
        leeway.allow_for("error 1.1e-16\nsum 2.0\n", "error 8.9e-16\nsum 2.0\n");
        assert!(leeway.agree("error 1.1e-16\nsum 2.0\n", "error 0.0\nsum 2.0\n"));
        assert!(!leeway.agree("error 1.1e-16\nsum 2.0\n", "error 1.0e-9\nsum 2.0\n"));
    }
}
