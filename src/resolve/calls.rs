//! Calls, blocks and `associate`: everything that binds variables for a while.

use std::collections::BTreeSet;

use super::{
    Rule,
    core::{Binding, BoundTo, Op},
    resolver::Resolver,
};
use crate::ir::{
    Argument, Expr, Extent, Indirection, Intent, Leaf, Level, Part, Passing, Path, Placement, ProcId,
    Procedure, Scope, Step, StmtKind, Subscript, Trait, Type, VarId, Variable,
};

/// The operations before and after a body.
pub(super) type Around = (Vec<Op>, Vec<Op>);

impl Resolver<'_> {
    pub(super) fn call(
        &mut self,
        id: ProcId,
        arguments: &[Argument],
        result: Option<&Path>,
    ) -> Result<Around, Rule> {
        let procedure = self.program.procedures.get(&id).ok_or(Rule::Malformed)?;
        Rule::Malformed
            .require(arguments.len() == procedure.dummies.len() && !self.context.calls.contains(&id))?;
        Rule::Malformed.require(result.is_some() == procedure.result.is_some())?;
        self.check_caller(procedure)?;
        self.called.insert(id);

        let mut bindings = Vec::new();
        for (dummy, argument) in procedure.dummies.iter().zip(arguments) {
            bindings
                .push(Binding { var: *dummy, source: self.argument(self.declaration(*dummy)?, argument)? });
        }
        let target = result.map(|result| self.element(result)).transpose()?;
        if let (Some(result), Some(Argument::Place(_))) =
            (result, arguments.iter().find(|a| matches!(a, Argument::Place(_))))
        {
            // A function that may change its arguments must not change where its result goes.
            let passed =
                |var| arguments.iter().any(|a| matches!(a, Argument::Place(path) if path.var == var));
            let mut overlaps = false;
            Part::Path(result).walk(&mut |part| overlaps |= part.var().is_some_and(passed));
            Rule::Aliasing.require(!overlaps)?;
        }

        self.enter_procedure(id, procedure);
        for binding in &mut bindings {
            if let (BoundTo::Alias { dims, .. }, Type::Array { dims: declared, .. }) =
                (&mut binding.source, &self.declaration(binding.var)?.ty)
            {
                *dims = self.declared_dims(declared)?;
            }
        }
        let locals = self.program.vars.iter().filter(|(_, var)| var.scope == Scope::Local(id));
        for (local, variable) in locals {
            self.check_extents_are_outside(variable, |scope| matches!(scope, Scope::Dummy(..)))?;
            bindings.push(self.fresh(*local)?);
        }
        let mut declared = Vec::new();
        for binding in &bindings {
            if let Some(kind) = self.declaration(binding.var)?.declared {
                declared.push(self.declared_item(binding.var, kind)?);
            }
        }
        let returned = match (target, procedure.result) {
            (Some((place, ty)), Some(var)) => Some((place, self.typed(&Expr::read(var), ty)?)),
            _ => None,
        };

        let reaches = self.is_fortran().then(|| self.outer_variables(id).into_iter().collect());
        let (mut before, mut after) = (vec![Op::Bind { bindings, reaches }], vec![Op::Leave(returned)]);
        if !declared.is_empty() {
            before.push(Op::Hold { condition: None, items: declared });
            after.insert(0, Op::Release);
        }
        Ok((before, after))
    }

    fn check_caller(&mut self, callee: &Procedure) -> Result<(), Rule> {
        let caller = self.context.calls.last().map(|id| &self.program.procedures[id]);
        let reachable = match (caller.map(|caller| caller.placement), callee.placement) {
            (Some(_), Placement::Internal) => false,
            (Some(Placement::Module), Placement::External) => !self.is_fortran(),
            (Some(Placement::External), Placement::Module) => {
                self.is_fortran() || caller.is_some_and(|c| c.file == 0)
            }
            _ => true,
        };
        Rule::Malformed.require(reachable)?;
        Rule::DeviceProcedure
            .require(caller.is_none_or(|caller| caller.device.is_none()) || callee.device.is_some())?;
        let Some(device) = &self.context.device else {
            // A caller's tasks and the callee's variables would need rules of their own.
            return Rule::Nesting.require(self.context.host.is_none());
        };
        let level = callee.device.ok_or(Rule::DeviceProcedure)?;
        let free = device.partitioned.is_none_or(|partitioned| partitioned < level);
        Rule::Nesting.require(level == Level::Seq || (free && device.compute != Leaf::AccKernels))?;
        // `loop` and `order(concurrent)` call no procedure with a directive, even one that they admit.
        let mut has_directive = false;
        callee
            .body
            .iter()
            .for_each(|stmt| stmt.walk(&mut |inner| has_directive |= inner.directive().is_some()));
        Rule::Nesting.require(!(device.unordered && has_directive))?;
        self.traits.insert(Trait::DeviceCall);
        Ok(())
    }

    fn enter_procedure(&mut self, id: ProcId, procedure: &Procedure) {
        let context = &mut self.context;
        context.calls.push(id);
        context.inner.clear();
        context.counters.clear();
        context.data.clear();
        if let Some(device) = &mut context.device {
            device.callers_leaves = device.leaves.len();
            device.private_counters = None;
            device.loop_reductions.clear();
            // A routine below gang level is run by each gang that calls it.
            device.partitioned = procedure.device.and_then(Level::coarser);
        }
    }

    fn argument(&mut self, dummy: &Variable, argument: &Argument) -> Result<BoundTo, Rule> {
        self.check_variable(dummy)?;
        self.check_extents_are_outside(dummy, |scope| matches!(scope, Scope::Dummy(..)))?;
        let Scope::Dummy(_, passing) = dummy.scope else { return Err(Rule::Malformed) };
        let by_value = passing.by_value || !self.is_fortran();
        match (argument, &dummy.ty) {
            (Argument::Absent, _) => Rule::Malformed.require(passing.optional).map(|()| BoundTo::Absent),
            (Argument::Value(value), Type::Scalar(ty)) => {
                Rule::ReadOnly.require(by_value || passing.intent == Some(Intent::In))?;
                Ok(BoundTo::Value { value: self.typed(value, *ty)?, constant: !by_value })
            }
            (Argument::Place(path), Type::Reference { .. }) if by_value => {
                Ok(BoundTo::Pointer(self.address(path, &dummy.ty)?))
            }
            (Argument::Place(path), _) if !by_value => self.by_reference(dummy, passing, path),
            _ => Err(Rule::Malformed),
        }
    }

    fn by_reference(&mut self, dummy: &Variable, passing: Passing, actual: &Path) -> Result<BoundTo, Rule> {
        if passing.intent != Some(Intent::In) {
            self.check_writable(actual.var)?;
        }
        if dummy.ty.indirection().is_some() {
            let (place, ty) = self.place(actual)?;
            let single = self.program.designate(actual).is_some_and(|d| d.section_rank == 0);
            Rule::Malformed.require(*ty == dummy.ty && single)?;
            // Its device descriptor would be attached under one name and used under another.
            Rule::Attachment
                .require(actual.steps.is_empty() && self.declaration(actual.var)?.declared.is_none())?;
            return Ok(BoundTo::Alias { place, cells: 1, dims: Vec::new(), may_copy: false });
        }
        let (place, element, rank) = self.data(actual)?;
        Rule::Malformed.require(element == dummy.ty.element() && rank == dummy.ty.rank())?;
        let designated = self.program.designate(actual).ok_or(Rule::Malformed)?;
        let section = match actual.steps.last() {
            Some(Step::Select(subscripts)) if subscripts.iter().any(|s| !matches!(s, Subscript::At(_))) => {
                Some(subscripts)
            }
            _ => None,
        };
        // A member of each element of an array may be packed even for an assumed shape.
        Rule::NotContiguous.require(designated.section_rank == 0 || section.is_some())?;
        let array = self
            .program
            .designate(&actual.prefix(actual.steps.len() - usize::from(section.is_some())))
            .ok_or(Rule::Malformed)?
            .ty;
        let simply_contiguous = array.indirection() != Some(Indirection::Pointer)
            && !array.is_assumed_shape()
            && section.is_none_or(|subscripts| {
                subscripts.iter().skip_while(|s| **s == Subscript::All).all(|s| matches!(s, Subscript::At(_)))
            });
        let may_copy = rank > 0 && !simply_contiguous && !dummy.ty.is_assumed_shape();
        Ok(BoundTo::Alias { place, cells: self.cells(element)?, dims: Vec::new(), may_copy })
    }

    /// An extent is read before the variables declared with it have values.
    fn check_extents_are_outside(&self, var: &Variable, allowed: impl Fn(Scope) -> bool) -> Result<(), Rule> {
        let Type::Array { dims, .. } = &var.ty else { return Ok(()) };
        dims.iter().try_for_each(|dim| match dim.extent {
            Extent::Variable(extent) => Rule::Declaration.require(allowed(self.declaration(extent)?.scope)),
            _ => Ok(()),
        })
    }

    /// The variables of outer scopes that a procedure or its callees name.
    fn outer_variables(&self, id: ProcId) -> BTreeSet<VarId> {
        let (mut outer, mut seen, mut waiting) = (BTreeSet::new(), BTreeSet::from([id]), vec![id]);
        while let Some(procedure) = waiting.pop().and_then(|id| self.program.procedures.get(&id)) {
            for stmt in &procedure.body {
                stmt.walk_parts(&mut |part| outer.extend(part.var()));
                stmt.walk(&mut |inner| {
                    if let StmtKind::Call { procedure, .. } = inner.kind
                        && seen.insert(procedure)
                    {
                        waiting.push(procedure);
                    }
                });
            }
        }
        let scope = |var: &VarId| self.program.vars.get(var).map(|var| var.scope);
        outer.retain(|var| matches!(scope(var), Some(Scope::Global | Scope::Common | Scope::Entry)));
        outer
    }

    pub(super) fn scope(&mut self, locals: &[VarId]) -> Result<Around, Rule> {
        let mut bindings = Vec::new();
        for local in locals {
            self.check_inner(*local)?;
            self.check_extents_are_outside(self.declaration(*local)?, |scope| scope != Scope::Counter)?;
            bindings.push(self.fresh(*local)?);
        }
        Rule::Malformed.require(locals.iter().collect::<BTreeSet<_>>().len() == locals.len())?;
        self.context.inner.extend(locals);
        Ok((vec![Op::Bind { bindings, reaches: None }], vec![Op::Leave(None)]))
    }

    pub(super) fn associate(&mut self, name: VarId, selector: &Path) -> Result<Around, Rule> {
        Rule::Dialect.require(self.is_fortran())?;
        self.check_inner(name)?;
        self.check_writable(selector.var)?;
        let ty = &self.declaration(name)?.ty;
        let (place, element, rank) = self.data(selector)?;
        Rule::Malformed
            .require(element == ty.element() && rank == ty.rank() && ty.indirection().is_none())?;
        self.context.inner.push(name);
        self.context.plain = true;
        let source = BoundTo::Alias { place, cells: self.cells(element)?, dims: Vec::new(), may_copy: false };
        Ok((
            vec![Op::Bind { bindings: vec![Binding { var: name, source }], reaches: None }],
            vec![Op::Leave(None)],
        ))
    }

    fn check_inner(&self, var: VarId) -> Result<(), Rule> {
        Rule::Malformed
            .require(self.declaration(var)?.scope == Scope::Inner && !self.context.inner.contains(&var))
    }
}
