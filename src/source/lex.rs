//! Splits free-form Fortran, C or C++ into tokens that cover every byte.

use std::ops::Range;

use bstr::ByteSlice;

use crate::ir::{Language, Model};

/// A range of bytes.
pub(super) type Span = Range<usize>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TokenKind {
    Word,
    Number,
    /// A string or character literal.
    Text,
    /// One character of punctuation.
    Symbol,
    Comment,
    /// White space, and Fortran's conditional-compilation sentinel.
    Blank,
    /// In fixed form, the mark that joins a line to the one before.
    Continuation,
    /// A whole directive, continuation lines included.
    Directive(Model),
    /// Any other line that starts with `#`, likewise.
    Preprocessor,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Token {
    pub kind: TokenKind,
    pub span: Span,
}

impl Token {
    pub(crate) fn is_trivia(&self) -> bool {
        matches!(self.kind, TokenKind::Comment | TokenKind::Blank | TokenKind::Continuation)
    }

    pub(crate) fn is(&self, text: &[u8], symbol: u8) -> bool {
        self.kind == TokenKind::Symbol && text[self.span.start] == symbol
    }
}

/// The tokens of a file, which lies at `span` in `text`.
pub(super) fn file(text: &[u8], span: Span, language: Language) -> Vec<Token> {
    let start = after_byte_order_mark(text, &span);
    with_blanks(Lexer { text: &text[..span.end], language }.tokens(start, true), span)
}

/// Where the text of the file at `span` starts.
pub(super) fn after_byte_order_mark(text: &[u8], span: &Span) -> usize {
    span.end - text[span.clone()].strip_prefix("\u{feff}".as_bytes()).map_or(span.len(), <[u8]>::len)
}

/// `tokens`, and blanks for the rest of `span`.
pub(super) fn with_blanks(tokens: Vec<Token>, span: Span) -> Vec<Token> {
    let (mut all, mut at) = (Vec::with_capacity(tokens.len()), span.start);
    let blank = |span: Span| (!span.is_empty()).then_some(Token { kind: TokenKind::Blank, span });
    for token in tokens {
        all.extend(blank(at..token.span.start));
        at = token.span.end;
        all.push(token);
    }
    all.extend(blank(at..span.end));
    all
}

/// The tokens of a part of a line, without blanks and comments.
pub(super) fn inside(text: &[u8], span: Span, language: Language) -> Vec<Token> {
    let mut tokens = Lexer { text: &text[..span.end], language }.tokens(span.start, false);
    tokens.retain(|token| !token.is_trivia());
    tokens
}

/// The tokens between the parenthesis or bracket at `open` and its partner, and the index after that.
pub(super) fn enclosed<'t>(text: &[u8], tokens: &'t [Token], open: usize) -> Option<(&'t [Token], usize)> {
    tokens.get(open).filter(|token| nesting(text, token) > 0)?;
    let mut depth = 0;
    let length = tokens[open..].iter().position(|token| {
        depth += nesting(text, token);
        depth == 0
    })?;
    Some((&tokens[open + 1..open + length], open + length + 1))
}

/// The parts of `tokens` between the separators that no bracket encloses.
pub(super) fn split<'t>(text: &[u8], tokens: &'t [Token], separator: u8) -> Vec<&'t [Token]> {
    let mut depth = 0;
    let separates = |token: &Token| {
        depth += nesting(text, token);
        depth == 0 && token.is(text, separator)
    };
    tokens.split(separates).collect()
}

pub(super) fn nesting(text: &[u8], token: &Token) -> isize {
    match (token.kind, text[token.span.start]) {
        (TokenKind::Symbol, b'(' | b'[' | b'{') => 1,
        (TokenKind::Symbol, b')' | b']' | b'}') => -1,
        _ => 0,
    }
}

/// From the first of `tokens` to the last.
pub(super) fn hull(tokens: &[Token]) -> Option<Span> {
    Some(tokens.first()?.span.start..tokens.last()?.span.end)
}

