//! Atomic constructs.

use super::{
    Rule,
    core::{self, AtomicChange, Op},
    resolver::Resolver,
};
use crate::ir::{Atomic, Combiner, Expr, Hint, Leaf, Part, Path, Scalar, Step};

impl Resolver<'_> {
    pub(super) fn atomic(&mut self, operation: &Atomic, hints: &[Hint]) -> Result<Op, Rule> {
        let device = self.device()?;
        let in_teams = device.leaves.last() == Some(&Leaf::Teams);
        Rule::Nesting.require(!device.unordered && !in_teams)?;
        Rule::ClausePlacement
            .require(hints.len() <= 1 && hints.iter().all(|hint| hint.on.contains(&Leaf::Atomic)))?;

        let (Atomic::Read { x, .. }
        | Atomic::Write { x, .. }
        | Atomic::Update { x, .. }
        | Atomic::Capture { x, .. }
        | Atomic::Swap { x, .. }
        | Atomic::CompareSwap { x, .. }) = operation;
        let (place, ty) = self.atomic_operand(x)?;
        let (change, capture) = match operation {
            Atomic::Read { v, .. } => (None, Some((v, true))),
            Atomic::Write { value, .. } => (Some((AtomicChange::Write, value)), None),
            Atomic::Swap { value, v, .. } => (Some((AtomicChange::Write, value)), Some((v, true))),
            Atomic::Update { combiner, value, .. } => {
                (Some((self.atomic_change(*combiner, ty)?, value)), None)
            }
            Atomic::Capture { combiner, value, v, before, .. } => {
                (Some((self.atomic_change(*combiner, ty)?, value)), Some((v, *before)))
            }
            Atomic::CompareSwap { expected, value, .. } => {
                Rule::AtomicForm.require(self.is_openmp() && ty.is_integer())?;
                // Only C takes expressions for these two (4.3.1.3).
                let are_variables = [expected, value].iter().all(|operand| matches!(operand, Expr::Read(_)));
                Rule::AtomicForm.require(are_variables || !self.is_fortran())?;
                (Some((AtomicChange::WriteIfEqual(self.typed(expected, ty)?), value)), None)
            }
        };
        // The oracle compares addresses, but compilers refuse this even in code that never runs.
        let expected =
            if let Atomic::CompareSwap { expected, .. } = operation { Some(expected) } else { None };
        let operands = change.iter().map(|(_, value)| *value).chain(expected).map(Part::Expr);
        let mut repeats_x = false;
        for operand in operands.chain(capture.map(|(v, _)| Part::Path(v))) {
            operand.walk(&mut |part| repeats_x |= matches!(part, Part::Path(path) if path == x));
        }
        Rule::AtomicForm.require(!repeats_x)?;
        let change = change.map(|(change, value)| Ok((change, self.typed(value, ty)?))).transpose()?;
        let capture = capture.map(|(v, before)| {
            let (place, captured) = self.atomic_operand(v)?;
            Rule::Malformed.require(captured == ty).map(|()| (place, before))
        });
        Ok(Op::Atomic(core::AtomicAccess { x: place, change, capture: capture.transpose()? }))
    }

    fn atomic_operand(&mut self, path: &Path) -> Result<(core::Lvalue, Scalar), Rule> {
        let (place, ty) = self.element(path)?;
        let whole_reference = self.is_fortran()
            && (path.steps.last() == Some(&Step::Deref)
                || self.program.designate(path).is_some_and(|d| d.ty.indirection().is_some()));
        Rule::AtomicForm
            .require(ty.is_atomic_in(self.program.dialect) && !whole_reference)
            .map(|()| (place, ty))
    }

    fn atomic_change(&self, combiner: Combiner, ty: Scalar) -> Result<AtomicChange, Rule> {
        let compares = matches!(combiner, Combiner::Min | Combiner::Max);
        Rule::AtomicForm.require(self.is_fortran() || self.is_openmp() || !compares)?;
        Ok(AtomicChange::Combine(self.combination(combiner, ty)?))
    }
}
