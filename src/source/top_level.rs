//! Splits C or C++ into its outermost declarations, by their brackets alone. One that the parser
//! cannot read, as a system's headers have many, then does not take its neighbours with it.

use rangemap::RangeSet;

use super::lex::{self, Span, Token, TokenKind};

/// A declaration or definition that at most namespaces enclose.
#[derive(Clone, Debug)]
pub(super) struct TopLevel {
    pub span: Span,
    /// What it declares; for a member that is defined outside its class, the class.
    pub names: Vec<Span>,
}

/// A namespace, or an `extern "C"` with braces.
#[derive(Clone, Debug)]
pub(super) struct Namespace {
    pub name: Option<Span>,
    pub span: Span,
    /// Between its braces.
    pub inside: Span,
}

/// The declarations among `code`, in order, and the namespaces around them, inner ones first.
pub(super) fn split(text: &[u8], code: &[Token]) -> (Vec<Span>, Vec<Namespace>) {
    let (mut declarations, mut namespaces) = (Vec::<Span>::new(), Vec::new());
    let (mut open, mut rest) = (Vec::<&[Token]>::new(), code);
    // The last declaration with parentheses, whose body may follow those of its parameters.
    let mut old_style = 0;
    while let Some(first) = rest.first() {
        let length = if let Some(head @ [start, .., brace]) = open.pop_if(|_| first.is(text, b'}')) {
            let after_keyword =
                head.iter().skip_while(|token| &text[token.span.clone()] != b"namespace").nth(1);
            namespaces.push(Namespace {
                name: after_keyword.filter(|name| name.kind == TokenKind::Word).map(|name| name.span.clone()),
                span: start.span.start..first.span.end,
                inside: brace.span.end..first.span.start,
            });
            old_style = declarations.len();
            1
        } else if let Some(length) = namespace_head(text, rest) {
            open.push(&rest[..length]);
            old_style = declarations.len();
            length
        } else {
            let own = &rest[..declaration_length(text, rest)];
            let mut span = first.span.start..own[own.len() - 1].span.end;
            if first.is(text, b'{') && old_style < declarations.len() {
                span.start = declarations[old_style].start;
                declarations.truncate(old_style);
            } else if own.iter().any(|token| token.is(text, b'(')) {
                old_style = declarations.len();
            }
            declarations.push(span);
            own.len()
        };
        rest = &rest[length..];
    }
    (declarations, namespaces)
}

/// Those of `declarations` that look as if a system's headers had them, if there are many: a program may
/// not use names such as `__x` and `_Tp`, and those headers hardly use others.
pub(super) fn of_system(
    text: &[u8],
    code: &[Token],
    declarations: &[Span],
    namespaces: &[Namespace],
) -> Vec<Span> {
    const MANY: usize = 20;
    const SHORT: usize = 20;
    const NEAR: usize = 3;
    const FAR: usize = 50;
    let is_reserved = |span: &Span| matches!(text[span.clone()], [b'_', b'_' | b'A'..=b'Z', ..]);
    let mut standard = RangeSet::new();
    let is_standard = |name: &Span| &text[name.clone()] == b"std" || is_reserved(name);
    standard.extend(
        namespaces
            .iter()
            .filter(|one| one.name.as_ref().is_some_and(is_standard))
            .map(|one| one.span.clone()),
    );
    let mut found = Vec::new();
    // Short declarations may have no such name, but then one has that follows soon.
    let mut since_last = usize::MAX;
    for span in declarations.iter().rev() {
        let tokens = &code[code.partition_point(|token| token.span.start < span.start)..];
        let words = tokens
            .iter()
            .take_while(|token| token.span.start < span.end)
            .filter(|token| token.kind == TokenKind::Word);
        let (all, reserved) = (words.clone().count(), words.filter(|word| is_reserved(&word.span)).count());
        since_last = if 8 * reserved > all || standard.contains(&span.start) {
            0
        } else {
            since_last.saturating_add(1)
        };
        let reach = match &text[span.clone()] {
            own if own.starts_with(b"enum") || own.starts_with(b"typedef") => FAR,
            _ if all >= SHORT => 0,
            own if own.contains(&b'{') => NEAR,
            _ => FAR,
        };
        found.extend((since_last <= reach).then(|| span.clone()));
    }
    found.reverse();
    if found.len() < MANY { Vec::new() } else { found }
}

/// What a declaration that the parser cannot read seems to declare: the last word before its parameters, value or
/// body, or the class that qualifies that.
pub(super) fn guessed_name(text: &[u8], tokens: &[Token]) -> Option<Span> {
    let (mut brackets, mut angles, mut name) = (0, 0, None);
    let mut before: [&[u8]; 2] = [b"", b""];
    for (index, token) in tokens.iter().enumerate() {
        let word = &text[token.span.clone()];
        let is_outermost = brackets == 0 && angles == 0;
        let is_scope = before[1] == b":" || tokens.get(index + 1).is_some_and(|next| next.is(text, b':'));
        match word {
            b"operator" if is_outermost => return None,
            b"__attribute__" | b"alignas" | b"decltype" | b"__typeof" | b"final" => {}
            b"(" if matches!(before[1], b"__attribute__" | b"alignas" | b"decltype" | b"__typeof") => {}
            b":" if is_scope => {}
            b"(" | b"{" | b";" | b"=" | b":" if is_outermost => break,
            b"<" if brackets == 0 => angles += 1,
            b">" if brackets == 0 => angles -= 1,
            _ if is_outermost && token.kind == TokenKind::Word && before != [b":", b":"] => {
                name = Some(token.span.clone())
            }
            _ => {}
        }
        brackets += lex::nesting(text, token);
        before = [before[1], word];
    }
    name
}

/// How many tokens open a namespace here, with the brace.
fn namespace_head(text: &[u8], tokens: &[Token]) -> Option<usize> {
    let word = |index: usize| tokens.get(index).map_or(&[][..], |token| &text[token.span.clone()]);
    match [word(0), word(1), word(2)] {
        [b"extern", [b'"', ..], b"{"] => Some(3),
        [b"namespace", ..] | [b"inline", b"namespace", _] => {
            let end = tokens.iter().position(|token| token.is(text, b'{') || token.is(text, b';'))?;
            tokens[end].is(text, b'{').then_some(end + 1)
        }
        _ => None,
    }
}

fn declaration_length(text: &[u8], tokens: &[Token]) -> usize {
    // Declarators may follow the braces of a record.
    let (mut depth, mut is_record) = (0, false);
    for (index, token) in tokens.iter().enumerate() {
        let before = index.checked_sub(1).map_or(&[][..], |before| &text[tokens[before].span.clone()]);
        match &text[token.span.clone()] {
            b"struct" | b"class" | b"union" | b"enum" if depth == 0 => is_record = true,
            b"(" if depth == 0 && !matches!(before, b"__attribute__" | b"alignas") => is_record = false,
            _ => {}
        }
        depth += lex::nesting(text, token);
        let goes_on = || {
            tokens.get(index + 1).is_some_and(|next| match &text[next.span.clone()] {
                b"[" | b":" | b"}" => false,
                word => is_record || word == b"catch" || next.kind == TokenKind::Symbol,
            })
        };
        if depth < 0 {
            return index.max(1);
        } else if depth == 0 && (token.is(text, b';') || (token.is(text, b'}') && !goes_on())) {
            return index + 1;
        }
    }
    tokens.len()
}
