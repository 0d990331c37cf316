//! Giving a new variable its targets and values, and finding the data in it.

use super::{
    data::{Access, Axis, Datum},
    generator::{Generator, StepResult, require},
};
use crate::{
    ir::{
        Bounds, Expr, Field, Indirection, Path, RecordId, Scalar, Scope, Step, StmtKind, Subscript, Trait,
        Type,
    },
    oracle::Presence,
};

/// How the storage reached so far is held.
#[derive(Clone, Default)]
pub(super) struct Way {
    pub holders: Vec<Path>,
    pub own_storage: bool,
    pub behind: Option<Indirection>,
}

impl Generator<'_> {
    /// Allocates and fills what is at `path`, and records its data. `axes` are for references.
    pub(super) fn populate(&mut self, mut path: Path, ty: &Type, axes: &[Axis], mut way: Way) -> StepResult {
        let (own, inner) = axes.split_at(ty.rank());
        let mut own = own.to_vec();
        if let Some(kind) = ty.indirection() {
            (way.own_storage, way.behind) = (true, Some(kind));
            own = self.give_target(&path, ty, &own)?;
            if own.is_empty() && (!self.is_fortran() || ty.element().scalar().is_none()) {
                path = path.then(Step::Deref);
            }
        }
        let datum = |ty, tail| Datum {
            tail,
            holders: way.holders.clone(),
            own_storage: way.own_storage,
            behind: way.behind,
            ..Datum::new(path.clone(), own.clone(), ty)
        };
        let mut below = Way { holders: way.holders.clone(), own_storage: false, behind: None };
        if way.own_storage {
            let holder = self.item(&datum(Scalar::I32, Vec::new()));
            below.holders.push(if self.is_fortran() && own.is_empty() && way.behind.is_some() {
                holder.prefix(holder.steps.len().saturating_sub(1))
            } else {
                holder
            });
        }
        // Of an array of records or pointers, only the first and last elements lead further.
        let ends = |pick: fn(&Axis) -> i64| {
            path.clone()
                .then(Step::Select(own.iter().map(|axis| Subscript::At(Expr::int(pick(axis)))).collect()))
        };
        let mut elements = if own.is_empty() {
            vec![path.clone()]
        } else {
            vec![ends(|axis| axis.lower), ends(Axis::upper)]
        };
        elements.dedup();
        elements.retain(|_| own.iter().all(|axis| axis.count > 0));
        match ty.element() {
            Type::Scalar(scalar) => self.add_datum(datum(*scalar, Vec::new())),
            Type::Record(id) => {
                if !own.is_empty() {
                    self.scalar_members(*id)
                        .into_iter()
                        .try_for_each(|(tail, scalar)| self.add_datum(datum(scalar, tail)))?;
                }
                if self.program.records[id].mapper.is_some() && self.program.holds_reference(ty.element()) {
                    // A mapper follows the pointers of every element, so each needs a target.
                    require(own.len() <= 1 && own.iter().all(|axis| axis.count <= 3))?;
                    elements.extend(
                        own.iter().filter(|axis| axis.count == 3).map(|_| ends(|axis| axis.lower + 1)),
                    );
                }
                elements
                    .into_iter()
                    .try_for_each(|element| self.populate_members(element, *id, !own.is_empty(), &below))
            }
            pointer => elements
                .into_iter()
                .try_for_each(|element| self.populate(element, pointer, inner, below.clone())),
        }
    }

    /// With `spread`, scalar members are data of the enclosing array already.
    fn populate_members(&mut self, record: Path, id: RecordId, spread: bool, way: &Way) -> StepResult {
        for (member, field) in self.program.records[&id].fields.clone().iter().enumerate() {
            let path = record.clone().then(Step::Member(member));
            match field.ty {
                Type::Scalar(_) if spread => {}
                Type::Record(inner) => self.populate_members(path, inner, spread, way)?,
                _ => self.populate(
                    path,
                    &field.ty,
                    &self.state.member_axes[&(id, member)].clone(),
                    way.clone(),
                )?,
            }
        }
        Ok(())
    }

    /// The scalars held directly in a record or in the records in it.
    fn scalar_members(&self, id: RecordId) -> Vec<(Vec<Step>, Scalar)> {
        let of_field = |(member, field): (usize, &Field)| {
            let inner = match field.ty {
                Type::Scalar(scalar) => vec![(Vec::new(), scalar)],
                Type::Record(inner) => self.scalar_members(inner),
                _ => Vec::new(),
            };
            inner.into_iter().map(move |(tail, scalar)| ([vec![Step::Member(member)], tail].concat(), scalar))
        };
        self.program.records[&id].fields.iter().enumerate().flat_map(of_field).collect()
    }

    /// Allocates a reference's target, or points it at an array that exists; gives its axes.
    fn give_target(&mut self, path: &Path, ty: &Type, axes: &[Axis]) -> StepResult<Vec<Axis>> {
        let fits = |g: &Self, datum: &Datum| {
            let same = Some(datum.ty) == ty.element().scalar()
                && datum.axes.iter().map(|axis| axis.count).eq(axes.iter().map(|axis| axis.count))
                && !axes.is_empty()
                && datum.tail.is_empty();
            u32::from(
                same && datum.access == Access::Any
                    && datum.optional.is_none()
                    && datum.own_storage
                    && datum.path.var != path.var
                    && !g.has_mapper(datum),
            ) * 100
        };
        if ty.indirection() == Some(Indirection::Pointer)
            && self.variable(path.var).scope == self.local_scope()
            && self.choices.wants(Trait::Alias, 50)
            && let Ok((target, _)) =
                self.pick(fits, |_, survey| u32::from(survey.presence == Presence::Absent) * 100)
            && self.make_target(&target).is_ok()
        {
            self.emit(StmtKind::Point {
                pointer: path.clone(),
                target: Some(self.item(&target.without_window())),
            })?;
            return Ok(target.axes);
        }
        self.allocate(path, axes).map(|()| axes.to_vec())
    }

    pub(crate) fn allocate(&mut self, path: &Path, axes: &[Axis]) -> StepResult {
        let bounds = axes.iter().map(|axis| Bounds { lower: axis.lower, extent: axis.extent() }).collect();
        self.emit(StmtKind::Allocate { target: path.clone(), bounds })
    }

    /// Lets Fortran take an array's address.
    pub(crate) fn make_target(&mut self, datum: &Datum) -> StepResult {
        let variable = self.variable(datum.path.var);
        let own = variable.scope == self.local_scope() || variable.scope == Scope::Global;
        require(
            own && variable.declared.is_none()
                && variable.ty.scalar().is_none()
                && datum.access != Access::Constant,
        )?;
        let needed = self.is_fortran() && variable.ty.indirection() != Some(Indirection::Pointer);
        self.program.variable_mut(datum.path.var).is_target |= needed;
        Ok(())
    }

    pub(crate) fn add_datum(&mut self, datum: Datum) -> StepResult {
        let variable = self.variable(datum.path.var);
        if variable.initial.is_none() && !self.is_resident(&datum) {
            self.wait_for(&datum)?;
            self.fill(&datum)?;
        }
        self.state.data.push(datum);
        Ok(())
    }
}
