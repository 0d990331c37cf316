//! Compares output token by token and numbers by value, because compilers lay out list-directed
//! output differently.

use std::{fmt, sync::LazyLock};

use regex::Regex;

/// Where output differs from what was expected.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mismatch {
    /// The line of the expected output, from 0; its number of lines when the output goes on past it.
    pub line: usize,
    /// That line; empty past the end.
    pub expected: String,
    /// The line that was printed; empty when the output ended early.
    pub observed: String,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.expected.as_str(), self.observed.as_str()) {
            ("", observed) => write!(f, "expected no more output, got `{observed}`"),
            (expected, "") => write!(f, "expected `{expected}`, got no more output"),
            (expected, observed) => write!(f, "expected `{expected}`, got `{observed}`"),
        }
    }
}

/// Each token with its line and that line's number. Punctuation stands alone, as in `(1.0,2.0)` and `n=3`.
fn tokens(text: &str) -> impl Iterator<Item = (&str, usize, &str)> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[^\s(),:;=\[\]]+|\S").expect("valid"));
    let lines = text.trim_start_matches('\u{feff}').lines().enumerate();
    lines.flat_map(|(number, line)| TOKEN.find_iter(line).map(move |token| (token.as_str(), number, line)))
}

/// A line with single blanks between its words.
pub(super) fn tidy(line: &str) -> String {
    line.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The first difference between two outputs; `None` when they say the same.
pub fn compare(expected: &str, observed: &str) -> Option<Mismatch> {
    if expected == observed {
        return None;
    }
    let (mut wanted, mut got) = (tokens(expected), tokens(observed));
    loop {
        match (wanted.next(), got.next()) {
            (None, None) => return None,
            (Some((a, ..)), Some((b, ..))) if same(a, b) => {}
            (a, b) => {
                return Some(Mismatch {
                    line: a.map_or_else(|| expected.lines().count(), |(_, number, _)| number),
                    expected: a.map(|(.., line)| tidy(line)).unwrap_or_default(),
                    observed: b.map(|(.., line)| tidy(line)).unwrap_or_default(),
                });
            }
        }
    }
}

fn same(a: &str, b: &str) -> bool {
    if a == b {
        return true;
    }
    // As reals, large integers that differ would be equal.
    let (whole_a, whole_b) = (a.parse::<i128>().ok(), b.parse::<i128>().ok());
    if whole_a.is_some() && whole_b.is_some() {
        return whole_a == whole_b;
    }
    let real = |token: &str| token.replace(['d', 'D'], "e").parse::<f64>().ok();
    let Some((x, y)) = real(a).zip(real(b)) else { return false };
    // One compiler prints a default real as 0.100000001 and another as .1.
    let is_short = |token: &str| {
        let mantissa = token.split(['e', 'E', 'd', 'D']).next().unwrap_or_default();
        mantissa.trim_start_matches(['+', '-', '0', '.']).chars().filter(char::is_ascii_digit).count() <= 9
    };
    let single = whole_a.or(whole_b).is_none() && is_short(a) && is_short(b) && (x as f32).is_normal();
    x == y || (x.is_nan() && y.is_nan()) || (single && x as f32 == y as f32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn layout_and_the_spelling_of_numbers_do_not_count() {
        for (expected, observed) in [
            ("sum 42 PASS", "   sum          +42\r\n PASS\n"),
            ("x=1.5 (1,2)", "x = 0.15D+01 ( 1.00000000 , 2. )"),
            ("0.100000001 NaN", ".1 nan"),
        ] {
            assert_eq!(compare(expected, observed), None, "{expected}");
        }
    }

    #[test]
    fn values_do() {
        for (expected, observed) in [
            ("9007199254740993", "9007199254740992"),
            ("16777217", "16777216.0"),
            ("0.1000000001", "0.1"),
            ("1e300", "2e300"),
            ("PASS", "pass"),
        ] {
            assert!(compare(expected, observed).is_some(), "{expected}");
        }
    }

    #[test]
    fn names_the_first_line_that_differs() {
        let describe =
            |observed| compare("a 1\nb 2\n", observed).map(|found| (found.line, found.to_string()));
        assert_eq!(describe("a 1\n  b   3\n"), Some((1, "expected `b 2`, got `b 3`".into())));
        assert_eq!(describe("a 1\n"), Some((1, "expected `b 2`, got no more output".into())));
        assert_eq!(describe("a 1\nb 2\nc\n"), Some((2, "expected no more output, got `c`".into())));
    }
}
