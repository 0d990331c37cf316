//! Choosing the data that a kernel reads, writes and privatises.

use super::{DatumRole, DatumUse, Executor, Kernel, OwnElement};
use crate::{
    generate::{
        data::{Access, Axis, Datum},
        generator::{Generator, Setback, StepResult, require},
        variables::DatumSpec,
    },
    ir::{BinaryOp, Clause, Expr, Indirection, Leaf, ListKind, Scalar, Scope, Trait, Type},
    oracle::{DataState, Presence, Readable},
    resolve::takes,
};

/// Private copies live on a device's small stacks.
const LARGEST_PRIVATE: i64 = 70;

impl Kernel<'_, '_> {
    /// An existing datum that the region does not use yet, and that may take `role`.
    pub(super) fn unused(
        &mut self,
        role: DatumRole,
        weight: impl Fn(&Generator, &Datum) -> u32,
    ) -> StepResult<(Datum, DataState)> {
        let whole = |role| matches!(role, DatumRole::Result | DatumRole::Private | DatumRole::Firstprivate);
        let (uses, in_routine) = (&self.uses, self.routine.is_some());
        let free = |g: &Generator, datum: &Datum| {
            let variable = g.variable(datum.path.var);
            let declared = variable.has_lasting_device_copy()
                && variable.scope == Scope::Global
                && variable.ty.indirection().is_none();
            let clashes = |used: &DatumUse| {
                used.datum.is(datum)
                    || (used.datum.path.var == datum.path.var && (whole(role) || whole(used.role)))
            };
            if datum.optional.is_some() || uses.iter().any(clashes) || (in_routine && !declared) {
                0
            } else {
                weight(g, datum)
            }
        };
        self.g.pick(free, |datum, survey| match survey.presence {
            _ if is_alias(uses, datum, survey) || (whole(role) && survey.on_device) => 0,
            Presence::Partial => 0,
            Presence::Whole if matches!(role, DatumRole::Private | DatumRole::Firstprivate) => 0,
            Presence::Whole => 100,
            Presence::Absent => 50,
        })
    }

    /// Whether to declare a variable rather than use one that would do.
    fn prefers_new(&mut self) -> bool {
        let few = self.g.state.data.len() < *self.g.sizes.variables.end() as usize;
        self.g.choices.chance(if few { 15 } else { 2 })
    }

    /// An unused datum that `weight` accepts, or else a new one.
    pub(super) fn find_or_declare(
        &mut self,
        role: DatumRole,
        weight: impl Fn(&Generator, &Datum) -> u32,
        wanted: DatumSpec,
    ) -> StepResult<Datum> {
        if !self.prefers_new()
            && let Ok((datum, _)) = self.unused(role, &weight)
        {
            return Ok(datum);
        }
        let wanted = DatumSpec { declared: self.routine.is_some(), ..wanted };
        require(!wanted.declared || self.g.choices.on(Trait::Global))?;
        let declare = |g: &mut Generator| {
            let datum = g.new_datum(wanted.clone())?;
            require(weight(g, &datum) > 0).map(|()| datum)
        };
        (0..3).find_map(|_| self.g.attempt(declare)).ok_or(Setback::Unfit)
    }

    /// Adds a datum to the region's, with current values if they are needed.
    pub(super) fn acquire(&mut self, datum: Datum, role: DatumRole, needs_values: bool) -> StepResult<usize> {
        let before = self.g.survey(&datum);
        require(before.is_none_or(|survey| !is_alias(&self.uses, &datum, &survey)))?;
        if needs_values {
            require(datum.access != Access::WriteOnly)?;
            self.g.attempt(|g| g.make_readable(&datum)).ok_or(Setback::Unfit)?;
        }
        let survey = if needs_values { self.g.survey(&datum) } else { before };
        let bound = self.g.bound(&datum);
        let written = matches!(role, DatumRole::Output | DatumRole::Result | DatumRole::Contended);
        // A host loop comes back to values that have grown.
        let bound = if self.g.state.setting.in_loop && datum.holds.is_none() {
            bound.max(self.g.cap(datum.ty).saturating_mul(4).min(datum.ty.limit()))
        } else {
            bound
        };
        self.uses.push(DatumUse { datum, survey, role, written, needs_values, bound });
        Ok(self.uses.len() - 1)
    }

