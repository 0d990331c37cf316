//! Edits that change how a program looks, and not what it says.

use bstr::ByteSlice;

use super::comments::comments;
use super::directive::WrittenDirective;
use super::lex::{self, Span, TokenKind};
use super::syntax::{Cut, Syntax, starting_in};
use crate::ir::SourceKind;

/// A directive that would be longer than this stays on several lines.
const LONGEST_LINE: usize = 90;

impl Syntax {
    /// One cut for each comment.
    pub(super) fn comment_cuts(&self) -> Vec<Cut> {
        let of_file = |(file, kind): (&Span, &Option<_>)| {
            Some(comments(&self.text, starting_in(&self.tokens, file, |token| token.span.start), (*kind)?))
        };
        self.files
            .iter()
            .zip(&self.kinds)
            .filter_map(of_file)
            .flatten()
            .map(|span| Cut::replace(span, " "))
            .collect()
    }

    /// The cuts that take out empty lines and byte-order marks.
    pub(super) fn blank_cuts(&self) -> Vec<Cut> {
        let blanks = self
            .tokens
            .iter()
            .filter(|token| token.kind == TokenKind::Blank && self.file_at(token.span.start).1.is_some());
        let lines = blanks.filter_map(|token| {
            let mut ends = token.span.clone().filter(|at| self.text[*at] == b'\n');
            Some(ends.next()?..ends.next_back()?)
        });
        let marks = self.files.iter().map(|file| file.start..lex::after_byte_order_mark(&self.text, file));
        lines.chain(marks.filter(|mark| !mark.is_empty())).map(Cut::delete).collect()
    }

    /// The cuts that take out the preprocessor's line markers, and those that leave them without folders.
    pub(super) fn marker_cuts(&self) -> [Vec<Cut>; 2] {
        let folder = |marker: &Span| {
            let line = self.slice(marker);
            Some(marker.start + line.find_byte(b'"')? + 1..marker.start + line.rfind_byte(b'/')? + 1)
                .filter(|folder| !folder.is_empty())
        };
        [
            self.line_markers.iter().cloned().map(Cut::delete).collect(),
            self.line_markers.iter().filter_map(folder).map(Cut::delete).collect(),
        ]
    }

    /// A directive as one short line, and `_Pragma` as `#pragma`.
    pub(super) fn on_one_line(&self, directive: &WrittenDirective) -> Option<Cut> {
        let parts = [&directive.head].into_iter().chain(directive.clauses.iter().map(|clause| &clause.span));
        let (span, written) = (&directive.span, self.slice(&directive.span));
        let line = || {
            Some(parts.map(|part| self.quote(part)).collect::<Vec<_>>().join(" "))
                .filter(|line| line.len() < LONGEST_LINE && !line.contains('!') && line.is_ascii())
        };
        if written.starts_with(b"_") {
            let before = self.text[..span.start].trim_end_with(|c| c == ' ' || c == '\t');
            let after = self.text[span.end..].trim_start_with(|c| c == ' ' || c == '\t');
            let is_alone = before.ends_with(b"\n") && matches!(after, [b'\r' | b'\n', ..]);
            let model =
                self.text.get(span.start..directive.head.start)?.rsplit_str("\"").next()?.trim_ascii();
            return Some(Cut::replace(
                span.clone(),
                format!("#pragma {} {}", model.as_bstr(), line().filter(|_| is_alone)?),
            ));
        }
        Some(Cut::replace(directive.head.start..span.end, written.contains(&b'\n').then(line)??))
    }

    /// A directive with its name on one line.
    pub(super) fn with_whole_name(&self, directive: &WrittenDirective) -> Option<Cut> {
        let name = directive.head.start..directive.constructs.last()?.1;
        let is_broken = !directive.closes && self.text.get(name.clone())?.contains(&b'\n');
        is_broken.then(|| Cut::replace(name, directive.name()))
    }