/// The model that a Fortran sentinel at the start of `line` names.
pub(super) fn sentinel(line: &[u8]) -> Option<Model> {
    let ends = line.get(5).is_none_or(|next| next.is_ascii_whitespace() || *next == b'&');
    model(line.strip_prefix(b"!$")?.get(..3)?).filter(|_| ends)
}

pub(super) fn model(word: &[u8]) -> Option<Model> {
    match &word.to_ascii_lowercase()[..] {
        b"omp" => Some(Model::OpenMp),
        b"acc" => Some(Model::OpenAcc),
        _ => None,
    }
}

pub(super) fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

struct Lexer<'t> {
    text: &'t [u8],
    language: Language,
}

impl Lexer<'_> {
    fn tokens(&self, mut at: usize, has_lines: bool) -> Vec<Token> {
        let (mut tokens, mut starts_line) = (Vec::new(), has_lines);
        while at < self.text.len() {
            let whole = starts_line.then(|| self.whole_line(at)).flatten();
            let (kind, end) = whole
                .or_else(|| self.pragma_operator(at).filter(|_| has_lines))
                .unwrap_or_else(|| self.token(at));
            let ends_line = kind == TokenKind::Blank && self.text[at..end].contains(&b'\n');
            starts_line = has_lines
                && (ends_line || (starts_line && matches!(kind, TokenKind::Blank | TokenKind::Comment)));
            tokens.push(Token { kind, span: at..end });
            at = end;
        }
        tokens
    }

    fn skip(&self, from: usize, wanted: impl Fn(u8) -> bool) -> usize {
        let from = from.min(self.text.len());
        from + self.text[from..].iter().take_while(|byte| wanted(**byte)).count()
    }

    /// Where the line at `from` ends, before any carriage return.
    fn line_end(&self, from: usize) -> usize {
        let end = self.skip(from, |byte| byte != b'\n');
        end - usize::from(end > from + 1 && self.text[end - 1] == b'\r')
    }

    /// A token that only the start of a line can begin.
    fn whole_line(&self, at: usize) -> Option<(TokenKind, usize)> {
        let rest = &self.text[at..];
        if rest[0] == b'#' {
            let end = self.hash_line_end(at);
            let words = inside(self.text, at + 1..end, Language::C);
            let word = |index: usize| words.get(index).map(|token| &self.text[token.span.clone()]);
            let pragma = word(1).filter(|_| self.language == Language::C && word(0) == Some(b"pragma"));
            return Some((pragma.and_then(model).map_or(TokenKind::Preprocessor, TokenKind::Directive), end));
        }
        if self.language == Language::C {
            return None;
        }
        match sentinel(rest) {
            Some(model) => Some((TokenKind::Directive(model), self.fortran_directive_end(at))),
            None => {
                (rest.starts_with(b"!$ ") || rest.starts_with(b"!$\t")).then_some((TokenKind::Blank, at + 2))
            }
        }
    }

    /// A directive that is written as `_Pragma("...")`.
    fn pragma_operator(&self, at: usize) -> Option<(TokenKind, usize)> {
        let after_blanks = |at: usize| self.skip(at, |byte| byte.is_ascii_whitespace());
        let past = |at: usize, wanted: &[u8]| self.text[at..].starts_with(wanted).then(|| at + wanted.len());
        let name = past(at, b"_Pragma").filter(|_| self.language == Language::C)?;
        let quote = after_blanks(past(after_blanks(name), b"(")?);
        let word = after_blanks(past(quote, b"\"")?);
        let model = model(&self.text[word..self.skip(word, is_word)])?;
        Some((TokenKind::Directive(model), past(after_blanks(self.text_end(quote)), b")")?))
    }

    /// Where a raw string of C++ ends, if one starts at `at` with the prefix that ends at `quote`.
    fn raw_text_end(&self, at: usize, quote: usize) -> Option<usize> {
        let is_raw = matches!(&self.text[at..quote], b"R" | b"LR" | b"uR" | b"UR" | b"u8R");
        let rest =
            self.text[quote..].strip_prefix(b"\"").filter(|_| is_raw && self.language == Language::C)?;
        let close = [b")", &rest[..rest.iter().take(17).position(|byte| *byte == b'(')?], b"\""].concat();
        Some(rest.find(&close).map_or(self.text.len(), |end| quote + 1 + end + close.len()))
    }

    fn hash_line_end(&self, mut at: usize) -> usize {
        let in_c = Lexer { text: self.text, language: Language::C };
        let mut end = at;
        while at < self.text.len() && self.text[at] != b'\n' {
            at = match self.text[at] {
                byte if byte.is_ascii_whitespace() => {
                    at += 1;
                    continue;
                }
                b'\\' if self.line_end(at) == at + 1 => {
                    (self.skip(at, |byte| byte != b'\n') + 1).min(self.text.len())
                }
                _ => in_c.token(at).1,
            };
            end = at;
        }
        end
    }

    fn fortran_directive_end(&self, mut line: usize) -> usize {
        loop {
            let end = self.line_end(line);
            let code = self.text[line + 5..end].split(|byte| *byte == b'!').next().unwrap_or_default();
            if !code.trim_ascii_end().ends_with(b"&") {
                return end;
            }
            line = self.skip(end, |byte| byte.is_ascii_whitespace());
            while self.text.get(line) == Some(&b'!') && sentinel(&self.text[line..]).is_none() {
                line = self.skip(self.line_end(line), |byte| byte.is_ascii_whitespace());
            }
            if sentinel(&self.text[line..]).is_none() {
                return end;
            }
        }
    }

    fn token(&self, at: usize) -> (TokenKind, usize) {
        let is_c = self.language == Language::C;
        match self.text[at..] {
            [byte, ..] if byte.is_ascii_whitespace() => {
                (TokenKind::Blank, self.skip(at, |byte| byte.is_ascii_whitespace()))
            }
            [b'\\', b'\n' | b'\r', ..] => (TokenKind::Blank, at + 1),
            [b'!', ..] if !is_c => (TokenKind::Comment, self.line_end(at)),
            [b'/', b'/', ..] if is_c => (TokenKind::Comment, self.line_end(at)),
            [b'/', b'*', ..] if is_c => {
                let close = self.text[at + 2..].windows(2).position(|pair| pair == b"*/");
                (TokenKind::Comment, close.map_or(self.text.len(), |close| at + close + 4))
            }
            [b'"' | b'\'', ..] => (TokenKind::Text, self.text_end(at)),
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (TokenKind::Number, self.number_end(at)),
            // What follows is the name of a literal's kind.
            [b'_', ..] if !is_c && at > 0 && is_word(self.text[at - 1]) => (TokenKind::Symbol, at + 1),
            [byte, ..] if is_word(byte) => {
                let end = self.skip(at, is_word);
                self.raw_text_end(at, end).map_or((TokenKind::Word, end), |end| (TokenKind::Text, end))
            }
            _ => (TokenKind::Symbol, at + 1),
        }
    }

    fn text_end(&self, start: usize) -> usize {
        let mut at = start + 1;
        while let Some(byte) = self.text.get(at) {
            match byte {
                b'\\' if self.language == Language::C => {
                    at += usize::from(self.text.get(at + 1) == Some(&b'\r')) + 1
                }
                b'\n'
                    if self.language == Language::C || !self.text[..at].trim_ascii_end().ends_with(b"&") =>
                {
                    return at;
                }
                quote if *quote == self.text[start] => return at + 1,
                _ => {}
            }
            at += 1;
        }
        self.text.len()
    }

    fn number_end(&self, start: usize) -> usize {
        let mut at = start + 1;
        while let Some(byte) = self.text.get(at) {
            let continues = match byte {
                b'+' | b'-' => b"eEdDpP".contains(&self.text[at - 1]),
                // The dot of `1.and.x` belongs to the operator.
                b'.' => {
                    let letters = self.skip(at + 1, |byte| byte.is_ascii_alphabetic());
                    letters == at + 1 || self.text.get(letters) != Some(&b'.')
                }
                b'\'' => {
                    self.language == Language::C && self.text.get(at + 1).is_some_and(u8::is_ascii_hexdigit)
                }
                other => other.is_ascii_alphanumeric(),
            };
            if !continues {
                break;
            }
            at += 1;
        }
        at
    }
}
