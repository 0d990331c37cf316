//! What a kernel keeps for itself: a routine's local arrays, private loop bounds and private pointers.

use super::{Executor, Kernel};
use crate::{
    generate::{
        data::{Axis, Datum},
        generator::{Setback, StepResult, require},
    },
    ir::{
        Block, Clause, Dim, Expr, Extent, Indirection, ListKind, Loop, LoopForm, Path, Scalar, Scope, Step,
        StmtKind, Trait, Type, VarId,
    },
};

/// Devices have small stacks.
const LARGEST_LOCAL: i64 = 17;

impl Kernel<'_, '_> {
    /// The shape of a routine's local array.
    pub(super) fn local_shape(&mut self) -> Vec<Axis> {
        let rank = if self.g.choices.wants(Trait::Rank2, 40) { 2 } else { 1 };
        self.g.draw_axes(rank, LARGEST_LOCAL, false)
    }

    /// Fills a new local array of the routine being written, which may then be read as its dummies are. With
    /// `extent`, that dummy gives the length of the first dimension.
    pub(super) fn local_array(
        &mut self,
        axes: Vec<Axis>,
        extent: Option<VarId>,
        block: &mut Block,
    ) -> StepResult {
        let (routine, _) = *self.routine.as_ref().ok_or(Setback::Unfit)?;
        let ty = self.g.scalar_type();
        let mut dims: Vec<Dim> = axes.iter().map(Axis::dim).collect();
        dims[0].extent = extent.map_or(dims[0].extent, Extent::Variable);
        let var = self.g.add_variable(
            "w",
            Type::Array { element: Box::new(Type::Scalar(ty)), dims },
            Scope::Local(routine),
        );
        let array = Datum::new(var.into(), axes, ty);
        let nest = self.scoped(|kernel| {
            for axis in array.axes.iter().rev() {
                let counter = kernel.next_counter(*axis, false, false)?;
                kernel.loops.push(counter);
            }
            let (target, value) = (array.element(kernel.own_subscripts(&array.axes)), kernel.stored(ty));
            let mut nest = kernel.stmt(StmtKind::Assign { target, value });
            for counter in kernel.loops.clone().into_iter().rev() {
                let Axis { lower, .. } = counter.axis;
                let (first, last) =
                    (counter.at(Expr::int(lower)), counter.at(counter.axis.extent().plus(lower - 1)));
                let header = Loop {
                    counter: counter.var,
                    first,
                    last,
                    step: 1,
                    form: LoopForm::Plain,
                    body: vec![nest],
                };
                nest = kernel.stmt(StmtKind::Loop(header));
            }
            Ok(nest)
        })?;
        block.push(nest);
        let bound = self.g.cap(ty);
        // The routine's other arrays make way, so that this one is read.
        self.routine = Some((routine, vec![(array, bound)]));
        Ok(())
    }

    /// Keeps the size of `axis` in a private variable, for the bound of the loop that follows.
    pub(super) fn private_bound(&mut self, axis: Axis, block: &mut Block) -> StepResult {
        require(self.owners.last().is_some_and(|owner| !owner.leaves.is_empty()))?;
        let cell = self.fresh_temporary(Scalar::I32)?;
        let holder = self.cells[cell].path.clone();
        self.cells.truncate(cell);
        block.push(self.stmt(StmtKind::Assign { target: holder.clone(), value: Expr::Size(axis.size) }));
        self.held_size = Some((axis.size, holder));
        Ok(())
    }

    /// Writes one of this iteration's elements through a private pointer.
    pub(super) fn write_through_pointer(&mut self, site: Executor, block: &mut Block) -> StepResult {
        let fortran = self.g.is_fortran();
        let needed = [Trait::Pointer, Trait::ScalarReference, Trait::Alias]
            .into_iter()
            .chain(fortran.then_some(Trait::PrivateDescriptor));
        require(needed.into_iter().all(|shown| self.g.choices.allows(shown)))?;
        require(self.routine.is_none() && self.g.large.is_none() && self.owner_takes(ListKind::Private))?;
        let cell = self.output(site, None, false)?;
        let (element, ty) = (self.cells[cell].path.clone(), self.cells[cell].ty);
        if self.g.make_target(&Datum::new(element.prefix(0), Vec::new(), ty)).is_err() {
            self.assign(cell, None, block);
            return Ok(());
        }
        let reference =
            Type::Reference { kind: Indirection::Pointer, target: Box::new(Type::Scalar(ty)), rank: 0 };
        let pointer = self.g.add_variable("q", reference, self.g.local_scope());
        self.g.declare(pointer)?;
        self.add_to_owner(Clause::list(ListKind::Private, [pointer.into()]));
        block.push(self.stmt(StmtKind::Point { pointer: pointer.into(), target: Some(element.clone()) }));
        self.cells[cell].path = if fortran { pointer.into() } else { Path::from(pointer).then(Step::Deref) };
        self.assign(cell, None, block);
        self.cells[cell].path = element;
        self.wrote(cell, self.cells[cell].bound);
        Ok(())
    }
}