    /// One cut for each vendor's directive, and for what follows the last column of a remark that must stay.
    pub(super) fn remnant_cuts(&self) -> Vec<Cut> {
        let vendors = self
            .tokens
            .iter()
            .filter(|token| token.kind == TokenKind::Comment)
            .map(|token| token.span.clone());
        let ends = self.comment_cuts().into_iter().filter_map(|comment| {
            let span = comment.span(self);
            let (_, Some(SourceKind::FixedForm { columns })) = self.file_at(span.start) else { return None };
            let line = self.text[..span.start].rfind_byte(b'\n').map_or(0, |end| end + 1);
            Some(line.checked_add(columns)?..span.end).filter(|end| span.start < end.start && !end.is_empty())
        });
        vendors
            .filter(|line| self.slice(line).iter().take(6).any(|byte| *byte == b'$'))
            .chain(ends)
            .map(Cut::delete)
            .collect()
    }

    /// A statement without its label.
    pub(super) fn after_label(&self, statement: &Span) -> Span {
        match self.code_in(statement) {
            [label, first, ..] if label.kind == TokenKind::Number => first.span.start..statement.end,
            _ => statement.clone(),
        }
    }

    /// Whether the number at `index` of `code` is no value in fixed form, but a label or the 8 of `REAL*8`.
    pub(super) fn is_label_or_width(&self, index: usize) -> bool {
        let before = |distance| {
            index.checked_sub(distance).map(|at| self.name_at(&self.code[at].span)).unwrap_or_default()
        };
        let start = self.code[index].span.start;
        self.margin_at(start).is_some_and(|code| {
            let words = (&before(2)[..], &before(1)[..]);
            start < code || matches!(words, (_, b"do" | b"to" | b"goto") | (b"real" | b"complex", b"*"))
        })
    }

    /// Removes the text at `span` with the blanks on one side of it.
    pub(super) fn word_removal(&self, span: &Span) -> Cut {
        let (before, after) = (
            self.text[..span.start].trim_end_with(|c| c == ' '),
            self.text[span.end..].trim_start_with(|c| c == ' '),
        );
        match (self.text[..span.start].last(), after.first()) {
            (_, Some(b';' | b',' | b')')) => Cut::delete(before.len()..span.end),
            (Some(last), _) if lex::is_word(*last) => Cut::delete(span.clone()),
            _ => Cut::delete(span.start..self.text.len() - after.len()),
        }
    }

    /// Replaces the text at `outer` by `body`, indented as `outer` was unless it `stays`.
    pub(super) fn unwrapped(&self, outer: &Span, body: &Span, stays: bool) -> Vec<Cut> {
        let text = &self.text;
        // In fixed form, labels and the columns before the code stay as they are.
        let indentation = |line: usize| {
            let start = self.margin_at(line).unwrap_or(line);
            start..start + text[start..].iter().take_while(|byte| b" \t".contains(byte)).count()
        };
        let own = indentation(text[..outer.start].rfind_byte(b'\n').map_or(0, |end| end + 1));
        let starts = body.clone().filter(|at| text[*at] == b'\n' && at + 1 < body.end).map(|at| at + 1);
        let is_code = |line: &usize| self.margin_at(*line).is_none() || text[*line] == b' ';
        let lines: Vec<_> =
            starts.filter(is_code).map(indentation).filter(|blanks| blanks.end < body.end).collect();
        let excess =
            lines.first().filter(|_| !stays).map_or(0, |first| first.len().saturating_sub(own.len()));
        let keeps_label =
            outer.start < own.start && text.get(body.start).is_some_and(|next| !next.is_ascii_whitespace());
        let start = if keeps_label { own.end.min(body.start) } else { outer.start };
        let mut cuts = Cut::around(&(start..outer.end), body);
        cuts.extend(
            lines
                .iter()
                .filter(|_| excess > 0)
                .map(|blanks| Cut::delete(blanks.start..blanks.end.min(blanks.start + excess))),
        );
        cuts
    }
}
