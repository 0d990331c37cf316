//! Lines of source, and how long ones are continued.

use crate::ir::Language;

/// Lines are continued beyond this column; free-form Fortran allows 132.
const WIDTH: usize = 120;
/// Deeper nests are not indented further, so that a line always has room for text.
const DEEPEST: usize = 20;

/// A statement, directive or brace, however long.
#[derive(Clone, Debug)]
pub(super) struct Line {
    depth: usize,
    pub text: String,
}

impl<T: Into<String>> From<T> for Line {
    fn from(text: T) -> Self {
        Self { depth: 0, text: text.into() }
    }
}

/// Lines from anything that converts to them.
pub(super) fn lines<T: Into<Line>>(texts: impl IntoIterator<Item = T>) -> Vec<Line> {
    texts.into_iter().map(Into::into).collect()
}

/// `inner`, one level deeper.
pub(super) fn indent(inner: Vec<Line>) -> impl Iterator<Item = Line> {
    inner.into_iter().map(|line| Line { depth: line.depth + 1, ..line })
}

/// `inner`, indented between two lines.
pub(super) fn enclose(open: impl Into<Line>, inner: Vec<Line>, close: impl Into<Line>) -> Vec<Line> {
    [open.into()].into_iter().chain(indent(inner)).chain([close.into()]).collect()
}

/// The parts that are not empty, with a blank line between them.
pub(super) fn paragraphs(parts: impl IntoIterator<Item = Vec<Line>>) -> Vec<Line> {
    let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
    parts.join(&Line::from(""))
}

/// Texts separated by commas.
pub(super) fn list(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}

/// The text of a file or a part of one.
pub(super) fn render(lines: &[Line], language: Language) -> String {
    let mut text = String::new();
    for line in lines {
        let margin = if line.text.is_empty() { String::new() } else { "  ".repeat(line.depth.min(DEEPEST)) };
        let (mark, resume) = match language {
            Language::Fortran if line.text.starts_with("!$") => ("&", format!("{}&", &line.text[..5])),
            Language::Fortran => ("&", "    &".to_owned()),
            Language::C if line.text.starts_with('#') => ("\\", "   ".to_owned()),
            Language::C => ("", "   ".to_owned()),
        };
        let (mut start, mut rest) = (margin.clone(), line.text.as_str());
        while start.len() + rest.len() > WIDTH {
            let room = WIDTH - start.len() - 2;
            let (piece, gap, after) = match best_space(rest, room) {
                Some(at) if mark.is_empty() => (&rest[..at], "", &rest[at..]),
                Some(at) => (&rest[..at], " ", &rest[at..]),
                // Fortran may split a token, since the next line resumes right after its `&`.
                None if language == Language::Fortran && rest.is_char_boundary(room) => {
                    (&rest[..room], "", &rest[room..])
                }
                None => break,
            };
            text.extend([&start, piece, gap, mark, "\n"]);
            (start, rest) = (format!("{margin}{resume}"), after);
        }
        text.extend([&start, rest, "\n"]);
    }
    text
}

/// Where to break within `room`: late in the line, outside quotes and inside the fewest brackets.
fn best_space(text: &str, room: usize) -> Option<usize> {
    let (mut depth, mut quote) = (0, None);
    let mut spaces = Vec::new();
    for (at, letter) in text.char_indices().take_while(|(at, _)| *at <= room) {
        match (letter, quote) {
            (_, Some(open)) => quote = (letter != open).then_some(open),
            ('\'' | '"', None) => quote = Some(letter),
            ('(' | '[', None) => depth += 1,
            (')' | ']', None) => depth -= 1,
            (' ', None) if at > 0 => spaces.push((at >= room / 2, -depth, at)),
            _ => {}
        }
    }
    spaces.into_iter().max().map(|(.., at)| at)
}
