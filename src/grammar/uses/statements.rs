//! Uses in statements.

use super::directives::{count, uses_device};
use super::finder::{Finder, Nesting};
use crate::ir::{
    Atomic, Block, Combiner, Constant, DeviceMemory, Directive, Expr, LoopForm, Part, Path, Scalar, Scope,
    Stmt, StmtKind, Trait, VarId,
};

impl<'p> Finder<'p> {
    pub(super) fn block(&mut self, block: &'p Block, context: &Nesting) {
        for stmt in block {
            self.node = Some(stmt.id);
            self.add_forms(&stmt.form, None);
            let nested = context.in_loop_directive && stmt.directive().is_some_and(Directive::takes_loop);
            self.mark_where(None, [(Trait::ImperfectNest, nested && block.len() > 1)]);
            stmt.parts().into_iter().for_each(|part| self.operands(part));
            if let StmtKind::Construct { directive, body } = &stmt.kind {
                let inside = self.construct(directive, body, context);
                self.block(body, &inside);
            } else {
                self.statement(stmt, context);
                stmt.blocks().for_each(|inner| self.block(inner, context));
            }
        }
    }

    fn statement(&mut self, stmt: &'p Stmt, context: &Nesting) {
        match &stmt.kind {
            StmtKind::Assign { target, .. } => {
                let is_array = self.program.data_of(target).is_some_and(|(_, rank)| rank > 0);
                self.mark_where(Some(target.var), [(Trait::ArrayAssignment, is_array)]);
            }
            StmtKind::Where { target, .. } => self.mark(Trait::Where, Some(target.var)),
            StmtKind::If { .. } => self.mark(Trait::Branch, None),
            StmtKind::Loop(inner) => self.mark_where(
                None,
                [
                    (Trait::StridedLoop, inner.step.unsigned_abs() > 1),
                    (Trait::WideCounter, self.program.type_of(&inner.first) != Some(Scalar::I32)),
                    (
                        Trait::PrivateBound,
                        context.private.iter().any(|var| {
                            [&inner.first, &inner.last].iter().any(|bound| self.is_data_in(*var, bound))
                        }),
                    ),
                    (Trait::NegativeStep, inner.step < 0),
                    (Trait::DoConcurrent, inner.form == LoopForm::Concurrent),
                    (Trait::HostLoop, !context.on_device && count(&inner.body, uses_device) > 0),
                ],
            ),
            StmtKind::Atomic { operation, hints } => {
                self.atomic(operation, context);
                hints.iter().for_each(|hint| self.add_hint(&hint.feature));
            }
            StmtKind::Scope { .. } => self.mark(Trait::Block, None),
            StmtKind::Associate { selector, .. } => self.mark(Trait::Associate, Some(selector.var)),
            StmtKind::Allocate { target, bounds } => self.mark_where(
                Some(target.var),
                [
                    (Trait::Reallocation, self.freed.contains(&target)),
                    (Trait::LowerBound, self.is_fortran() && bounds.iter().any(|bound| bound.lower != 1)),
                    (Trait::ZeroSize, bounds.iter().any(|bound| self.is_zero(&bound.extent))),
                ],
            ),
            StmtKind::Deallocate { target } => self.freed.push(target),
            StmtKind::Point { pointer, target: Some(target) } => {
                self.mark(Trait::Alias, Some(pointer.var));
                self.mark(Trait::Alias, Some(target.var));
            }
            StmtKind::Memory(routine) => {
                let (shown, var) = match routine {
                    DeviceMemory::Allocate { pointer, .. } | DeviceMemory::Free { pointer } => {
                        (Trait::DeviceAllocation, *pointer)
                    }
                    DeviceMemory::CopyIn { host, .. } | DeviceMemory::CopyOut { host, .. } => {
                        (Trait::DeviceCopy, host.var)
                    }
                    DeviceMemory::Map { host, .. } | DeviceMemory::Unmap { host } => {
                        (Trait::DeviceAssociation, host.var)
                    }
                    DeviceMemory::Locate { host, .. } => (Trait::DeviceLocation, host.var),
                };
                self.mark(shown, Some(var));
            }
            StmtKind::ObservePresence { path } => self.mark(Trait::PresenceQuery, Some(path.var)),
            StmtKind::ObserveQueue => self.mark(Trait::QueueQuery, None),
            StmtKind::Call { procedure, .. } => {
                self.add_forms(
                    self.program.procedures.get(procedure).and_then(|own| own.form.as_ref()),
                    None,
                );
                self.called_in_simd.extend(context.in_simd.then_some(*procedure));
                self.mark_where(None, [(Trait::CallInTeams, context.in_teams)]);
            }
            StmtKind::Fill { target, .. } => {
                let ends = self.program.fill_ends(&stmt.kind).into_iter().flatten();
                ends.flat_map(Constant::traits).for_each(|shown| self.mark(shown, Some(target.var)));
            }
            StmtKind::Accumulate { .. }
            | StmtKind::Construct { .. }
            | StmtKind::Point { target: None, .. }
            | StmtKind::Observe { .. } => {}
        }
    }

    fn is_data_in(&self, var: VarId, expr: &Expr) -> bool {
        Part::Expr(expr).mentions(var)
            && self.program.vars.get(&var).is_some_and(|var| var.scope != Scope::Counter)
    }

    fn atomic(&mut self, operation: &Atomic, context: &Nesting) {
        let (shown, x, combiner): (_, &Path, _) = match operation {
            Atomic::Read { x, .. } => (Trait::AtomicRead, x, None),
            Atomic::Write { x, .. } => (Trait::AtomicWrite, x, None),
            Atomic::Update { x, combiner, .. } => (Trait::AtomicUpdate, x, Some(*combiner)),
            Atomic::Capture { x, combiner, .. } => (Trait::AtomicCapture, x, Some(*combiner)),
            Atomic::Swap { x, .. } => (Trait::AtomicSwap, x, None),
            Atomic::CompareSwap { x, .. } => (Trait::AtomicCompare, x, None),
        };
        let compares = !self.is_fortran() && matches!(combiner, Some(Combiner::Min | Combiner::Max));
        self.mark_where(
            Some(x.var),
            [(shown, true), (Trait::AtomicCompare, compares), (Trait::NestedInSimd, context.in_simd)],
        );
    }
}
