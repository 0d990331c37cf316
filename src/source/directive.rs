//! Parses one directive. Any text gives a result: what is not understood is kept as it is.

use super::fixed_form;
use super::lex::{self, Span, Token, TokenKind};
use super::vocabulary::{Body, Construct, Vocabulary};
use crate::ir::{Language, Leaf, Meaning, Model, SourceKind};

/// A directive, with the place of each of its parts.
#[derive(Clone, Debug)]
pub(super) struct WrittenDirective {
    pub span: Span,
    pub model: Model,
    /// Whether it starts with `end`.
    pub closes: bool,
    /// Outermost first, each with the end of its name.
    pub constructs: Vec<(Construct, usize)>,
    /// Its constructs with their argument, such as `critical(name)`.
    pub head: Span,
    /// The parts of that argument between commas.
    pub arguments: Vec<Span>,
    pub clauses: Vec<WrittenClause>,
    /// Everything after the sentinel, without blanks, comments and continuations.
    pub tokens: Vec<Token>,
}

#[derive(Clone, Debug)]
pub(super) struct WrittenClause {
    /// In lower case.
    pub name: String,
    pub meaning: Option<Meaning>,
    pub span: Span,
    /// What precedes the colon of a list, such as `always` and `to`.
    pub modifiers: Vec<Span>,
    /// The data that it lists.
    pub items: Vec<Span>,
}

impl WrittenDirective {
    /// Parses the directive at `span`, which starts with its sentinel, `#` or `_Pragma`.
    pub(crate) fn parse(
        text: &[u8],
        span: Span,
        model: Model,
        kind: SourceKind,
        vocabulary: &Vocabulary,
    ) -> Self {
        let (line, sentinel_tokens) = match kind {
            SourceKind::FixedForm { columns } => (Joined::of_cards(text, &span, columns, vocabulary), 0),
            SourceKind::FreeForm => (Joined::new(text, span.clone(), Language::Fortran), 0),
            _ if text[span.start] == b'#' => (Joined::new(text, span.clone(), Language::C), 3),
            _ => (Joined::new(text, quoted(text, &span), Language::C), 1),
        };
        let tokens = lex::inside(&line.text, 0..line.text.len(), kind.language());
        let tokens = tokens.get(sentinel_tokens..).unwrap_or_default();
        let head = Head::read(&line.text, tokens, model, vocabulary);
        let argument = lex::enclosed(&line.text, tokens, head.words);
        let mut next = argument.map_or(head.words, |(_, after)| after);
        let head_span = line.place(&tokens[..next]).unwrap_or(span.end..span.end);

        let mut clauses = Vec::new();
        while let Some(first) = tokens.get(next) {
            let argument = lex::enclosed(&line.text, tokens, next + 1);
            let after = match argument {
                Some((_, after)) => after,
                None if tokens.get(next + 1).is_some_and(|open| open.is(&line.text, b'(')) => tokens.len(),
                None => next + 1,
            };
            if !first.is(&line.text, b',') {
                let name = String::from_utf8_lossy(&line.text[first.span.clone()]).to_ascii_lowercase();
                let meaning = vocabulary.clause(model, &name);
                let lists =
                    matches!(meaning, Some(Meaning::List(_) | Meaning::Reduction(_) | Meaning::Trait(_)))
                        || name.ends_with("_reduction")
                        || ["host", "link", "enter", "device_resident", "copyprivate"].contains(&&*name);
                let (modifiers, items) =
                    match lex::split(&line.text, argument.map_or(&[], |(inside, _)| inside), b':')[..] {
                        _ if !lists => (&[][..], &[][..]),
                        [items, _] if name == "linear" => (&[][..], items),
                        [modifiers, items] => (modifiers, items),
                        [items] => (&[][..], items),
                        _ => (&[][..], &[][..]),
                    };
                let (modifiers, items) = (line.elements(modifiers), line.elements(items));
                clauses.extend(line.place(&tokens[next..after]).map(|span| WrittenClause {
                    name,
                    meaning,
                    span,
                    modifiers,
                    items,
                }));
                next = after;
            } else {
                next += 1;
            }
        }
        let in_file =
            |token: &Token| Some(Token { kind: token.kind, span: line.place(std::slice::from_ref(token))? });
        Self {
            span,
            model,
            closes: head.closes,
            constructs: head
                .constructs
                .into_iter()
                .map(|(construct, last)| (construct, line.offsets[last] + 1))
                .collect(),
            head: head_span,
            arguments: line.elements(argument.map_or(&[], |(inside, _)| inside)),
            clauses,
            tokens: tokens.iter().filter_map(in_file).collect(),
        }
    }

