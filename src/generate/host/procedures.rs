//! Procedures and their dummy arguments.

use crate::{
    generate::{
        data::{Access, Axis, Datum},
        generator::{Generator, Setback, StepResult, require},
        variables::DatumSpec,
    },
    ir::{
        Argument, Block, Dim, Expr, Extent, Indirection, Intent, Level, ListKind, Passing, Path, Placement,
        ProcId, Procedure, Scalar, Scope, StmtKind, Trait, Type, VarId,
    },
    oracle::{AllocId, Presence, Readable},
};

impl Generator<'_> {
    /// A procedure without dummies or body, placed where `caller` can call it.
    pub(crate) fn new_procedure(&mut self, caller: Option<ProcId>, device: Option<Level>) -> ProcId {
        let caller = caller
            .map(|caller| &self.program.procedures[&caller])
            .map(|caller| (caller.placement, caller.file));
        let must_be_external = !self.is_fortran() && caller.is_some_and(|(_, file)| file > 0);
        let may_be_external =
            !self.is_fortran() || caller.is_none_or(|(placement, _)| placement != Placement::Module);
        let options = [
            (Placement::Module, 100 * u32::from(!must_be_external)),
            (
                Placement::Internal,
                self.choices.scaled(Trait::InternalProcedure, 40)
                    * u32::from(caller.is_none() && device.is_none()),
            ),
            (
                Placement::External,
                self.choices.scaled(Trait::ExternalProcedure, 40) * u32::from(may_be_external),
            ),
        ];
        let placement = self.choices.weighted(options).unwrap_or(Placement::External);
        let file = u8::from(placement == Placement::External && self.choices.wants(Trait::SeveralFiles, 15));
        let name = format!(
            "{}{}",
            if device.is_some() { "calc" } else { "work" },
            self.program.procedures.len() + 1
        );
        self.program.add_procedure(Procedure {
            name,
            dummies: Vec::new(),
            result: None,
            device,
            placement,
            file,
            body: Block::new(),
            form: None,
        })
    }

    pub(crate) fn add_dummy(&mut self, procedure: ProcId, prefix: &str, ty: Type, intent: Intent) -> VarId {
        let stated = self.is_fortran() && (intent == Intent::In || self.choices.chance(60));
        let assumed_length = ty.indirection().is_none()
            && ty.base().scalar() == Some(Scalar::Char)
            && self.choices.wants(Trait::AssumedLength, 60);
        let passing = Passing {
            by_value: !self.is_fortran(),
            optional: false,
            intent: stated.then_some(intent),
            assumed_length,
        };
        let dummy = self.add_variable(prefix, ty, Scope::Dummy(procedure, passing));
        self.program.procedure_mut(procedure).dummies.push(dummy);
        dummy
    }

    fn change_passing(&mut self, dummy: VarId, change: impl FnOnce(&mut Passing)) {
        if let Scope::Dummy(_, passing) = &mut self.program.variable_mut(dummy).scope {
            change(passing);
        }
    }

    /// A scalar dummy that takes an expression.
    pub(crate) fn value_dummy(&mut self, procedure: ProcId, ty: Scalar) -> VarId {
        let dummy = self.add_dummy(procedure, "p", Type::Scalar(ty), Intent::In);
        if ty != Scalar::Char && self.choices.wants(Trait::ValueDummy, 40) {
            self.change_passing(dummy, |passing| passing.by_value = true);
        }
        dummy
    }

    /// Whether a compiler can see that a datum has no gaps.
    pub(crate) fn is_contiguous(&self, datum: &Datum) -> bool {
        let assumed = matches!(&self.variable(datum.path.var).ty, Type::Array { dims, .. } if dims[0].extent == Extent::Assumed);
        datum.behind != Some(Indirection::Pointer) && !assumed
    }

    /// A dummy array over `axes` of the actual's type. An extent's dummy and argument are added first.
    pub(crate) fn array_dummy(
        &mut self,
        procedure: ProcId,
        actual: &Datum,
        axes: &[Axis],
        may_be_explicit: bool,
        intent: Intent,
        arguments: &mut Vec<Argument>,
    ) -> StepResult<Datum> {
        let element = Box::new(Type::Scalar(actual.ty));
        let mut axes = axes.to_vec();
        let mut behind = None;
        let ty = if self.is_fortran() {
            let forms =
                [Trait::AssumedShape].into_iter().chain(may_be_explicit.then_some(Trait::ExplicitShape));
            let form = self.choices.feature(forms).ok_or(Setback::Unfit)?;
            let mut dims = Vec::new();
            for axis in &mut axes {
                axis.lower = if self.choices.wants(Trait::LowerBound, 20) { 0 } else { 1 };
                let extent = if form == Trait::AssumedShape {
                    Extent::Assumed
                } else if axis.trim == 0 && self.choices.chance(30) {
                    Extent::Size(axis.size)
                } else {
                    arguments.push(Argument::Value(axis.extent()));
                    Extent::Variable(self.value_dummy(procedure, Scalar::I32))
                };
                dims.push(Dim { lower: axis.lower, extent });
            }
            Type::Array { element, dims }
        } else {
            require(axes.len() == 1)?;
            (axes[0].lower, behind) = (0, Some(Indirection::Pointer));
            Type::Reference { kind: Indirection::Pointer, target: element, rank: 1 }
        };
        let dummy = self.add_dummy(procedure, "x", ty, intent);
        let access = if intent == Intent::In { Access::Constant } else { Access::Any };
        Ok(Datum { behind, access, ..Datum::new(dummy.into(), axes, actual.ty) })
    }

    pub(super) fn host_call(&mut self) -> StepResult {
        require(self.program.procedures.len() < 4)?;
        let mut actuals: Vec<Datum> = Vec::new();
        let mut storage = Vec::new();
        for _ in 0..self.choices.between(1, 3) {
            let free = |datum: &Datum| {
                datum.optional.is_none()
                    && datum.holds.is_none()
                    && actuals.iter().all(|other| other.path.var != datum.path.var)
            };
            let Ok((datum, survey)) = self.pick(
                |_, datum| u32::from(free(datum)) * if datum.axes.is_empty() { 30 } else { 100 },
                |_, survey| {
                    u32::from(
                        survey.presence != Presence::Partial
                            && !survey.on_device
                            && !storage.contains(&survey.storage),
                    ) * 100
                },
            ) else {
                break;
            };
            if self.variable(datum.path.var).declared.is_none() {
                storage.push(survey.storage);
                actuals.push(datum);
            }
        }
        self.call_with(actuals)
    }

    /// Calls a new procedure with regions in it, on those of `actuals` that can be passed.
    pub(super) fn call_with(&mut self, actuals: Vec<Datum>) -> StepResult {
        require(self.choices.allows(Trait::RegionInProcedure))?;
        self.wait_all()?;
        let procedure = self.new_procedure(self.state.procedure, None);
        let (mut arguments, mut dummies, mut lent) = (Vec::new(), Vec::new(), Vec::new());
        for actual in &actuals {
            let passed = self.attempt(|g| {
                let mut more = Vec::new();
                g.pass(procedure, actual, &mut more).map(|data| (data, more))
            });
            let Some((data, more)) = passed else { continue };
            dummies.extend(data);
            arguments.extend(more);
            for datum in self.state.data.clone().iter().filter(|datum| datum.path.var == actual.path.var) {
                lent.extend(self.survey(datum).map(|survey| survey.storage));
            }
        }
        require(!dummies.is_empty())?;
        let automatic = self.choices.wants(Trait::Automatic, 25).then(|| {
            let axis = self.draw_axes(1, 300, false)[0];
            arguments.push(Argument::Value(axis.extent()));
            (axis, self.value_dummy(procedure, Scalar::I32))
        });
        if self.choices.wants(Trait::OptionalDummy, 30) {
            dummies.extend(self.optional_dummy(procedure, &mut arguments, &mut lent)?);
        }

        // The callee sees its dummies, and such outer data as no dummy stands for.
        let internal = self.program.procedures[&procedure].placement == Placement::Internal;
        let mut barred = Vec::new();
        for datum in self.state.data.clone() {
            let scope = self.variable(datum.path.var).scope;
            let visible = scope.is_static() || (internal && scope == Scope::Entry);
            if !visible || self.survey(&datum).is_none_or(|survey| lent.contains(&survey.storage)) {
                barred.push(datum.path.var);
            }
        }
        let (hidden, visible): (Vec<Datum>, Vec<Datum>) = std::mem::take(&mut self.state.data)
            .into_iter()
            .partition(|datum| barred.contains(&datum.path.var));
        let anchor = dummies.iter().find(|datum| datum.is_writable() && self.large.is_none()).cloned();
        self.state.data = [visible, dummies].concat();
        let caller = self.state.procedure.replace(procedure);
        let call = StmtKind::Call { procedure, arguments, result: None };
        self.enclose(call.clone(), |g| {
            automatic.map_or(Ok(()), |(axis, extent)| g.automatic_local(axis, extent))?;
            g.inner_steps(anchor)?;
            g.end_lifetimes()?;
            g.wait_all()?;
            let locals: Vec<VarId> = g
                .program
                .vars
                .iter()
                .filter(|(_, var)| var.scope == Scope::Local(procedure))
                .map(|(id, _)| *id)
                .collect();
            g.observe_variables(|datum| locals.contains(&datum.path.var))?;
            g.free_storage(Scope::Local(procedure));
            Ok(())
        })?;
        self.state.procedure = caller;
        let own: Vec<VarId> = self.program.vars.iter().filter(|(_, var)| matches!(var.scope, Scope::Local(owner) | Scope::Dummy(owner, _) if owner == procedure)).map(|(id, _)| *id).collect();
        self.state.data.retain(|datum| !own.contains(&datum.path.var));
        self.state.data.extend(hidden);
        if self.choices.chance(25) {
            self.attempt(|g| g.emit(call));
        }
        actuals.iter().try_for_each(|actual| self.observe(actual))
    }

    /// Adds a dummy for `actual`, and gives the data that the callee reaches through it.
    fn pass(
        &mut self,
        procedure: ProcId,
        actual: &Datum,
        arguments: &mut Vec<Argument>,
    ) -> StepResult<Vec<Datum>> {
        let variable = self.variable(actual.path.var).clone();
        let survey = self.survey(actual).ok_or(Setback::Unfit)?;
        let read_only = !survey.on_device
            && (actual.access == Access::Constant
                || (survey.host == Readable::Yes && self.choices.chance(20)));
        let intent = if read_only { Intent::In } else { Intent::InOut };
        let descriptor = actual.is_variable()
            && actual.behind.is_some()
            && !survey.on_device
            && !read_only
            && self.choices.wants(Trait::DescriptorDummy, 30);
        let whole_record = self.is_fortran()
            && matches!(variable.ty, Type::Record(_))
            && !read_only
            && self.choices.chance(60);
        let records =
            (!descriptor && !read_only).then(|| self.record_array_dummy(&variable.ty, actual)).flatten();
        if descriptor
            || whole_record
            || records.is_some()
            || (self.is_fortran() && variable.ty.scalar().is_some() && !read_only)
        {
            let behind = records.as_ref().and_then(Type::indirection);
            let dummy = self.add_dummy(procedure, "x", records.unwrap_or(variable.ty), intent);
            arguments.push(Argument::Place(actual.path.var.into()));
            if let Some(cut) = self.state.cuts.get(&actual.path.var).copied() {
                self.state.cuts.insert(dummy, cut);
            }
            let rebase = |path: &Path| Path { var: dummy, ..path.clone() };
            let own = self.state.data.iter().filter(|datum| datum.path.var == actual.path.var);
            return Ok(own
                .map(|datum| Datum {
                    path: rebase(&datum.path),
                    holders: datum.holders.iter().map(rebase).collect(),
                    behind: behind.or(datum.behind),
                    ..datum.clone()
                })
                .collect());
        }
        require(actual.tail.is_empty() && actual.access != Access::WriteOnly)?;
        if actual.axes.is_empty() {
            require(survey.host == Readable::Yes)?;
            arguments.push(Argument::Value(Expr::Read(actual.path.clone())));
            let dummy = self.value_dummy(procedure, actual.ty);
            return Ok(vec![Datum {
                access: Access::Constant,
                ..Datum::new(dummy.into(), Vec::new(), actual.ty)
            }]);
        }
        require(actual.without_window().count() > 0 || self.is_fortran())?;
        let explicit = survey.on_device || self.is_contiguous(actual);
        let mut dummy = self.array_dummy(procedure, actual, &actual.axes, explicit, intent, arguments)?;
        require(!survey.on_device || !self.is_fortran() || self.is_contiguous(&dummy))?;
        arguments.push(Argument::Place(self.item(&actual.without_window())));
        let shift = dummy.axes[dummy.axes.len() - 1].lower - actual.axes[actual.axes.len() - 1].lower;
        dummy.window = actual
            .window
            .filter(|_| survey.presence == Presence::Whole)
            .map(|window| Axis { lower: window.lower + shift, ..window });
        if actual.access == Access::ReadOnly && !read_only {
            dummy.access = Access::ReadOnly;
        }
        if dummy.window.is_none()
            && !survey.on_device
            && self.is_fortran()
            && self.choices.wants(Trait::DeclareInProcedure, 30)
        {
            let kinds = [
                (ListKind::Present, 100 * u32::from(survey.presence == Presence::Whole)),
                (ListKind::Copy, 50 * u32::from(!read_only)),
                (ListKind::Copyin, 50 * u32::from(read_only)),
            ];
            self.program.variable_mut(dummy.path.var).declared =
                Some(self.clause_kind(&kinds, ListKind::Copyin)).filter(|_| dummy.count() > 0);
        }
        Ok(vec![dummy])
    }

    /// At times, the type of a dummy for all of an array of records.
    fn record_array_dummy(&mut self, ty: &Type, actual: &Datum) -> Option<Type> {
        let Type::Array { element, dims } = ty else { return None };
        let is_wanted =
            matches!(**element, Type::Record(_)) && self.choices.wants(Trait::RecordArrayDummy, 80);
        let is_fixed = dims.iter().all(|dim| matches!(dim.extent, Extent::Size(_)));
        if !is_wanted || !is_fixed {
            return None;
        }
        if !self.is_fortran() {
            let mut own = self.state.data.iter().filter(|datum| datum.path.var == actual.path.var);
            let is_flat = dims.len() == 1 && own.all(|datum| datum.path.steps.is_empty());
            return is_flat.then(|| Type::Reference {
                kind: Indirection::Pointer,
                target: element.clone(),
                rank: 1,
            });
        }
        let is_assumed =
            self.choices.feature([Trait::AssumedShape, Trait::ExplicitShape])? == Trait::AssumedShape;
        let dims =
            dims.iter().map(|dim| if is_assumed { Dim { extent: Extent::Assumed, ..*dim } } else { *dim });
        Some(Type::Array { element: element.clone(), dims: dims.collect() })
    }

    /// Declares an array with an element for each of so many iterations, and has a region go through it: here, or in a
    /// procedure that also gets a scalar to reduce into.
    pub(super) fn reduce_large_array(&mut self, iterations: i64) -> StepResult {
        let axes = Some(self.large_axes(iterations));
        let ty = self.choices.feature([Scalar::I32, Scalar::I64, Scalar::F32, Scalar::F64]);
        let array = self.new_datum(DatumSpec { ty, axes, variable: true, ..DatumSpec::default() })?;
        let total =
            self.new_datum(DatumSpec { ty, axes: Some(Vec::new()), variable: true, ..DatumSpec::default() })?;
        if self.choices.wants(Trait::RegionInProcedure, 70) {
            self.call_with(vec![array, total])
        } else {
            self.region(None)
        }
    }

    /// An optional dummy, for a new actual argument or for none.
    fn optional_dummy(
        &mut self,
        procedure: ProcId,
        arguments: &mut Vec<Argument>,
        lent: &mut Vec<AllocId>,
    ) -> StepResult<Option<Datum>> {
        let rank = self.choices.among(&[0, 1, 1]);
        let (ty, axes) = (self.scalar_type(), self.draw_axes(rank, 10, false));
        let actual = Datum::new(
            self.add_variable(
                "a",
                if axes.is_empty() {
                    Type::Scalar(ty)
                } else {
                    Type::Array { element: Box::new(Type::Scalar(ty)), dims: vec![axes[0].dim()] }
                },
                self.local_scope(),
            )
            .into(),
            axes.clone(),
            ty,
        );
        let dummy = match rank {
            0 => Datum::new(self.add_dummy(procedure, "o", Type::Scalar(ty), Intent::In).into(), axes, ty),
            _ if !self.choices.on(Trait::AssumedShape) && !self.choices.on(Trait::ExplicitShape) => {
                return Ok(None);
            }
            _ => self.array_dummy(procedure, &actual, &axes, true, Intent::In, arguments)?,
        };
        self.change_passing(dummy.path.var, |passing| passing.optional = true);
        let present = self.choices.chance(50);
        self.declare(actual.path.var)?;
        if present {
            self.add_datum(actual.clone())?;
            lent.extend(self.survey(&actual).map(|survey| survey.storage));
        }
        arguments.push(if present { Argument::Place(actual.path) } else { Argument::Absent });
        Ok(Some(Datum { optional: Some(present), access: Access::Constant, ..dummy }))
    }

    /// Gives the procedure being written an array of its own, whose length is the dummy `extent`.
    fn automatic_local(&mut self, axis: Axis, extent: VarId) -> StepResult {
        let (ty, dims) = (self.scalar_type(), vec![Dim { extent: Extent::Variable(extent), ..axis.dim() }]);
        let var = self.add_variable(
            "a",
            Type::Array { element: Box::new(Type::Scalar(ty)), dims },
            self.local_scope(),
        );
        self.declare(var)?;
        self.add_datum(Datum::new(var.into(), vec![axis], ty))
    }
}
