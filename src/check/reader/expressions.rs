//! Reads expressions for the storage that they name, and for the few forms that are features.

use super::state::{NameBinding, TextReader, UNKNOWN_SIZE};
use crate::{
    check::text::{Stretch, group, position, spelt, split, take, take_group},
    ir::{BinaryOp, Expr, Inquiry, Path, Scalar, Step, Subscript, Type},
    source::{Word, WordKind},
};

/// An operand of which nothing is known. A literal would have a value.
pub(super) const UNKNOWN_VALUE: Expr = Expr::Size(UNKNOWN_SIZE);

/// One expression that has all of `operands`. Every program adds, so that says nothing more.
pub(super) fn together(mut operands: Vec<Expr>) -> Expr {
    if operands.len() < 2 {
        return operands.pop().unwrap_or(UNKNOWN_VALUE);
    }
    let second = operands.split_off(operands.len() / 2);
    Expr::binary(BinaryOp::Add, together(operands), together(second))
}

/// The parts of a subscript between its colons.
pub(super) fn bounds(subscript: Stretch<'_>) -> Vec<Stretch<'_>> {
    let halves = split(subscript, "::");
    match halves[..] {
        _ if subscript.iter().any(|word| word.is("?")) => vec![subscript],
        [first, stride] if !matches!((first.last(), stride.first()), (Some(a), Some(b)) if a.kind == WordKind::Name && b.kind == WordKind::Name) =>
        {
            vec![first, &[], stride]
        }
        _ => split(subscript, ":"),
    }
}

impl TextReader<'_> {
    pub(super) fn expression(&mut self, words: Stretch<'_>) -> Expr {
        if let Some(value) = self.constant(words) {
            return Expr::int(value);
        }
        let operands = words.first().and_then(|first| self.nested(first, |reader| reader.operands(words)));
        together(operands.unwrap_or_default())
    }

    fn operands(&mut self, mut words: Stretch<'_>) -> Vec<Expr> {
        let (mut operands, mut is_qualified) = (Vec::new(), false);
        while let Some(first) = words.first() {
            if !is_qualified && first.kind == WordKind::Name && self.variable(&first.text).is_some() {
                operands.extend(self.path(&mut words).map(Expr::Read));
                continue;
            }
            words = &words[1..];
            match first.kind {
                WordKind::Name if !is_qualified => operands.extend(self.call(first, &mut words)),
                WordKind::Symbol => operands.extend(self.form(first, words)),
                _ => {}
            }
            is_qualified = first.is("->") || first.is(if self.is_fortran() { "%" } else { "." });
        }
        operands
    }

    /// The feature that starts with `symbol`, without its operands, which are read as they come.
    fn form(&mut self, symbol: &Word, rest: Stretch<'_>) -> Option<Expr> {
        match (&*symbol.text, rest) {
            ("?", _) => Some(Expr::Choose(Box::new([UNKNOWN_VALUE; 3]))),
            ("[", _) if self.is_fortran() => Some(Expr::ArrayLiteral(Vec::new())),
            ("(", [slash, ..]) if self.is_fortran() && slash.is("/") => Some(Expr::ArrayLiteral(Vec::new())),
            ("(", [re, comma, im, close, ..])
                if self.is_fortran()
                    && !symbol.touches | (re.text.contains(['d', '.']) && im.text.contains(['d', '.']))
                    && [re.kind, im.kind] == [WordKind::Number; 2]
                    && comma.is(",")
                    && close.is(")") =>
            {
                Some(Expr::Literal(if re.text.contains('d') { Scalar::C64 } else { Scalar::C32 }, 1))
            }
            ("(", [keyword, name, close, open, ..])
                if keyword.is("struct") && close.is(")") && open.is("{") =>
            {
                Some(Expr::RecordLiteral(self.record(&name.text, false), Vec::new()))
            }
            ("(", _) if !self.is_fortran() => {
                let inside = &rest[..rest.iter().take(4).position(|word| word.is(")"))?];
                Some(Expr::Convert(self.c_scalar(inside)?, Box::new(UNKNOWN_VALUE)))
            }
            _ => None,
        }
    }

    /// What `name` followed by `words` is, if it is a call. Most calls' arguments are left in `words`.
    fn call(&mut self, name: &Word, words: &mut Stretch<'_>) -> Option<Expr> {
        words.first().filter(|open| open.is("("))?;
        let mut arguments = || take_group(words, "(").map(|inside| split(inside, ","));
        match &*name.text {
            "sizeof" => drop(arguments()),
            _ if matches!(self.binding(&name.text), Some(NameBinding::Constant(_))) => {}
            "sum" if self.is_fortran() => return Some(Expr::Sum(Box::new(UNKNOWN_VALUE))),
            "merge" if self.is_fortran() => {
                return Some(Expr::Choose(Box::new([UNKNOWN_VALUE; 3])));
            }
            "cmplx" if self.is_fortran() => {
                let arguments = arguments()?;
                let is_plain =
                    arguments.len() < 3 && !arguments.iter().any(|words| spelt(words).starts_with("kind="));
                let value = together(arguments.iter().map(|words| self.expression(words)).collect());
                return Some(if is_plain { Expr::Convert(Scalar::C32, Box::new(value)) } else { value });
            }
            "size" | "lbound" | "ubound" if self.is_fortran() => {
                let array = self.variable(&words.get(1)?.text)?;
                return Some(Expr::Inquire(Inquiry::Extent, array.into(), 0));
            }
            "matmul" if self.is_fortran() => {
                let first = Path::from(self.variable(&words.get(1)?.text)?);
                return Some(Expr::MatMul(Box::new([first.clone(), first])));
            }
            other => match (self.records.get(other), self.with.lexicon.routine(other)) {
                (Some(record), _) if self.is_fortran() => {
                    return Some(Expr::RecordLiteral(*record, Vec::new()));
                }
                (_, Some(shown)) => self.routines.push(shown),
                _ => {
                    let procedure = self.procedure(&name.text);
                    self.calls.push(procedure);
                }
            },
        }
        None
    }

    /// The path that `words` are, all of them.
    pub(super) fn whole_path(&mut self, mut words: Stretch<'_>) -> Option<Path> {
        self.path(&mut words).filter(|_| words.is_empty())
    }

    /// Takes a variable with its members and subscripts from the start of `words`.
    pub(super) fn path(&mut self, words: &mut Stretch<'_>) -> Option<Path> {
        let name = words.first().filter(|first| first.kind == WordKind::Name)?;
        let mut path = Path::from(self.named_variable(name));
        let mut ty = self.program.vars.get(&path.var).map(|variable| variable.ty.clone());
        *words = &words[1..];
        loop {
            let rank = ty.as_ref().map(Type::rank);
            let is_reference = ty.as_ref().is_some_and(|ty| ty.indirection().is_some());
            if let [selector, member, rest @ ..] = *words
                && member.kind == WordKind::Name
                && if self.is_fortran() { selector.is("%") } else { selector.is(".") || selector.is("->") }
            {
                match rank {
                    Some(0) if is_reference => path.steps.push(Step::Deref),
                    Some(1..) if selector.is("->") => {
                        path.steps.push(Step::Select(vec![Subscript::At(Expr::int(0))]))
                    }
                    Some(rank @ 1..) => path.steps.push(Step::Select(vec![Subscript::All; rank])),
                    _ => {}
                }
                let field = ty.and_then(|ty| {
                    let Type::Record(record) = ty.element() else { return None };
                    let fields = &self.program.records.get(record)?.fields;
                    fields.iter().enumerate().find(|(_, field)| member.is(&field.name))
                });
                path.steps.push(Step::Member(field.map_or(usize::MAX, |(at, _)| at)));
                (ty, *words) = (field.map(|(_, field)| field.ty.clone()), rest);
            } else if let Some(subscripts) = self.subscripts(words, rank.unwrap_or(1)) {
                // The only object of a C pointer is listed as a section.
                let is_object = is_reference && rank == Some(0) && !self.is_fortran();
                path.steps.push(if is_object { Step::Deref } else { Step::Select(subscripts) });
                ty = ty.map(|ty| ty.element().clone());
            } else {
                return Some(path);
            }
        }
    }

    fn subscripts(&mut self, words: &mut Stretch<'_>, rank: usize) -> Option<Vec<Subscript>> {
        let mut written = Vec::new();
        if self.is_fortran() {
            written = split(take_group(words, "(")?, ",");
        } else {
            while let Some((inside, rest)) = group(words, "[").filter(|_| written.len() < rank.max(1)) {
                written.push(inside);
                *words = rest;
            }
            written.first()?;
        }
        let mut subscripts: Vec<_> = written.into_iter().map(|words| self.subscript(words)).collect();
        subscripts.resize(rank.max(subscripts.len()), Subscript::All);
        Some(subscripts)
    }

    fn subscript(&mut self, words: Stretch<'_>) -> Subscript {
        let parts = bounds(words);
        let (first, second) = match parts[..] {
            [[], []] => return Subscript::All,
            [first, second, ..] => (first, second),
            _ => return Subscript::At(self.expression(words)),
        };
        let stride = parts.get(2).and_then(|stride| self.constant(stride)).unwrap_or(1).saturating_abs();
        let length = self.constant(first).zip(self.constant(second)).filter(|_| self.is_fortran());
        let count = match length {
            Some((first, last)) => Expr::int((last.saturating_sub(first) / stride.max(1)).saturating_add(1)),
            None if self.is_fortran() => together(vec![self.expression(second), UNKNOWN_VALUE]),
            None => self.expression(second),
        };
        Subscript::range(self.expression(first), count, stride)
    }

    /// The storage that `words` assign to, the operator, and what follows it.
    pub(super) fn assignment<'w>(&mut self, words: Stretch<'w>) -> Option<(Path, &'w Word, Stretch<'w>)> {
        let assigns = |word: &Word| {
            let is_comparison =
                ["==", "!=", "<=", ">="].contains(&&*word.text) || (self.is_fortran() && word.is("/="));
            word.kind == WordKind::Symbol && (word.is("=>") || word.text.ends_with('=') && !is_comparison)
        };
        let at = position(words, assigns)?;
        let mut target = &words[..at];
        if !self.is_fortran() {
            while take(&mut target, "*") {}
        }
        // Two names in a row are a keyword and its operand.
        let mut rest = target.get(1..)?;
        while let Some(after) =
            group(rest, if self.is_fortran() { "(" } else { "[" }).map(|(_, after)| after).or_else(|| {
                rest.first().filter(|selector| ["%", ".", "->"].contains(&&*selector.text)).and(rest.get(2..))
            })
        {
            rest = after;
        }
        Some((rest.is_empty().then(|| self.whole_path(target))??, &words[at], &words[at + 1..]))
    }
}