    /// Draws a datum's window, unless another member of the same array has one already.
    pub(super) fn windowed(&mut self, datum: Datum) -> Datum {
        match self
            .uses
            .iter()
            .map(|used| &used.datum)
            .chain(&self.anchor)
            .find(|other| other.path == datum.path)
        {
            Some(other) => Datum { window: other.window, ..datum },
            None => self.g.draw_window(&datum),
        }
    }

    /// A datum that any iteration may read, and the bound on its values.
    pub(super) fn input(&mut self, fits: impl Fn(&Datum) -> bool) -> StepResult<(Datum, i64)> {
        let fits = |datum: &Datum| {
            fits(datum) && datum.count() > 0 && datum.optional.is_none() && datum.access != Access::WriteOnly
        };
        let known = self.inputs().filter(|(datum, _)| fits(datum)).count();
        if self.g.choices.chance(if known == 0 { 100 } else { 30 }) {
            let anchor = self.anchor.clone();
            let spare = |_: &Generator, datum: &Datum| {
                u32::from(
                    fits(datum)
                        && datum.holds.is_none()
                        && !anchor.as_ref().is_some_and(|anchor| anchor.is(datum)),
                ) * 100
            };
            let found = match self.routine {
                Some(_) if self.g.choices.chance(30) => {
                    self.find_or_declare(DatumRole::Input, spare, DatumSpec::default())
                }
                _ => self.unused(DatumRole::Input, spare).map(|(datum, _)| datum),
            };
            if let Ok(datum) = found {
                let datum = self.windowed(datum);
                if fits(&datum)
                    && let Ok(used) = self.acquire(datum, DatumRole::Input, true)
                {
                    return Ok((self.uses[used].datum.clone(), self.uses[used].bound));
                }
            }
        }
        require(known > 0)?;
        let drawn = self.g.choices.below(known);
        let input = self.inputs().filter(|(datum, _)| fits(datum)).nth(drawn);
        input.map(|(datum, bound)| (datum.clone(), bound)).ok_or(Setback::Unfit)
    }

    /// What the code being written has to read already: a routine's arrays, or else the region's inputs.
    fn inputs(&self) -> impl Iterator<Item = (&Datum, i64)> {
        let arrays = self.routine.iter().flat_map(|(_, arrays)| arrays).map(|(array, bound)| (array, *bound));
        let inputs = self.uses.iter().filter(|used| self.routine.is_none() && used.role == DatumRole::Input);
        arrays.chain(inputs.map(|used| (&used.datum, used.bound)))
    }

    /// Any subscript within `axis`, following a counter where one exists.
    pub(super) fn subscript(&mut self, axis: &Axis) -> Expr {
        if self.loops.is_empty() || self.g.choices.chance(10) {
            return Expr::int(axis.lower + self.g.choices.between(0, axis.count.min(3) - 1));
        }
        let counter = self.g.choices.among(&self.loops);
        let position = counter.position();
        if counter.axis.count <= axis.count && self.g.choices.chance(85) {
            return position.plus(axis.lower);
        }
        Expr::binary(BinaryOp::Rem, position.plus(self.g.choices.between(0, 3)), axis.extent())
            .plus(axis.lower)
    }

    /// Whether the enclosing loops can give each iteration its own part of `axes`, with at least
    /// `inner` axes left over at the front.
    fn partitions(loops: &[Axis], axes: &[Axis], inner: &[Axis]) -> bool {
        let needed = loops.iter().chain(inner.iter().rev());
        let linear = inner.is_empty()
            && axes.len() == 1
            && axes[0].count >= loops.iter().map(|axis| axis.count.max(1)).product();
        let exact = inner.is_empty() || axes.len() == loops.len() + inner.len();
        linear
            || (exact
                && axes.len() >= loops.len()
                && axes.iter().rev().zip(needed).all(|(own, axis)| own.count >= axis.count)
                && axes.iter().rev().skip(loops.len()).all(|axis| axis.count > 0))
    }

    /// The current iteration's subscripts in the last of `axes`, the fastest first.
    pub(super) fn own_subscripts(&self, axes: &[Axis]) -> Vec<Expr> {
        let position = super::EnclosingLoop::position;
        if let ([axis], [outermost, inner @ ..]) = (axes, self.loops.as_slice()) {
            let fold = |outer, counter: &super::EnclosingLoop| {
                Expr::binary(
                    BinaryOp::Add,
                    Expr::binary(BinaryOp::Mul, outer, counter.axis.extent()),
                    position(counter),
                )
            };
            return vec![inner.iter().fold(position(outermost), fold).plus(axis.lower)];
        }
        let outer =
            axes.iter().rev().zip(&self.loops).map(|(axis, counter)| position(counter).plus(axis.lower));
        outer.rev().collect()
    }

