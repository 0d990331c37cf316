//! How long lines of source are continued.

pub(super) use crate::base::text::{Line, enclose, indent, lines, list, paragraphs};
use crate::ir::{Language, SourceKind};

/// Lines are continued beyond this column; free-form Fortran allows 132.
const WIDTH: usize = 120;
/// Deeper nests are not indented further, so that a line always has room for text.
const DEEPEST: usize = 20;

/// The text of a file or a part of one.
pub(super) fn render(lines: &[Line], kind: SourceKind) -> String {
    if let SourceKind::FixedForm { columns } = kind {
        return lines.iter().map(|line| in_fixed_form(line, columns)).collect();
    }
    let (mut text, language) = (String::new(), kind.language());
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

/// A line with a directive's sentinel in the first five columns, the mark of a continuation in the sixth, and its text behind.
fn in_fixed_form(line: &Line, columns: usize) -> String {
    if line.text.is_empty() {
        return "\n".to_owned();
    }
    let (sentinel, mut rest) = match line.text.split_once(' ') {
        Some(directive) if line.text.starts_with("!$") => directive,
        _ => ("", line.text.as_str()),
    };
    let (mut text, mut start) =
        (String::new(), format!("{sentinel:6}{}", " ".repeat(line.depth.min(DEEPEST))));
    while start.len() + rest.len() > columns {
        let room = columns - start.len();
        // A line that is full to its last column may end inside a token, or between quotes.
        let (piece, after) = rest.split_at(best_space(rest, room).unwrap_or(room));
        text.extend([&start, piece, "\n"]);
        (start, rest) = (format!("{sentinel:5}&"), after);
    }
    text + &start + rest + "\n"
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
