//! Reads Fortran's executable statements.

use super::{
    directives::Opening,
    expressions::{UNKNOWN_VALUE, together},
    state::{NameBinding, TextReader},
};
use crate::{
    check::text::{Stretch, group, position, split, take},
    ir::{Block, Bounds, Expr, Loop, LoopForm, Scope, StmtKind},
    source::{Body, Word, WordKind},
};

/// Statements, none of them empty.
pub(super) type Lines<'l, 'w> = &'l [Stretch<'w>];

/// What may follow `end` in a statement that closes something which is read as a whole.
const UNITS: &[&str] =
    &["", "program", "module", "submodule", "subroutine", "function", "procedure", "blockdata"];
const CONSTRUCTS: &[&str] = &["do", "if", "select", "block", "associate"];
/// Statements that name no storage which they use.
const INERT: &[&str] = &[
    "implicit",
    "format",
    "data",
    "save",
    "public",
    "private",
    "external",
    "intrinsic",
    "intent",
    "import",
    "namelist",
    "equivalence",
    "procedure",
    "contiguous",
    "continue",
    "protected",
    "volatile",
    "enumerator",
];

pub(super) fn lines(words: Stretch<'_>) -> Vec<Stretch<'_>> {
    words.split(|word| word.kind == WordKind::End).filter(|line| !line.is_empty()).collect()
}

/// A statement without its label and its construct's name.
pub(super) fn bare(mut line: Stretch<'_>) -> Stretch<'_> {
    if line.len() > 1 && line[0].kind == WordKind::Number {
        line = &line[1..];
    }
    if line.len() > 2 && line[0].kind == WordKind::Name && line[1].is(":") { &line[2..] } else { line }
}

/// What a statement ends, such as `do`; an empty word for a lone `end`.
pub(super) fn ended(line: Stretch<'_>) -> Option<&str> {
    let line = bare(line);
    let joined = line[0].text.strip_prefix("end").filter(|_| line.iter().all(|word| !word.is("=")))?;
    let names: Vec<&str> = [joined]
        .into_iter()
        .chain(line[1..].iter().map(|word| &*word.text))
        .filter(|word| !word.is_empty())
        .collect();
    Some(if names.starts_with(&["block", "data"]) {
        "blockdata"
    } else {
        names.first().copied().unwrap_or_default()
    })
}

/// Whether it ends a program unit, or that unit's own statements.
pub(super) fn ends_unit(line: Stretch<'_>) -> bool {
    ended(line).is_some_and(|what| UNITS.contains(&what)) || matches!(line, [only] if only.is("contains"))
}

impl TextReader<'_> {
    /// Takes statements up to one that ends or divides what holds them.
    pub(super) fn fortran_block(&mut self, lines: &mut Lines<'_, '_>) -> Block {
        let mut block = Block::new();
        while let Some(line) = lines.first().filter(|_| self.failure.is_none()) {
            let closes = |opening: Opening<'_>| {
                opening.name.closes && self.open_directives.contains(&opening.name.name)
            };
            if ends_unit(line)
                || ended(line).is_some_and(|what| CONSTRUCTS.contains(&what))
                || self.opening(line).is_some_and(closes)
            {
                break;
            }
            self.fortran_statement(lines, &mut block);
            if self.label.as_ref().is_some_and(|label| self.open_labels.contains(label)) {
                break;
            }
        }
        block
    }

    /// Takes the statements of the construct that starts at `at`, and its `end`.
    fn fortran_construct(&mut self, lines: &mut Lines<'_, '_>, at: &Word, what: &str) -> Block {
        // An `end` directive in here is a stray one.
        let outer = std::mem::take(&mut self.open_directives);
        let body = self.nested(at, |reader| reader.fortran_block(lines)).unwrap_or_default();
        self.open_directives = outer;
        if self.label.as_ref().is_some_and(|label| self.open_labels.contains(label)) {
        } else if lines.first().is_some_and(|line| ended(line) == Some(what)) {
            *lines = &lines[1..];
        } else {
            self.fail(at, format!("this `{what}` has no `end {what}`"));
        }
        body
    }

    fn fortran_statement(&mut self, lines: &mut Lines<'_, '_>, block: &mut Block) {
        let Some(line) = lines.split_off_first() else { return };
        self.label = None;
        if let Some(opening) = self.opening(line) {
            return self.fortran_directive(&opening, lines, block);
        }
        self.unlabelled(bare(line), lines, block);
        if line[0].kind == WordKind::Number && self.open_labels.contains(&line[0].text) {
            self.label = Some(line[0].text.clone());
        }
    }

    fn unlabelled(&mut self, words: Stretch<'_>, lines: &mut Lines<'_, '_>, block: &mut Block) {
        let Some((first, rest)) = words.split_first() else { return };
        if let Some((target, operator, value)) = self.assignment(words) {
            let kind = if operator.is("=>") {
                let is_variable = value.first().is_some_and(|name| self.variable(&name.text).is_some());
                StmtKind::Point {
                    pointer: target,
                    target: is_variable.then(|| self.whole_path(value)).flatten(),
                }
            } else {
                StmtKind::Assign { target, value: self.expression(value) }
            };
            return self.push(block, first, kind);
        }
        let kind = match (&*first.text, group(rest, "(")) {
            ("do" | "dowhile", _) => self.fortran_loop(first, rest, lines),
            ("if", Some((condition, action))) => {
                let mut then = Block::new();
                match action {
                    [word] if word.is("then") => then = self.fortran_construct(lines, first, "if"),
                    _ => drop(self.nested(first, |reader| reader.unlabelled(action, lines, &mut then))),
                }
                StmtKind::If { condition: self.expression(condition), then, otherwise: Block::new() }
            }
            ("select" | "selectcase" | "selecttype", _) => {
                let then = self.fortran_construct(lines, first, "select");
                StmtKind::If { condition: self.expression(rest), then, otherwise: Block::new() }
            }
            ("block", _) if rest.is_empty() => {
                let (body, _) =
                    self.scoped(self.scope, |reader| reader.fortran_construct(lines, first, "block"));
                StmtKind::Scope { locals: Vec::new(), body }
            }
            ("associate", Some((list, _))) => self.associate(first, list, lines),
            ("where", Some((mask, action))) if !action.is_empty() => {
                let Some((target, _, value)) = self.assignment(action) else { return };
                StmtKind::Where { mask: self.expression(mask), target, value: self.expression(value) }
            }
            ("allocate" | "deallocate", Some((list, _))) => return self.allocations(first, list, block),
            ("use", _) => return self.use_module(rest),
            (keyword, _) if INERT.contains(&keyword) || ended(words).is_some() => return,
            _ if self.definition(words, lines) || self.fortran_declaration(words) => return,
            (keyword, _) => {
                if let (Some(name), "call") = (rest.first().filter(|_| rest.len() == 1), keyword) {
                    let procedure = self.procedure(&name.text);
                    self.calls.push(procedure);
                }
                let value = self.expression(rest);
                return self.push_other(block, first, value);
            }
        };
        self.push(block, first, kind);
    }

    /// Takes the derived type or the interface that `words` start, if they start one.
    fn definition(&mut self, words: Stretch<'_>, lines: &mut Lines<'_, '_>) -> bool {
        let is_interface =
            |words: Stretch<'_>| words[0].is("interface") || (words[0].is("abstract") && words.len() == 2);
        let is_type = words[0].is("type")
            && words.get(1).is_some_and(|next| !(next.is("(") || (next.is("is") && words.len() > 2)));
        let what = if is_type { "type" } else { "interface" };
        if !is_type && !is_interface(words) {
            return false;
        }
        let mut depth = 1;
        let end = lines.iter().position(|line| {
            depth += i32::from(!is_type && is_interface(line)) - i32::from(ended(line) == Some(what));
            depth == 0
        });
        match end {
            Some(end) if is_type => self.derived_type(words, &lines[..end]),
            Some(_) => {}
            None => self.fail(&words[0], format!("this `{what}` has no `end {what}`")),
        }
        *lines = &lines[end.map_or(0, |end| end + 1)..];
        true
    }

    fn fortran_loop(&mut self, at: &Word, mut header: Stretch<'_>, lines: &mut Lines<'_, '_>) -> StmtKind {
        let label = header
            .first()
            .filter(|word| word.kind == WordKind::Number)
            .and_then(|_| header.split_off_first());
        take(&mut header, ",");
        let concurrent = header
            .split_first()
            .filter(|(word, _)| word.is("concurrent"))
            .and_then(|(_, rest)| group(rest, "("));
        let (control, separator) =
            concurrent.map_or((header, ","), |(inside, _)| (split(inside, ",")[0], ":"));
        let counted = match control {
            [name, equals, range @ ..] if equals.is("=") => {
                Some((self.counter(name), split(range, separator)))
            }
            _ => None,
        };
        self.open_labels.extend(label.map(|label| label.text.clone()));
        let body = self.fortran_construct(lines, at, "do");
        if label.is_some() {
            self.open_labels.pop();
        }
        let Some((counter, range)) = counted else {
            let condition = self.expression(header.get(1..).unwrap_or_default());
            return self.uncounted_loop(at, condition, body);
        };
        let (first, last) = (self.expression(range[0]), self.expression(range.get(1).unwrap_or(&range[0])));
        let step = range.get(2).and_then(|step| self.constant(step)).unwrap_or(1);
        let form = if concurrent.is_some() { LoopForm::Concurrent } else { LoopForm::Plain };
        StmtKind::Loop(Loop { counter, first, last, step, form, body })
    }

    fn associate(&mut self, at: &Word, list: Stretch<'_>, lines: &mut Lines<'_, '_>) -> StmtKind {
        let pairs: Vec<_> = split(list, ",").into_iter().filter(|pair| pair.len() > 2).collect();
        let selector = pairs
            .first()
            .filter(|pair| self.variable(&pair[2].text).is_some())
            .and_then(|pair| self.whole_path(&pair[2..]));
        let name = self.fresh_variable(at);
        let (body, _) = self.scoped(Scope::Inner, |reader| {
            for pair in &pairs {
                let var = reader.fresh_variable(&pair[0]);
                reader.bind(&pair[0], NameBinding::Variable(var));
            }
            reader.fortran_construct(lines, at, "associate")
        });
        StmtKind::Associate { name, selector: selector.unwrap_or(name.into()), body }
    }

    fn allocations(&mut self, keyword: &Word, list: Stretch<'_>, block: &mut Block) {
        let list = &list[position(list, |word| word.is("::")).map_or(0, |at| at + 1)..];
        for item in split(list, ",").into_iter().filter(|item| position(item, |word| word.is("=")).is_none())
        {
            // The last parentheses hold the bounds.
            let last = split(item, "%").pop().unwrap_or_default();
            let shape = last.get(1..).and_then(|rest| group(rest, "(")).filter(|_| keyword.is("allocate"));
            let length = if shape.is_some() { item.len() - last.len() + 1 } else { item.len() };
            let Some(target) = self.whole_path(&item[..length]) else { continue };
            let dimension = |words| {
                let range = split(words, ":");
                let lower = if range.len() == 2 { self.constant(range[0]) } else { Some(1) };
                let extent = lower
                    .zip(self.constant(range[range.len() - 1]))
                    .map(|(lower, upper)| upper.saturating_sub(lower).saturating_add(1));
                let extent =
                    extent.map_or_else(|| together(vec![self.expression(words), UNKNOWN_VALUE]), Expr::int);
                Bounds { lower: lower.unwrap_or(1), extent }
            };
            let bounds = shape
                .map(|(inside, _)| split(inside, ","))
                .unwrap_or_default()
                .into_iter()
                .map(dimension)
                .collect();
            let kind = if keyword.is("allocate") {
                StmtKind::Allocate { target, bounds }
            } else {
                StmtKind::Deallocate { target }
            };
            self.push(block, keyword, kind);
        }
    }

    fn fortran_directive(&mut self, opening: &Opening<'_>, lines: &mut Lines<'_, '_>, block: &mut Block) {
        if opening.name.closes {
            return;
        }
        let name = &opening.name.name;
        self.construct(opening, block, |reader| {
            let mut body = Block::new();
            let starts_block =
                lines.first().is_some_and(|line| matches!(bare(line), [only] if only.is("block")));
            let is_open = |lines: Lines<'_, '_>| {
                lines.first().is_some_and(|line| !ends_unit(line) && ended(line).is_none())
            };
            match opening.name.body {
                Body::Block if !starts_block => {
                    reader.open_directives.push(name.clone());
                    body = reader.fortran_block(lines);
                    reader.open_directives.pop();
                }
                Body::Nothing | Body::Declarations => {}
                _ => {
                    let statements = 1 + usize::from(opening.rest.iter().any(|word| word.is("capture")));
                    for _ in 0..statements {
                        if is_open(lines) {
                            reader.fortran_statement(lines, &mut body);
                        }
                    }
                }
            }
            let closing = lines.first().and_then(|line| reader.opening(line));
            let closing = closing.filter(|closing| closing.name.closes && closing.name.name == *name);
            *lines = &lines[usize::from(closing.is_some())..];
            (body, closing.map_or(&[][..], |closing| closing.rest))
        });
    }
}