    /// An array or scalar that each iteration has a part of; `inner` is that part's shape.
    pub(super) fn output_datum(
        &mut self,
        site: Executor,
        inner: &[Axis],
        ty: Option<Scalar>,
    ) -> StepResult<usize> {
        require(!site.redundant && self.routine.is_none())?;
        let loops: Vec<Axis> = self.loops.iter().map(|counter| counter.axis).collect();
        let fits = |datum: &Datum| {
            datum.is_writable()
                && Self::partitions(&loops, &datum.live_axes(), inner)
                && ty.is_none_or(|ty| ty == datum.ty)
        };
        let datum = match self
            .anchor
            .clone()
            .filter(|anchor| fits(anchor) && self.uses.iter().all(|used| !used.datum.is(anchor)))
        {
            Some(anchor) => anchor,
            None => {
                let mut axes: Vec<Axis> = inner.iter().chain(loops.iter().rev()).copied().collect();
                if inner.is_empty()
                    && !(axes.len() < 2
                        || self.g.choices.on(if axes.len() == 2 { Trait::Rank2 } else { Trait::Rank3 })
                            && axes.len() <= 3)
                {
                    axes = vec![self.g.axis(axes.iter().map(|axis| axis.count.max(1)).product())];
                }
                require(axes.len() <= 3)?;
                require(
                    axes.len() < 2
                        || self.g.choices.allows(if axes.len() == 2 { Trait::Rank2 } else { Trait::Rank3 }),
                )?;
                let datum = self.find_or_declare(
                    DatumRole::Output,
                    |_, datum| u32::from(fits(datum)) * 100,
                    DatumSpec { ty, axes: Some(axes), ..DatumSpec::default() },
                )?;
                let sibling = self
                    .uses
                    .iter()
                    .map(|used| &used.datum)
                    .chain(&self.anchor)
                    .find(|other| other.path == datum.path);
                Datum { window: sibling.map_or(datum.window, |other| other.window), ..datum }
            }
        };
        require(fits(&datum))?;
        let positions: i64 = loops.iter().chain(inner).map(|axis| axis.count).product();
        let covered = datum.count() == positions
            && self.loops.iter().all(|counter| counter.complete)
            && !site.conditional;
        let current = self.g.survey(&datum).is_some_and(|survey| if survey.presence == Presence::Whole { survey.device } else { survey.host } == Readable::Yes);
        if (covered && self.g.choices.chance(if current { 40 } else { 85 }))
            || datum.access == Access::WriteOnly
        {
            return self.acquire(datum, DatumRole::Output, false);
        }
        self.acquire(datum.clone(), DatumRole::Output, true)
            .or_else(|_| self.acquire(datum, DatumRole::Output, false))
    }

    /// A cell that the current iteration may write, which the host will see.
    pub(super) fn output(&mut self, site: Executor, ty: Option<Scalar>, fresh: bool) -> StepResult<usize> {
        let depth = self.loops.len();
        let own = |cell: &OwnElement| {
            cell.output_at == Some(depth) && ty.is_none_or(|ty| ty == cell.ty) && !site.redundant
        };
        let known: Vec<usize> = (0..self.cells.len()).filter(|cell| own(&self.cells[*cell])).collect();
        if !known.is_empty() && !fresh && (self.routine.is_some() || self.g.choices.chance(80)) {
            return Ok(self.g.choices.among(&known));
        }
        let used = match self.output_datum(site, &[], ty) {
            Ok(used) => self.uses[used].clone(),
            Err(setback) => return known.first().copied().filter(|_| !fresh).ok_or(setback),
        };
        let axes = used.datum.live_axes();
        let own = self.own_subscripts(&axes);
        let rest: Vec<Expr> =
            axes[..axes.len() - own.len()].iter().map(|axis| self.subscript(axis)).collect();
        let path = used.datum.element(rest.into_iter().chain(own));
        self.cells.push(OwnElement {
            path,
            ty: used.datum.ty,
            bound: used.bound,
            defined: used.needs_values,
            output_at: Some(depth),
        });
        Ok(self.cells.len() - 1)
    }

