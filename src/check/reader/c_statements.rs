//! Reads the statements of C and C++.

use super::{
    expressions::{UNKNOWN_VALUE, together},
    state::{NameBinding, TextReader},
};
use crate::{
    check::text::{Stretch, group, position, split, take},
    ir::{Block, Expr, Loop, LoopForm, Path, Scope, StmtKind, VarId},
    source::{Body, Word, WordKind},
};

const ALLOCATORS: &[&str] = &["malloc", "calloc", "aligned_alloc", "new"];

impl TextReader<'_> {
    pub(super) fn c_statements(&mut self, mut words: Stretch<'_>, block: &mut Block) {
        while !words.is_empty() && self.failure.is_none() {
            self.c_statement(&mut words, block);
        }
    }

    /// Takes the statement that another one, or a directive, applies to.
    fn c_body(&mut self, words: &mut Stretch<'_>) -> Block {
        let (mut block, Some(first)) = (Block::new(), words.first()) else { return Block::new() };
        self.nested(first, |reader| {
            reader.scoped(reader.scope, |reader| match group(words, "{") {
                Some((inside, rest)) => {
                    reader.c_statements(inside, &mut block);
                    *words = rest;
                }
                None => reader.c_statement(words, &mut block),
            })
        });
        block
    }

    /// Takes at least one word.
    fn c_statement(&mut self, words: &mut Stretch<'_>, block: &mut Block) {
        let Some((first, rest)) = words.split_first() else { return };
        let head =
            group(if rest.first().is_some_and(|word| word.is("constexpr")) { &rest[1..] } else { rest }, "(");
        match (&*first.text, head) {
            _ if matches!(first.kind, WordKind::Sentinel(_)) => self.c_directive(words, block),
            ("{", _) => self.c_compound(words, block),
            ("if" | "switch" | "while" | "catch", Some((condition, after))) => {
                *words = after;
                let mut body = self.c_body(words);
                // In a chain, each `if` follows the last, which keeps it shallow.
                if take(words, "else") && !words.first().is_some_and(|next| next.is("if")) {
                    body.extend(self.c_body(words));
                }
                let condition = self.expression(condition);
                let kind = if first.is("while") {
                    self.uncounted_loop(first, condition, body)
                } else {
                    StmtKind::If { condition, then: body, otherwise: Block::new() }
                };
                self.push(block, first, kind);
            }
            ("for", Some((header, after))) => {
                *words = after;
                let (kind, _) = self.scoped(self.scope, |reader| reader.c_loop(first, header, words));
                self.push(block, first, kind);
            }
            ("do", _) => {
                *words = rest;
                let body = self.c_body(words);
                let kind = self.uncounted_loop(first, UNKNOWN_VALUE, body);
                self.push(block, first, kind);
            }
            ("try" | "else" | ";", _) => *words = rest,
            ("case", _) => {
                *words = position(rest, |word| word.is(":")).map_or(rest, |colon| &rest[colon + 1..])
            }
            _ if first.kind == WordKind::Name && rest.first().is_some_and(|next| next.is(":")) => {
                *words = &rest[1..]
            }
            _ => {
                // A macro from a header that is out of sight may need no semicolon.
                let ends = |word: &Word| {
                    matches!(word.kind, WordKind::Sentinel(_))
                        || [";", "for", "if", "while"].contains(&&*word.text)
                };
                let length = position(words, ends).map_or(words.len(), |end| end.max(1));
                let own = words.split_off(..length).unwrap_or_default();
                take(words, ";");
                self.c_simple(own, block);
            }
        }
    }

    fn c_compound(&mut self, words: &mut Stretch<'_>, block: &mut Block) {
        let (first, known) = (&words[0], self.variables_at.len() as u32);
        let body = self.c_body(words);
        let own =
            self.program.vars.range(VarId(known)..).filter(|(_, variable)| variable.scope != Scope::Counter);
        match own.map(|(var, _)| *var).next() {
            Some(_) => self.push(block, first, StmtKind::Scope { locals: Vec::new(), body }),
            None => block.extend(body),
        }
    }

    fn c_directive(&mut self, words: &mut Stretch<'_>, block: &mut Block) {
        let end = words.iter().position(|word| word.kind == WordKind::End).unwrap_or(words.len());
        let opening = self.opening(&words[..end]);
        *words = words.get(end + 1..).unwrap_or_default();
        let Some(opening) = opening else { return };
        let has_body =
            !opening.name.closes && matches!(opening.name.body, Body::Loop | Body::Block | Body::Statement);
        self.construct(&opening, block, |reader| {
            (if has_body { reader.c_body(words) } else { Block::new() }, &[])
        });
    }

    pub(super) fn uncounted_loop(&mut self, at: &Word, last: Expr, body: Block) -> StmtKind {
        let counter = self.fresh_variable(at);
        StmtKind::Loop(Loop { counter, first: Expr::int(0), last, step: 1, form: LoopForm::Plain, body })
    }

    fn c_loop(&mut self, at: &Word, header: Stretch<'_>, words: &mut Stretch<'_>) -> StmtKind {
        let parts = split(header, ";");
        let start = split(parts[0], ":")[0];
        self.c_declaration(start);
        let equals =
            position(start, |word| word.is("=")).filter(|at| *at > 0 && start[at - 1].kind == WordKind::Name);
        let counter = equals.map(|equals| self.counter(&start[equals - 1]));
        let body = self.c_body(words);
        let (Some(counter), Some(equals), &[_, condition, advance]) = (counter, equals, &parts[..]) else {
            let all = self.expression(header);
            return self.uncounted_loop(at, all, body);
        };
        let step = match advance {
            [_, operator, amount @ ..] if operator.is("+=") => self.constant(amount),
            [_, operator, amount @ ..] if operator.is("-=") => {
                self.constant(amount).and_then(i64::checked_neg)
            }
            [_, assigns, _, amount @ ..] if assigns.is("=") => self.constant(amount),
            _ => advance.iter().any(|word| word.is("--")).then_some(-1),
        };
        let limit = condition.get(2..).unwrap_or(condition);
        let (first, last) = (self.expression(&start[equals + 1..]), self.expression(limit));
        StmtKind::Loop(Loop { counter, first, last, step: step.unwrap_or(1), form: LoopForm::Plain, body })
    }

    /// A declaration or an expression.
    fn c_simple(&mut self, words: Stretch<'_>, block: &mut Block) {
        let Some(first) = words.first() else { return };
        // The body of a lambda is read as statements that follow.
        let is_definition = ["struct", "class", "union", "typedef"].contains(&&*first.text);
        let open = words.iter().position(|word| word.is("{")).filter(|_| !is_definition);
        let lambda = open.and_then(|open| Some((open, group(&words[open..], "{")?)));
        if let Some((open, (body, rest))) =
            lambda.filter(|(_, (body, _))| body.iter().any(|word| word.is(";")))
        {
            self.c_simple(&words[..open], block);
            self.nested(first, |reader| {
                reader.scoped(reader.scope, |reader| reader.c_lambda(&words[..open], body, block));
                reader.c_simple(rest, block);
            });
        } else if let Some(declarators) = self.c_declaration(words) {
            for declarator in declarators {
                if let (Some(initial), Some(var)) = (declarator.initial, self.variable(&declarator.name.text))
                {
                    self.c_assignment(var.into(), initial, declarator.name, block);
                }
            }
        } else if let Some((target, operator, value)) = self.assignment(words) {
            if operator.is("=") && !first.is("*") {
                return self.c_assignment(target, value, first, block);
            }
            let old = (!operator.is("=")).then(|| Expr::Read(target.clone()));
            let value = together(old.into_iter().chain([self.expression(value)]).collect());
            self.push(block, first, StmtKind::Assign { target, value });
        } else if let Some(target) = self.stepped(words) {
            let value = Expr::Read(target.clone()).plus(1);
            self.push(block, first, StmtKind::Assign { target, value });
        } else if let Some(target) = group(&words[1..], "(")
            .filter(|_| first.is("free"))
            .and_then(|(inside, _)| self.whole_path(inside))
        {
            self.push(block, first, StmtKind::Deallocate { target });
        } else {
            let value = self.expression(words);
            self.push_other(block, first, value);
        }
    }

    /// Its parameters hide the variables of their names.
    fn c_lambda(&mut self, head: Stretch<'_>, body: Stretch<'_>, block: &mut Block) {
        let parameters =
            head.iter().rposition(|word| word.is("]")).and_then(|at| group(&head[at + 1..], "("));
        for parameter in parameters.map(|(inside, _)| split(inside, ",")).unwrap_or_default() {
            if let Some(name) = parameter.last() {
                let var = self.fresh_variable(name);
                self.bind(name, NameBinding::Variable(var));
            }
        }
        self.c_statements(body, block);
    }

    /// The operand of `++` or `--`, if that is all of `words`.
    fn stepped(&mut self, words: Stretch<'_>) -> Option<Path> {
        let steps = |word: &Word| word.is("++") || word.is("--");
        match words {
            [operator, operand @ ..] | [operand @ .., operator] if steps(operator) => {
                self.whole_path(operand)
            }
            _ => None,
        }
    }

    fn c_assignment(&mut self, target: Path, mut value: Stretch<'_>, at: &Word, block: &mut Block) {
        let is_pointer =
            self.program.designate(&target).is_some_and(|found| found.ty.indirection().is_some());
        let kind = if is_pointer && value.iter().any(|word| ALLOCATORS.contains(&&*word.text)) {
            StmtKind::Allocate { target, bounds: Vec::new() }
        } else if is_pointer
            && let [name, ..] = {
                take(&mut value, "&");
                value
            }
            && self.variable(&name.text).is_some()
            && let Some(other) = self.whole_path(value)
        {
            StmtKind::Point { pointer: target, target: Some(other) }
        } else {
            StmtKind::Assign { target, value: self.expression(value) }
        };
        self.push(block, at, kind);
    }
}
