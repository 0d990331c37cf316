//! Finds what people wrote for each other and not for a compiler.

use std::sync::LazyLock;

use bstr::{BString, ByteSlice};
use regex::bytes::Regex;

use super::lex::{self, Span, Token, TokenKind};
use super::{fixed_form, kinds};
use crate::ir::{Language, SourceKind};

/// `!$omp`, `!dir$` and their like, which compilers read.
static SENTINEL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)^\s*!(\$[A-Za-z&]|[A-Za-z]{2,4}\$)").expect("a valid pattern"));

/// The comments among the tokens of a file, with those on directives and preprocessor lines, in order.
pub(super) fn comments(text: &[u8], tokens: &[Token], written: SourceKind) -> Vec<Span> {
    let mut spans = match (written, lex::hull(tokens)) {
        (SourceKind::FixedForm { columns }, Some(file)) => fixed_form::remarks(text, file, columns),
        _ => Vec::new(),
    };
    for Token { kind, span } in tokens {
        match (kind, written.language()) {
            (TokenKind::Comment, Language::C) => spans.push(span.clone()),
            (TokenKind::Preprocessor, _) | (TokenKind::Directive(_), Language::C) => {
                let inner = lex::file(text, span.start + 1..span.end, Language::C).into_iter();
                spans.extend(inner.filter(|token| token.kind == TokenKind::Comment).map(|token| token.span));
            }
            (TokenKind::Comment | TokenKind::Directive(_), _) if written == SourceKind::FreeForm => {
                let mut start = span.start;
                for line in text[span.clone()].lines_with_terminator() {
                    let code = SENTINEL.find(line).map_or(0, |sentinel| sentinel.end());
                    let comment = line[code..].find_byte(b'!').map(|at| start + code + at);
                    spans.extend(comment.map(|comment| comment..start + line.trim_ascii_end().len()));
                    start += line.len();
                }
            }
            _ => {}
        }
    }
    spans.sort_by_key(|span| span.start);
    spans
}

/// A file without its comments, and without the lines that held nothing else.
pub(crate) fn without_comments(text: &[u8], kind: SourceKind) -> BString {
    let (mut kept, mut at) = (Vec::new(), 0);
    for span in comments(text, &kinds::tokens(text, 0..text.len(), kind), kind) {
        if span.start < at {
            continue;
        }
        kept.extend_from_slice(&text[at..span.start]);
        at = span.end;
        let rest = text[at..].lines_with_terminator().next().unwrap_or_default();
        if !rest.trim_ascii().is_empty() {
            kept.push(b' ');
            continue;
        }
        while kept.pop_if(|last| matches!(last, b' ' | b'\t')).is_some() {}
        if kept.last().is_none_or(|last| *last == b'\n') && !kept.ends_with(b"\\\n") {
            at += rest.len();
        }
    }
    kept.extend_from_slice(&text[at..]);
    kept.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn c_loses_its_comments_and_keeps_its_strings() {
        let text = "// a\n#define N /* b */ 4 // c\n#pragma omp target \\\n  map(x) /* d\n e */\nputs(\"// f\"); /* g */\n";
        let kept = "#define N   4\n#pragma omp target \\\n  map(x)\nputs(\"// f\");\n";
        assert_eq!(without_comments(text.as_bytes(), SourceKind::C), kept);
    }

    #[test]
    fn fortran_keeps_what_compilers_read() {
        let text = "! $Id: a$\n!$omp target & ! b\n! c\n!$omp map(x) ! d\n!dir$ ivdep ! e\n!$ y = '!' ! f\n#if !A /* g */\n";
        let kept = "!$omp target &\n!$omp map(x)\n!dir$ ivdep\n!$ y = '!'\n#if !A\n";
        assert_eq!(without_comments(text.as_bytes(), SourceKind::FreeForm), kept);
    }
}
