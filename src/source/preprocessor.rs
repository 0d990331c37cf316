//! Conditionals and macros. They are not expanded beforehand: each is resolved by an edit of its
//! own, so a reproducer keeps the names that its author chose for as long as they are needed.

use std::collections::{HashMap, HashSet};

use rangemap::RangeSet;

use super::lex::{self, Span, Token, TokenKind};
use super::syntax::{Declarator, Macro, Part, Role, Sort, Syntax};
use crate::ir::Language;

/// A conditional whose `#endif` is still to come.
struct Open {
    start: usize,
    /// Each branch, and whether it is compiled.
    branches: Vec<(Span, bool)>,
}

impl Syntax {
    /// Reads the preprocessor lines of one file, and returns the branches that are not compiled.
    pub(super) fn read_preprocessor(&mut self, tokens: &[Token], defined: &[String]) -> RangeSet<usize> {
        let mut defined: HashSet<Vec<u8>> = defined.iter().map(|name| name.clone().into_bytes()).collect();
        let (mut open, mut skipped) = (Vec::<Open>::new(), RangeSet::new());
        for line in tokens
            .iter()
            .filter(|token| token.kind == TokenKind::Preprocessor)
            .map(|token| token.span.clone())
        {
            let (words, whole) =
                (lex::inside(&self.text, line.start + 1..line.end, Language::C), line.clone());
            let Some((keyword, rest)) = words.split_first() else { continue };
            let is_marker = keyword.kind == TokenKind::Number || self.slice(&keyword.span) == b"line";
            let keyword = self.text[keyword.span.clone()].to_vec();
            let holds = match &keyword[..] {
                b"ifndef" => !self.holds(rest, &defined),
                _ => self.holds(rest, &defined),
            };
            match &keyword[..] {
                b"if" | b"ifdef" | b"ifndef" => {
                    open.push(Open { start: line.start, branches: vec![(line.end..line.end, holds)] })
                }
                b"elif" | b"else" | b"endif" => {
                    let Some(mut conditional) = open.pop() else { continue };
                    conditional
                        .branches
                        .last_mut()
                        .into_iter()
                        .for_each(|(branch, _)| branch.end = line.start);
                    if keyword == b"endif" {
                        let idle =
                            conditional.branches.iter().filter(|(span, taken)| !taken && !span.is_empty());
                        skipped.extend(idle.map(|(span, _)| span.clone()));
                        self.add_conditional(conditional, line.end);
                    } else {
                        let is_settled = conditional.branches.iter().any(|(_, taken)| *taken);
                        conditional.branches.push((line.end..line.end, holds && !is_settled));
                        open.push(conditional);
                    }
                }
                _ => {
                    self.items.push(Part::new(Sort::Line, line.clone()));
                    let is_compiled =
                        open.iter().all(|outer| outer.branches.last().is_some_and(|(_, taken)| *taken));
                    if let (b"define", [name, body @ ..]) = (&keyword[..], rest) {
                        defined.extend(is_compiled.then(|| self.text[name.span.clone()].to_vec()));
                        self.add_macro(line, name, body);
                    } else if let (b"undef", [name, ..], true) = (&keyword[..], rest, is_compiled) {
                        defined.remove(&self.text[name.span.clone()]);
                    }
                }
            }
            if is_marker {
                self.line_markers.push(whole);
            } else if keyword != b"include" {
                self.code.extend_from_slice(rest);
            }
        }
        self.skipped.extend(skipped.iter().cloned());
        skipped
    }

    /// The names of the macros that stand for a directive, by themselves or through others.
    pub(super) fn directive_macros(&self) -> HashSet<&[u8]> {
        let mut users: HashMap<&[u8], Vec<&[u8]>> = HashMap::new();
        for definition in self.definitions.iter().filter(|found| found.role == Role::Macro) {
            for token in definition.value.iter().flat_map(|value| &value.body) {
                let is_sentinel = self.text[..token.span.start].ends_with(b"!$");
                let used = if is_sentinel { b"_Pragma" } else { self.slice(&token.span) };
                users.entry(used).or_default().push(self.slice(&definition.name));
            }
        }
        let (mut found, mut pending) = (HashSet::new(), vec![&b"_Pragma"[..]]);
        while let Some(name) = pending.pop() {
            pending.extend(users.remove(name).into_iter().flatten().filter(|user| found.insert(*user)));
        }
        found
    }

    /// A guess at a condition, right for a number, a name, `defined NAME` and their negations.
    fn holds(&self, condition: &[Token], defined: &HashSet<Vec<u8>>) -> bool {
        let text = |token: &Token| &self.text[token.span.clone()];
        let is_operand = |token: &&Token| token.kind != TokenKind::Symbol && text(token) != b"defined";
        let negated = condition.first().is_some_and(|first| first.is(&self.text, b'!'));
        negated
            != match condition.iter().find(is_operand) {
                Some(number) if number.kind == TokenKind::Number => text(number) != b"0",
                Some(name) => defined.contains(text(name)),
                None => true,
            }
    }

    /// The branch that is compiled becomes its first body; an empty one stands for none.
    fn add_conditional(&mut self, conditional: Open, end: usize) {
        let Open { start, mut branches } = conditional;
        branches.push((end..end, true));
        branches.sort_by_key(|(_, taken)| !taken);
        let bodies = branches.into_iter().map(|(branch, _)| branch).collect();
        self.items.push(Part { bodies, ..Part::new(Sort::Conditional, start..end) });
    }

    fn add_macro(&mut self, line: Span, name: &Token, rest: &[Token]) {
        let is_function =
            rest.first().is_some_and(|open| open.span.start == name.span.end && open.is(&self.text, b'('));
        let (parameters, body) = match lex::enclosed(&self.text, rest, 0).filter(|_| is_function) {
            Some((inside, after)) => (
                Some(lex::split(&self.text, inside, b',').into_iter().filter_map(lex::hull).collect()),
                &rest[after..],
            ),
            None => (None, rest),
        };
        let value = Some(Macro { parameters, body: body.to_vec() });
        self.definitions
            .push(Declarator { value, ..Declarator::new(Role::Macro, name.span.clone(), line, None) });
    }
}
