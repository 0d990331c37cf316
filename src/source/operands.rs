//! What the tokens around a name say of it: its selectors, its arguments, and whether it is assigned to.

use super::lex::{self, Span, Token, TokenKind};
use super::syntax::Syntax;
use crate::ir::Language;

impl Syntax {
    fn symbol(&self, index: Option<usize>) -> u8 {
        let token =
            index.and_then(|index| self.code.get(index)).filter(|token| token.kind == TokenKind::Symbol);
        token.map_or(0, |token| self.text[token.span.start])
    }

    pub(super) fn follows_selector(&self, index: usize) -> bool {
        let language = self.code.get(index).map_or(Language::C, |token| self.language_at(token.span.start));
        match (language, self.symbol(index.checked_sub(2)), self.symbol(index.checked_sub(1))) {
            (Language::Fortran, _, selector) => selector == b'%',
            (Language::C, before, selector) => selector == b'.' || (before, selector) == (b'-', b'>'),
        }
    }

    /// The index after the subscripts and members that follow the name at `index`.
    fn designator_end(&self, index: usize) -> usize {
        let mut next = index + 1;
        loop {
            next = match self.symbol(Some(next)) {
                b'(' | b'[' => {
                    lex::enclosed(&self.text, &self.code, next).map_or(self.code.len(), |(_, after)| after)
                }
                _ if self.follows_selector(next + 1) => next + 2,
                _ if self.follows_selector(next + 2) && self.symbol(Some(next)) == b'-' => next + 3,
                _ => return next,
            };
        }
    }

    /// Whether the name at `index` is assigned to, or has its address taken.
    pub(super) fn is_assigned(&self, index: usize) -> bool {
        let next = self.designator_end(index);
        let before = [self.symbol(index.checked_sub(2)), self.symbol(index.checked_sub(1))];
        match [self.symbol(Some(next)), self.symbol(Some(next + 1))] {
            [b'=', second] => second != b'=',
            _ if self.language_at(self.code[index].span.start) == Language::Fortran => false,
            [b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^', b'=']
            | [b'+', b'+']
            | [b'-', b'-']
            | [b'<', b'<']
            | [b'>', b'>'] => true,
            _ => matches!(before, [b'+', b'+'] | [b'-', b'-'] | [b'(' | b',' | b'=', b'&']),
        }
    }

    /// The arguments in the parentheses that open at `index` of `code`, and where those end.
    pub(super) fn arguments_at(&self, index: usize) -> Option<(Vec<Span>, usize)> {
        let (inside, after) =
            lex::enclosed(&self.text, &self.code, index).filter(|_| self.symbol(Some(index)) == b'(')?;
        let arguments: Vec<&[Token]> = lex::split(&self.text, inside, b',');
        Some((arguments.into_iter().filter_map(lex::hull).collect(), self.code[after - 1].span.end))
    }

    /// Whether the tokens from `index` on are these symbols.
    pub(super) fn spells(&self, index: usize, symbols: &[u8]) -> bool {
        symbols
            .iter()
            .zip(index..)
            .all(|(symbol, index)| self.code.get(index).is_some_and(|token| token.is(&self.text, *symbol)))
    }

    /// `text`, which stands for the expression at `span`, in parentheses if that has an operator.
    pub(super) fn as_operand(&self, span: &Span, text: &[u8]) -> Vec<u8> {
        let selector = if self.language_at(span.start) == Language::Fortran { b'%' } else { b'.' };
        let (mut depth, is_selector) = (0, |token: &Token| token.is(&self.text, selector));
        let has_operator = self.code_in(span).iter().any(|token| {
            let nesting = lex::nesting(&self.text, token);
            depth += nesting;
            depth == 0 && nesting == 0 && token.kind == TokenKind::Symbol && !is_selector(token)
        });
        if has_operator { [b"(", text, b")"].concat() } else { text.to_vec() }
    }
}
