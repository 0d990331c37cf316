//! Text in a language that offsmith does not know, which only a user's script can judge.

use bstr::ByteSlice;

use super::lex::{self, Span};
use super::syntax::{Part, Sort, Syntax};

impl Syntax {
    /// Offers each line with those that are indented under it, then by itself, and then its words.
    pub(super) fn read_plain_text(&mut self, file: Span) {
        let (mut lines, mut start) = (Vec::new(), file.start);
        for line in self.slice(&file).lines_with_terminator() {
            let indent = line.len() - line.trim_ascii_start().len();
            lines.extend(
                Some((indent, start + indent..start + line.trim_ascii_end().len()))
                    .filter(|(_, span)| !span.is_empty()),
            );
            start += line.len();
        }
        // The lines that have only deeper ones after them so far.
        let (mut open, mut end) = (Vec::<(usize, Span)>::new(), file.start);
        for (indent, line) in lines.iter().cloned().chain([(0, file.end..file.end)]) {
            let closes = matches!(self.slice(&line), [b'}' | b')' | b']', ..] | [b'e', b'n', b'd', ..]);
            while let Some((own, first)) = open.pop_if(|(own, _)| *own >= indent) {
                let last = if closes && own == indent && end > first.end { line.end } else { end };
                self.items.push(Part::new(Sort::Statement, first.start..last));
                self.items.extend((last > first.end).then(|| Part::new(Sort::Line, first)));
            }
            end = line.end;
            open.push((indent, line));
        }
        for (_, line) in lines {
            let mut at = line.start;
            let runs = self.slice(&line).chunk_by(|a, b| a.is_ascii_whitespace() == b.is_ascii_whitespace());
            let words = runs.filter_map(|run| {
                at += run.len();
                (!run[0].is_ascii_whitespace()).then(|| at - run.len()..at)
            });
            let words = words.collect();
            self.add_list(words, Vec::new());
        }
        self.tokens.extend(lex::with_blanks(Vec::new(), file));
    }
}
