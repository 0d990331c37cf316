//! Host storage between regions: new values, new sizes, automatic arrays and freeing.

use crate::{
    generate::{
        data::{Access, Datum},
        generator::{Generator, StepResult, require},
    },
    ir::{Block, Indirection, ListKind, Path, Scope, Step, StmtKind, Trait},
    oracle::Presence,
};

impl Generator<'_> {
    /// New values on the host, which a later transfer must pick up or must leave alone.
    pub(super) fn host_write(&mut self) -> StepResult {
        let stale_ok = self.choices.on(Trait::SeparateMemory);
        let (datum, _) = self.pick(
            |_, datum| u32::from(datum.access == Access::Any && datum.optional.is_none()) * 100,
            |_, survey| match survey.presence {
                Presence::Absent => 100,
                _ => u32::from(stale_ok && !survey.on_device) * 100,
            },
        )?;
        require(!self.is_resident(&datum))?;
        self.wait_for(&datum)?;
        self.fill(&datum)
    }

    /// Frees an array and allocates it again at another size, often with a region on it afterwards.
    pub(super) fn reallocate(&mut self) -> StepResult {
        let owned = |datum: &Datum| {
            datum.behind.is_some()
                && datum.tail.is_empty()
                && datum.access == Access::Any
                && datum.optional.is_none()
        };
        let (datum, _) = self.pick(
            |_, datum| u32::from(owned(datum)) * 100,
            |_, survey| u32::from(survey.presence == Presence::Absent) * 100,
        )?;
        let dummy = matches!(self.variable(datum.path.var).scope, Scope::Dummy(..));
        require(!self.has_mapper(&datum) && !dummy)?;
        self.wait_for(&datum)?;
        let pointer = reference_to(&datum);
        self.emit(StmtKind::Deallocate { target: pointer.clone() })?;
        let empty = self.choices.on(Trait::ZeroSize) && self.is_fortran();
        let mut axes = self.draw_axes(datum.axes.len(), self.max_elements(), empty);
        axes.iter_mut().zip(&datum.axes).for_each(|(new, old)| new.lower = old.lower);
        self.allocate(&pointer, &axes)?;
        let datum = Datum { axes, window: None, ..datum };
        self.state.data.retain(|other| !other.is(&datum));
        self.add_datum(datum.clone())?;
        self.attempt(|g| g.region(Some(datum)));
        Ok(())
    }

    /// A block with an array whose size is known at run time only.
    pub(super) fn automatic_block(&mut self) -> StepResult {
        let (ty, rank) = (self.scalar_type(), if self.choices.wants(Trait::Rank2, 30) { 2 } else { 1 });
        let axes = self.draw_axes(rank, 300, false);
        let datum = self.automatic(ty, &axes)?;
        require(self.choices.allows(Trait::Block))?;
        let var = datum.path.var;
        self.enclose(StmtKind::Scope { locals: vec![var], body: Block::new() }, |g| {
            g.add_datum(datum.clone())?;
            g.inner_steps(Some(datum))?;
            g.end_lifetimes()?;
            g.wait_all()?;
            g.observe_variables(|datum| datum.path.var == var)
        })?;
        self.state.data.retain(|datum| datum.path.var != var);
        Ok(())
    }

    /// Frees what the variables of one scope point to, where that is allowed.
    pub(super) fn free_storage(&mut self, scope: Scope) {
        let pointed = |datum: &&Datum| {
            let variable = self.variable(datum.path.var);
            // A declared allocatable has a device copy for as long as it is allocated.
            let mirrored = scope == Scope::Entry
                && variable.declared == Some(ListKind::Create)
                && datum.behind.is_some()
                && datum.is_variable();
            mirrored
                || (datum.behind == Some(Indirection::Pointer)
                    && datum.tail.is_empty()
                    && variable.scope == scope)
        };
        let pointers: Vec<Path> = self.state.data.iter().filter(pointed).map(reference_to).collect();
        for target in pointers {
            let free = StmtKind::Deallocate { target };
            // An alias is not to be freed, and that is no mistake worth counting.
            let stmt = self.stmt(free.clone());
            if self.state.stepper.clone().run(&self.program, &[stmt]).is_ok() {
                self.attempt(|g| g.emit(free));
            }
        }
    }
}

/// The reference that a datum is the target of.
fn reference_to(datum: &Datum) -> Path {
    datum.path.prefix(datum.path.steps.len() - usize::from(datum.path.steps.last() == Some(&Step::Deref)))
}