    /// Whether a datum's whole variable can have private copies, with the datum in them.
    pub(super) fn privatisable(g: &Generator, datum: &Datum) -> bool {
        let (variable, program) = (g.variable(datum.path.var), &g.program);
        let size: i64 = g
            .state
            .data
            .iter()
            .filter(|other| other.path.var == datum.path.var)
            .map(|other| other.without_window().count())
            .sum();
        let descriptors = program.holds_reference(&variable.ty);
        let reachable = (0..=datum.path.steps.len()).all(|steps| {
            match program.designate(&datum.path.prefix(steps)).and_then(|d| d.ty.indirection()) {
                Some(kind) => kind == Indirection::Allocatable && g.is_openmp(),
                None => true,
            }
        });
        reachable
            && (1..=LARGEST_PRIVATE).contains(&size)
            && datum.without_window().count() > 0
            && datum.optional.is_none()
            && variable.declared.is_none()
            && variable.scope != Scope::Common
            && !g.has_mapper(datum)
            && (!descriptors || !g.is_fortran() || g.choices.on(Trait::PrivateDescriptor))
    }

    /// Whether the innermost directive takes a clause of this kind.
    pub(super) fn owner_takes(&self, kind: ListKind) -> bool {
        let clause = Clause::list(kind, []);
        self.g.choices.on(kind)
            && self.owners.last().is_some_and(|owner| owner.leaves.iter().any(|leaf| takes(*leaf, &clause)))
    }

    pub(super) fn add_to_owner(&mut self, clause: Clause) {
        self.owners.last_mut().into_iter().for_each(|owner| owner.clauses.push(clause.clone()));
    }

    /// A new cell of the current iteration's own, undefined unless it is firstprivate.
    pub(super) fn temporary(&mut self, ty: Option<Scalar>) -> StepResult<usize> {
        let in_loop = self.owners.last().is_some_and(|owner| {
            owner.leaves.iter().any(|leaf| leaf.takes_loop() || matches!(leaf, Leaf::Sections | Leaf::Single))
        });
        let first = !in_loop
            && self.routine.is_none()
            && self.owner_takes(ListKind::Firstprivate)
            && self.g.choices.chance(50);
        let (kind, role) = if first {
            (ListKind::Firstprivate, DatumRole::Firstprivate)
        } else {
            (ListKind::Private, DatumRole::Private)
        };
        let anchor = self.anchor.as_ref().map(|anchor| anchor.path.var);
        let reuse = self.routine.is_none() && self.owner_takes(kind) && (first || self.g.choices.chance(50));
        let existing = self.unused(role, |g, datum| {
            let spare = datum.access == Access::Any && Some(datum.path.var) != anchor;
            u32::from(reuse && spare && ty.is_none_or(|ty| ty == datum.ty) && Self::privatisable(g, datum))
                * 100
        });
        let Ok((datum, _)) = existing else {
            let ty = ty.unwrap_or_else(|| self.g.scalar_type());
            return self.fresh_temporary(ty);
        };
        let used = self.acquire(datum.without_window(), role, first)?;
        let indices: Vec<Expr> = datum
            .axes
            .iter()
            .map(|axis| Expr::int(axis.lower + self.g.choices.between(0, axis.count.min(3) - 1)))
            .collect();
        self.add_to_owner(Clause::list(kind, [datum.path.var.into()]));
        self.cells.push(OwnElement {
            path: datum.element(indices),
            ty: datum.ty,
            bound: self.uses[used].bound,
            defined: first,
            output_at: None,
        });
        Ok(self.cells.len() - 1)
    }

    /// As [`Self::temporary`], in a scalar variable that serves nothing else.
    pub(super) fn fresh_temporary(&mut self, ty: Scalar) -> StepResult<usize> {
        // Outside its directives a routine's locals are private already.
        require(self.owners.is_empty() || self.owner_takes(ListKind::Private))?;
        let scope = self.routine.as_ref().map_or(self.g.local_scope(), |(routine, _)| Scope::Local(*routine));
        let var = self.g.add_variable("t", Type::Scalar(ty), scope);
        if self.routine.is_none() {
            self.g.declare(var)?;
        }
        self.add_to_owner(Clause::list(ListKind::Private, [var.into()]));
        self.cells.push(OwnElement { path: var.into(), ty, bound: 0, defined: false, output_at: None });
        Ok(self.cells.len() - 1)
    }
}

/// Two names for one allocation could not both be mapped.
fn is_alias(uses: &[DatumUse], datum: &Datum, survey: &DataState) -> bool {
    uses.iter().filter(|used| used.survey.is_some_and(|other| other.storage == survey.storage)).any(|used| {
        used.datum.path.var != datum.path.var
            || (datum.own_storage && datum.tail.is_empty() && used.datum.path != datum.path)
    })
}
