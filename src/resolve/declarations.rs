//! What may be declared where.

use std::collections::BTreeSet;

use super::{
    Rule,
    core::{Binding, BoundTo, Declared, MAX_RANK, Value},
    resolver::Resolver,
};
use crate::ir::{
    Constant, Dim, Expr, Extent, Indirection, Intent, Level, ListKind, Placement, ProcId, Procedure, Scalar,
    Scope, Type, VarId, Variable,
};

impl Resolver<'_> {
    /// Checks what no statement's lowering would: records, names and procedures.
    pub(crate) fn check_declarations(&mut self) -> Result<(), Rule> {
        let program = self.program;
        for (id, record) in &program.records {
            Rule::Declaration.require(!record.fields.is_empty())?;
            distinct(record.fields.iter().map(|field| &field.name))?;
            for field in &record.fields {
                self.check_type(&field.ty)?;
                Rule::Declaration.require(!matches!(field.ty.base(), Type::Record(inner) if inner >= id))?;
            }
            self.layout(&Type::Record(*id))?;
            self.check_mapper(*id)?;
        }
        let globals = || {
            let records = program.records.values().map(|record| &record.name);
            records.chain(program.procedures.values().map(|procedure| &procedure.name))
        };
        for owner in program.procedures.keys().copied().map(Some).chain([None]) {
            let sees = |var: &&Variable| match var.scope {
                Scope::Local(procedure) | Scope::Dummy(procedure, _) => owner == Some(procedure),
                Scope::Entry => {
                    owner.is_none_or(|id| program.procedures[&id].placement == Placement::Internal)
                }
                Scope::Global | Scope::Common | Scope::Counter | Scope::Inner => true,
            };
            distinct(globals().chain(program.vars.values().filter(sees).map(|var| &var.name)))?;
        }
        program.procedures.iter().try_for_each(|(id, procedure)| self.check_procedure(*id, procedure))
    }

    fn check_procedure(&self, id: ProcId, procedure: &Procedure) -> Result<(), Rule> {
        let internal = procedure.placement == Placement::Internal;
        Rule::Dialect.require(self.is_fortran() || !internal)?;
        Rule::Dialect
            .require(!self.is_openmp() || procedure.device.is_none_or(|level| level == Level::Seq))?;
        Rule::DeviceProcedure.require(procedure.device.is_none() || !internal)?;
        Rule::Declaration.require(procedure.file == 0 || procedure.placement == Placement::External)?;
        let dummies = self
            .program
            .vars
            .iter()
            .filter(|(_, var)| matches!(var.scope, Scope::Dummy(owner, _) if owner == id));
        let listed: BTreeSet<_> = procedure.dummies.iter().collect();
        Rule::Malformed
            .require(listed.len() == procedure.dummies.len() && dummies.map(|(id, _)| id).eq(listed))?;
        procedure.result.map_or(Ok(()), |result| {
            let result = self.declaration(result)?;
            let plain = result.ty.scalar().is_some() && result.declared.is_none() && !result.is_target;
            Rule::Declaration.require(result.scope == Scope::Local(id) && plain)
        })
    }

    fn check_type(&self, ty: &Type) -> Result<(), Rule> {
        let fortran = self.is_fortran();
        match ty {
            Type::Scalar(scalar) => return Rule::Dialect.require(!(fortran && scalar.is_c_only())),
            Type::Record(id) => return Rule::Malformed.require(self.program.records.contains_key(id)),
            Type::Array { dims, .. } => {
                Rule::Declaration.require((1..=MAX_RANK).contains(&dims.len()))?;
                Rule::Declaration.require(dims.iter().all(|dim| dim.lower.abs() < 1 << 20))?;
                Rule::Dialect.require(fortran || dims.iter().all(|dim| dim.lower == 0))?;
            }
            Type::Reference { kind, rank, .. } => {
                Rule::Declaration.require(usize::from(*rank) <= MAX_RANK)?;
                Rule::Dialect.require(fortran || (*kind == Indirection::Pointer && *rank <= 1))?;
            }
        }
        match ty.element() {
            Type::Array { .. } => Err(Rule::Declaration),
            Type::Reference { .. } if fortran => Err(Rule::Dialect),
            element => self.check_type(element),
        }
    }

    /// Checks one variable's type and attributes against its scope.
    pub(super) fn check_variable(&self, var: &Variable) -> Result<(), Rule> {
        self.check_type(&var.ty)?;
        let fortran = self.is_fortran();
        let dims = if let Type::Array { dims, .. } = &var.ty { dims.as_slice() } else { &[] };
        let assumed = dims.iter().filter(|dim| dim.extent == Extent::Assumed).count();
        let constant = dims.iter().all(|dim| matches!(dim.extent, Extent::Size(_)));
        let intrinsic = var.ty.indirection().is_none() && var.ty.element().scalar().is_some();
        let fits_scope = match var.scope {
            Scope::Global | Scope::Entry => constant,
            Scope::Common => fortran && constant && intrinsic && !var.is_target,
            Scope::Local(_) => assumed == 0,
            Scope::Inner => assumed == 0 || assumed == dims.len(),
            Scope::Counter => {
                var.ty.scalar().is_some_and(|ty| ty.is_integer() && ty.limit() >= Scalar::I32.limit())
                    && !var.is_target
            }
            Scope::Dummy(_, passing) if fortran => {
                let by_value_ok = matches!(var.ty, Type::Scalar(ty) if ty != Scalar::Char)
                    && passing.intent != Some(Intent::InOut);
                (assumed == 0 || assumed == dims.len())
                    && (!passing.by_value || by_value_ok)
                    && !(passing.assumed_length && var.ty.indirection().is_some())
            }
            Scope::Dummy(_, passing) => {
                !passing.optional && matches!(var.ty, Type::Scalar(_) | Type::Reference { .. })
            }
        };
        Rule::Declaration.require(fits_scope)?;
        Rule::Declaration
            .require(!var.is_target || (fortran && var.ty.indirection() != Some(Indirection::Pointer)))?;
        Rule::Declaration.require(var.initial.is_none() || (var.scope == Scope::Global && intrinsic))?;
        var.declared.map_or(Ok(()), |kind| self.check_declared(var, kind))
    }

    fn check_declared(&self, var: &Variable, kind: ListKind) -> Result<(), Rule> {
        use ListKind::{Copy, Copyin, Copyout, Create, DeviceResident, Enter, Link, Present};
        let is_reference = var.ty.indirection().is_some();
        let holds_reference = self.program.holds_reference(var.ty.element());
        let allocatable = var.ty.indirection() == Some(Indirection::Allocatable);
        let has_mapper = self.has_mapper(var.ty.base());
        let allowed = match (var.scope, self.is_openmp(), kind) {
            (Scope::Global, true, Enter) | (Scope::Global, false, Create) => {
                !is_reference || allocatable || !self.is_fortran()
            }
            (Scope::Global | Scope::Common, true, Enter | Link)
            | (Scope::Global, false, Copyin | DeviceResident | Link) => !is_reference,
            (Scope::Local(owner), false, Create)
            | (Scope::Dummy(owner, _), false, Copy | Copyin | Copyout | Create | Present) => {
                let on_host = self.program.procedures.get(&owner).is_some_and(|p| p.device.is_none());
                on_host && !is_reference && !var.scope.is_optional()
            }
            _ => false,
        };
        // A member's target is attached later, to the copy of a global that is there from the start.
        let may_hold_references =
            matches!(var.ty, Type::Record(_)) && var.scope == Scope::Global && matches!(kind, Enter | Create);
        Rule::Declaration.require(allowed && (!holds_reference || may_hold_references) && !has_mapper)
    }

    /// The binding that gives `var` storage of its own.
    pub(crate) fn fresh(&mut self, var: VarId) -> Result<Binding, Rule> {
        let variable = self.declaration(var)?;
        self.check_variable(variable)?;
        let (dims, layout) = match &variable.ty {
            Type::Array { element, dims } => (self.declared_dims(dims)?, self.layout(element)?),
            other => (Vec::new(), self.layout(other)?),
        };
        Rule::Declaration.require(dims.iter().all(|(_, extent)| extent.is_some()))?;
        let initial = variable
            .initial
            .zip(variable.ty.element().scalar())
            .map(|(units, ty)| self.literal(Constant { ty, units, exponent: 0 }))
            .transpose()?;
        Ok(Binding { var, source: BoundTo::Fresh { dims, layout, initial } })
    }

    pub(super) fn declared_dims(&mut self, dims: &[Dim]) -> Result<Vec<Declared>, Rule> {
        let mut extent = |extent| match extent {
            Extent::Size(size) => self.size(size).map(|size| Some(Value::Constant(size))),
            Extent::Variable(var) => {
                // Fortran lets no optional dummy into a specification expression.
                Rule::Declaration.require(!self.declaration(var)?.scope.is_optional())?;
                self.typed(&Expr::read(var), Scalar::I32).map(Some)
            }
            Extent::Assumed => Ok(None),
        };
        dims.iter().map(|dim| Ok((dim.lower, extent(dim.extent)?))).collect()
    }
}

/// Fortran ignores case, so names must differ by more.
fn distinct<'n>(names: impl Iterator<Item = &'n String>) -> Result<(), Rule> {
    let mut seen = BTreeSet::new();
    names.into_iter().try_for_each(|name| {
        let plain = name.starts_with(|c: char| c.is_ascii_lowercase())
            && name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_');
        Rule::Declaration.require(plain && seen.insert(name))
    })
}