    /// The names of its constructs, such as `target teams`.
    pub(crate) fn name(&self) -> String {
        self.constructs.iter().map(|(construct, _)| &*construct.name).collect::<Vec<_>>().join(" ")
    }

    pub(crate) fn leaves(&self) -> impl Iterator<Item = Leaf> {
        self.constructs.iter().filter_map(|(construct, _)| construct.leaf)
    }

    /// Whether it starts a compute region.
    pub(crate) fn offloads(&self) -> bool {
        !self.closes && self.leaves().any(Leaf::offloads)
    }

    /// Whether it only moves data, and so means nothing without a list.
    pub(crate) fn only_moves_data(&self) -> bool {
        let name = self.name();
        !self.closes
            && (name.ends_with("data")
                || name.ends_with("update")
                || name == "declare"
                || name == "declare target")
    }

    pub(crate) fn has_clause(&self, name: &str) -> bool {
        self.clauses.iter().any(|clause| clause.name == name)
    }

    pub(crate) fn body(&self) -> Body {
        match self.constructs.last() {
            _ if self.closes => Body::Nothing,
            Some((construct, _))
                if construct.name == "ordered"
                    && (self.has_clause("depend") || self.has_clause("doacross")) =>
            {
                Body::Nothing
            }
            Some((construct, _)) if construct.body == Body::Declarations && !self.arguments.is_empty() => {
                Body::Nothing
            }
            Some((construct, _)) => construct.body,
            None => Body::Nothing,
        }
    }
}

/// A directive's lines as one, with the place in the file of each byte.
struct Joined {
    text: Vec<u8>,
    offsets: Vec<usize>,
}

impl Joined {
    fn new(text: &[u8], span: Span, language: Language) -> Self {
        let mut offsets = Vec::new();
        let mut start = span.start;
        for line in text[span].split_inclusive(|byte| *byte == b'\n') {
            let kept = match language {
                Language::C if line.trim_ascii_end().ends_with(b"\\") => 0..line.trim_ascii_end().len() - 1,
                Language::C => 0..line.len(),
                Language::Fortran => fortran_code(line),
            };
            offsets.extend(start + kept.start..start + kept.end);
            start += line.len();
        }
        Self { text: offsets.iter().map(|offset| text[*offset]).collect(), offsets }
    }

    /// In fixed form blanks mean nothing, so the known words say where each one ends.
    fn of_cards(text: &[u8], span: &Span, columns: usize, vocabulary: &Vocabulary) -> Self {
        let written = fixed_form::code(text, span, span, columns).into_iter().flatten();
        let offsets: Vec<_> = written.filter(|at| !text[*at].is_ascii_whitespace()).collect();
        let (mut joined, mut depth) = (Self { text: Vec::new(), offsets: Vec::new() }, 0);
        for run in offsets.chunk_by(|a, b| lex::is_word(text[*a]) && lex::is_word(text[*b])) {
            let letters: Vec<_> = run.iter().map(|at| text[*at].to_ascii_lowercase()).collect();
            depth += i32::from(letters == b"(") - i32::from(letters == b")");
            let as_written = || (1..run.len()).filter(|index| run[index - 1] + 1 < run[*index]).collect();
            let starts = if depth > 0 {
                Vec::new()
            } else {
                vocabulary.word_starts(&letters).unwrap_or_else(as_written)
            };
            for (index, &at) in run.iter().enumerate() {
                let blank = starts.binary_search(&index).is_ok().then_some(b' ');
                joined.text.extend(blank.into_iter().chain([text[at]]));
                joined.offsets.resize(joined.text.len(), at);
            }
        }
        joined
    }

    /// Where `tokens` lie in the file.
    fn place(&self, tokens: &[Token]) -> Option<Span> {
        lex::hull(tokens).map(|span| self.offsets[span.start]..self.offsets[span.end - 1] + 1)
    }

    fn elements(&self, tokens: &[Token]) -> Vec<Span> {
        lex::split(&self.text, tokens, b',').into_iter().filter_map(|element| self.place(element)).collect()
    }
}

/// What the quotes of a `_Pragma` enclose.
fn quoted(text: &[u8], span: &Span) -> Span {
    let mut quotes = span.clone().filter(|at| text[*at] == b'"');
    let start = quotes.next().map_or(span.end, |open| open + 1);
    start..quotes.next_back().unwrap_or(start)
}

/// The part of a line between its sentinel and its comment, without continuation marks.
fn fortran_code(line: &[u8]) -> Span {
    let indent = line.len() - line.trim_ascii_start().len();
    if lex::sentinel(&line[indent..]).is_none() {
        return 0..0;
    }
    let mut start = indent + 5;
    let mut end =
        line[start..].iter().position(|byte| *byte == b'!').map_or(line.len(), |comment| start + comment);
    if let Some(before) = line[start..end].trim_ascii_end().strip_suffix(b"&") {
        end = start + before.len();
    }
    if let Some(after) = line[start..end].trim_ascii_start().strip_prefix(b"&") {
        start = end - after.len();
    }
    start..end
}

/// The words that name a directive. Fortran may leave out the blanks between them.
pub(super) struct Head {
    pub closes: bool,
    /// Each with the position of its last letter.
    pub constructs: Vec<(Construct, usize)>,
    pub words: usize,
}

impl Head {
    /// No combined directive has more words.
    pub(super) const MAX_WORDS: usize = 10;

    pub(super) fn read(text: &[u8], tokens: &[Token], model: Model, vocabulary: &Vocabulary) -> Self {
        let words: Vec<_> =
            tokens.iter().take(Self::MAX_WORDS).take_while(|token| token.kind == TokenKind::Word).collect();
        let positions: Vec<usize> = words.iter().flat_map(|word| word.span.clone()).collect();
        let letters: Vec<u8> =
            positions.iter().map(|position| text[*position].to_ascii_lowercase()).collect();
        let closes = letters.starts_with(b"end");
        let start = if closes {
            3
        } else if letters.starts_with(b"begin") {
            5
        } else {
            0
        };

        let (mut constructs, mut at) = (Vec::<(Construct, usize)>::new(), start);
        let mut whole = (0, 0);
        while let Some((construct, length)) = vocabulary.construct(model, &letters[at..]) {
            let takes_more = |(last, _): &(Construct, usize)| {
                matches!(last.body, Body::Block | Body::Loop) && last.name != "ordered"
            };
            if constructs
                .last()
                .is_some_and(|last| !takes_more(last) || !construct.joins() || construct.name == "tile")
            {
                break;
            }
            at += length;
            constructs.push((construct.clone(), positions[at - 1]));
            if let Some(word) = words.iter().position(|word| word.span.end == positions[at - 1] + 1) {
                whole = (constructs.len(), word + 1);
            }
        }
        constructs.truncate(whole.0);
        if constructs.is_empty()
            && let Some(first) = positions.get(start)
            && let Some(word) = words.iter().position(|word| word.span.contains(first))
        {
            let end = words[word].span.end;
            let name = String::from_utf8_lossy(&text[*first..end]).to_ascii_lowercase();
            constructs.push((Construct { name, leaf: None, body: Body::Nothing }, end - 1));
            whole.1 = word + 1;
        }
        Self { closes, constructs, words: whole.1 }
    }
}
