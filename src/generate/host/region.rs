//! Compute regions: a kernel, and the clauses that get its data to it.

use strum::IntoEnumIterator;

use crate::{
    generate::{
        data::{Access, Datum},
        generator::{Generator, Setback, StepResult},
        kernel::{DatumRole, DatumUse, HostIteration, Kernel, KernelBody, LaunchShape},
    },
    ir::{
        Block, Category, Clause, Directive, Expr, Extent, Flag, Implicit, Indirection, Leaf, ListKind, Path,
        Scope, Setting, Stmt, StmtKind, Trait, Type, VarId,
    },
    oracle::{Presence, Readable},
    resolve::category,
};

/// A compute construct that has yet to get its data clauses.
pub(super) struct WrittenRegion {
    directive: Directive,
    pub body: Block,
    pub uses: Vec<DatumUse>,
}

impl Generator<'_> {
    /// Emits a compute region that writes `anchor`, or data of its own choice.
    pub(super) fn region(&mut self, anchor: Option<Datum>) -> StepResult {
        let anchor = match anchor {
            Some(anchor) => self.state.data.iter().find(|datum| datum.is(&anchor)).cloned(),
            None if self.large.is_some() || self.choices.chance(15) => None,
            None => self
                .pick(
                    |_, datum| u32::from(datum.is_writable()) * if datum.axes.is_empty() { 10 } else { 100 },
                    |_, survey| match (survey.presence, survey.device) {
                        (Presence::Partial, _) => 0,
                        (Presence::Absent, _) => 30,
                        (Presence::Whole, Readable::Yes) => 80,
                        (Presence::Whole, _) => 100,
                    },
                )
                .ok()
                .map(|(datum, _)| datum),
        };
        let anchor = anchor.filter(Datum::is_writable).map(|anchor| self.draw_window(&anchor));
        let region = self.write_region(anchor, None)?;
        self.emit_region(&region, |g, directive, around| {
            if around.is_empty() {
                let touched: Vec<_> =
                    region.uses.iter().map(|used| (used.datum.clone(), used.written)).collect();
                return g.emit_ordered(directive, &region.body, &touched);
            }
            g.wait_all()?;
            let mut nest = StmtKind::Construct { directive, body: region.body.clone() };
            for clauses in around.into_iter().rev() {
                nest = StmtKind::Construct {
                    directive: Directive::new([Leaf::AccData], g.arrange(clauses)),
                    body: vec![g.stmt(nest)],
                };
            }
            g.emit(nest)
        })
    }

    pub(super) fn write_region(
        &mut self,
        anchor: Option<Datum>,
        host: Option<HostIteration>,
    ) -> StepResult<WrittenRegion> {
        let (launch, mut sizes) = self.launch();
        let KernelBody { block, mut clauses, uses } = Kernel::write(self, launch, anchor, host)?;
        clauses.append(&mut sizes);
        let (directive, body) = self.combine(Directive::new([launch.compute], clauses), block);
        Ok(WrittenRegion { directive, body, uses })
    }

    /// Completes a region's directive, which `emit` gets with the clauses of the `data` constructs around it.
    pub(super) fn emit_region(
        &mut self,
        region: &WrittenRegion,
        emit: impl Fn(&mut Self, Directive, Vec<Vec<Clause>>) -> StepResult,
    ) -> StepResult {
        // The first tries take more liberties with the clauses; the kernel stays the same.
        let emitted = [true, true, false].into_iter().find_map(|bold| {
            self.attempt(|g| {
                let mut directive = region.directive.clone();
                let around = g.add_data_clauses(&mut directive, &region.uses, bold)?;
                if bold {
                    g.add_options(&mut directive)?;
                }
                emit(g, directive, around)
            })
        });
        emitted.ok_or(Setback::Unfit)?;
        region.uses.iter().try_for_each(|used| self.follow_up(used))
    }

    fn launch(&mut self) -> (LaunchShape, Vec<Clause>) {
        let serial = if self.large.is_some() { 0 } else { 30 };
        let kinds = [
            (Leaf::Target, 100),
            (Leaf::AccParallel, 100),
            (Leaf::AccKernels, serial),
            (Leaf::AccSerial, serial),
        ];
        let kinds = kinds.map(|(leaf, base)| (leaf, self.choices.scaled(leaf, base)));
        let compute = self.choices.weighted(kinds).unwrap_or(if self.is_openmp() {
            Leaf::Target
        } else {
            Leaf::AccParallel
        });
        let gangs: &[i64] = if self.large.is_some() { &[16, 100, 1000] } else { &[1, 1, 2, 3, 4, 7, 32] };
        let mut clauses = Vec::new();
        for (setting, values) in [
            (Setting::NumGangs, gangs),
            (Setting::NumWorkers, &[1, 2, 3, 4]),
            (Setting::VectorLength, &[1, 32, 32, 64, 128]),
        ] {
            if compute != Leaf::AccSerial && self.choices.wants(setting, 25) {
                clauses.push(Clause::Setting(setting, Expr::int(self.choices.among(values))));
            }
        }
        let one_gang = clauses.contains(&Clause::Setting(Setting::NumGangs, Expr::int(1)));
        (LaunchShape { compute, one_gang, sized: !clauses.is_empty() }, clauses)
    }

    /// Joins a compute construct with the directive that is its whole body, at times.
    fn combine(&mut self, mut outer: Directive, block: Block) -> (Directive, Block) {
        let [Stmt { kind: StmtKind::Construct { directive: inner, body }, .. }] = block.as_slice() else {
            return (outer, block);
        };
        let joins = matches!(inner.leaves[0], Leaf::Teams | Leaf::Parallel | Leaf::Simd | Leaf::AccLoop)
            && !inner.has(Leaf::Sections);
        let own_data = outer.clauses.iter().any(|clause| !clause.items().is_empty());
        // These mean something else on `target`.
        let is_pointer = |item: &Path| self.variable(item.var).ty.indirection() == Some(Indirection::Pointer);
        let stays_apart =
            inner.has_flag(Flag::DefaultFirstprivate) || inner.items(ListKind::Firstprivate).any(is_pointer);
        if !joins || own_data || stays_apart || !self.choices.wants(Trait::Combined, 35) {
            return (outer, block);
        }
        outer.leaves.extend(&inner.leaves);
        outer.clauses.extend(inner.clauses.iter().cloned());
        (outer, body.clone())
    }

    fn add_options(&mut self, directive: &mut Directive) -> StepResult {
        if self.choices.wants(Setting::If, 8) {
            // A later step may declare a global on the device, which OpenACC's host code could not use.
            let may_stay = self.is_openmp() || !self.choices.on(Trait::Global);
            let on_device = !(may_stay && self.choices.wants(Trait::HostExecution, 35));
            directive.clauses.push(self.if_clause(on_device)?);
        }
        if directive.leaves == [Leaf::Target]
            && self.choices.on(Setting::ThreadLimit)
            && self.choices.wants(Trait::TargetThreadLimit, 15)
        {
            directive
                .clauses
                .push(Clause::Setting(Setting::ThreadLimit, Expr::int(self.choices.among(&[64, 128]))));
        }
        Ok(())
    }

    /// Gives each variable a clause, or leaves it to the implicit rules where they do what it needs.
    /// The result is the clauses of the `data` constructs that OpenACC needs around it for a deep copy.
    fn add_data_clauses(
        &mut self,
        directive: &mut Directive,
        uses: &[DatumUse],
        bold: bool,
    ) -> StepResult<Vec<Vec<Clause>>> {
        let default = if bold { self.draw_default(uses) } else { None };
        let listed = |directive: &Directive, var: VarId, wanted: &dyn Fn(&Clause) -> bool| {
            directive
                .clauses
                .iter()
                .filter(|clause| wanted(clause))
                .flat_map(Clause::items)
                .any(|item| item.var == var)
        };
        let copied = |clause: &Clause| {
            matches!(clause, Clause::List { kind: ListKind::Private | ListKind::Firstprivate, .. })
        };
        let mut explicit: Vec<&DatumUse> = Vec::new();
        for (position, first) in uses.iter().enumerate() {
            let var = first.datum.path.var;
            let own: Vec<&DatumUse> = uses.iter().filter(|used| used.datum.path.var == var).collect();
            if uses[..position].iter().any(|used| used.datum.path.var == var)
                || listed(directive, var, &copied)
                || self.is_resident(&first.datum)
            {
                continue;
            }
            if first.survey.is_some_and(|survey| survey.on_device) {
                let kind = self.device_address_clause(&first.datum)?;
                directive.clauses.push(Clause::list(kind, [var.into()]));
                continue;
            }
            let plain_private =
                first.role == DatumRole::Private && !self.program.holds_reference(&self.variable(var).ty);
            let implied = first.role == DatumRole::Result
                && listed(directive, var, &|clause| {
                    !matches!(clause, Clause::List { kind: ListKind::Shared, .. })
                })
                && self.choices.wants(Trait::ImpliedMap, 30);
            let declared = self.variable(var).has_lasting_device_copy()
                && own
                    .iter()
                    .all(|used| used.survey.is_some_and(|survey| survey.presence == Presence::Whole))
                && self.choices.chance(75);
            if plain_private
                || (first.role == DatumRole::Private && !self.is_openmp())
                || (bold && (implied || (declared && default.is_none())))
            {
                continue;
            }
            let suits = self.implicit_suits(directive, default.as_ref(), &own);
            if bold && suits && self.choices.chance(if default.is_some() { 85 } else { 30 }) {
                continue;
            }
            let scalar_copy =
                first.datum.is_variable() && first.datum.axes.is_empty() && self.may_copy_in(first);
            if scalar_copy
                && !directive.has(Leaf::AccKernels)
                && !listed(directive, var, &|_| true)
                && self.choices.wants(ListKind::Firstprivate, 40)
            {
                directive.clauses.push(Clause::list(ListKind::Firstprivate, [var.into()]));
                continue;
            }
            explicit.extend(own);
        }

        let data: Vec<Datum> = explicit.iter().map(|used| used.datum.clone()).collect();
        let items = self.plan(&data);
        let mut around: Vec<Vec<Clause>> = Vec::new();
        for item in &items {
            let own = || explicit.iter().filter(|used| item.data.iter().any(|datum| datum.is(&used.datum)));
            let keeps_others = own().any(|used| used.role == DatumRole::Private);
            let (copy_in, copy_out) =
                (own().any(|used| used.needs_values) || keeps_others, own().any(|used| used.written));
            let clause = self.structured_clause(item, copy_in || (item.data.is_empty() && !bold), copy_out);
            if self.is_openmp()
                || items.iter().all(|other| other.path.var != item.path.var || other.level == 0)
            {
                directive.clauses.push(clause);
                continue;
            }
            around.resize(around.len().max(item.level + 1), Vec::new());
            around[item.level].push(clause);
            if item.level == 0 && (!bold || self.choices.wants(ListKind::Present, 50)) {
                directive.clauses.push(item.clause(ListKind::Present, Vec::new()));
            }
        }
        directive.clauses.extend(default);
        Ok(around)
    }

    /// Whether a private copy of the host's value will do.
    fn may_copy_in(&self, used: &DatumUse) -> bool {
        let variable = self.variable(used.datum.path.var);
        let plain = variable.declared.is_none()
            && variable.scope != Scope::Common
            && used.datum.behind.is_none()
            && used.datum.optional.is_none();
        plain && !used.written && used.survey.is_some_and(|survey| survey.host == Readable::Yes)
    }

    /// A `default` or `defaultmap` clause that concerns one of the region's variables.
    fn draw_default(&mut self, uses: &[DatumUse]) -> Option<Clause> {
        if !self.is_openmp() {
            let flag = self.choices.feature([Flag::DefaultNone, Flag::DefaultPresent])?;
            return self.choices.wants(flag, 12).then_some(Clause::Flag(flag));
        }
        let behaviour = self.choices.feature(Implicit::iter())?;
        let var = self.choices.among(uses).datum.path.var;
        let class = match self.choices.on(Trait::DefaultmapCategory) {
            true => Some(category(self.program.dialect.language(), self.variable(var)))
                .filter(|_| self.choices.chance(85)),
            false => Some(Category::Scalar).filter(|_| behaviour == Implicit::Tofrom).map(Some)?,
        };
        self.choices.wants(behaviour, 25).then_some(Clause::Defaultmap(behaviour, class))
    }

    /// Whether a variable's implicit attribute gives the region what it needs of it.
    fn implicit_suits(&mut self, directive: &Directive, default: Option<&Clause>, own: &[&DatumUse]) -> bool {
        let (first, var) = (own[0], own[0].datum.path.var);
        let variable = self.variable(var).clone();
        let class = category(self.program.dialect.language(), &variable);
        let present =
            own.iter().all(|used| used.survey.is_some_and(|survey| survey.presence == Presence::Whole));
        let (written, needs_values) =
            (own.iter().any(|used| used.written), own.iter().any(|used| used.needs_values));
        let window = own.iter().find_map(|used| used.datum.window);
        let whole_present =
            self.survey_path(&var.into()).is_some_and(|survey| survey.presence == Presence::Whole);

        let reached = own.iter().all(|used| {
            match used.datum.holders.is_empty() || !used.datum.own_storage && used.datum.holders.len() == 1 {
                true => true,
                false => {
                    (present && whole_present)
                        || self.has_mapper(&used.datum)
                        || (used.datum.behind == Some(Indirection::Allocatable)
                            && self.choices.on(Trait::DeepMap))
                }
            }
        });
        let partly = present && window.is_some() && !whole_present;
        let unattached = variable.declared.is_some()
            && !present
            && (!self.is_openmp() || variable.ty.indirection().is_some());
        if !reached
            || unattached
            || self.mapper_is_named(&first.datum)
            || self.has_member_mapper(var)
            || (partly && !self.choices.on(Trait::PartialImplicitMap))
            || (matches!(variable.ty, Type::Record(_)) && present && !whole_present)
        {
            return false;
        }
        let constant = first.datum.access == Access::Constant;
        match default {
            Some(Clause::Flag(Flag::DefaultNone)) => false,
            Some(Clause::Flag(_)) if class != Category::Scalar => {
                present && (self.is_fortran() || class != Category::Pointer)
            }
            Some(Clause::Defaultmap(behaviour, covers))
                if covers.is_none_or(|covers| covers == class) && *behaviour != Implicit::Default =>
            {
                match behaviour {
                    _ if class == Category::Pointer && !self.is_fortran() => false,
                    Implicit::Tofrom => !constant,
                    Implicit::To => present || !written,
                    Implicit::From => {
                        !constant
                            && (present || (!needs_values && first.datum.is_variable() && window.is_none()))
                    }
                    Implicit::Alloc | Implicit::Present => present,
                    Implicit::Firstprivate => {
                        first.datum.is_variable() && first.datum.count() <= 64 && self.may_copy_in(first)
                    }
                    Implicit::None | Implicit::Default => false,
                }
            }
            _ if class == Category::Pointer && !self.is_fortran() => {
                self.is_openmp() && present && window.is_none_or(|window| window.lower == 0)
            }
            _ if class == Category::Scalar && directive.has(Leaf::AccKernels) => !constant,
            _ if class == Category::Scalar => self.may_copy_in(first),
            _ => {
                let rule = if self.is_openmp() { Trait::ImpliedMap } else { Trait::ImplicitAggregate };
                !first.datum.axes.is_empty() || !first.datum.is_variable() || self.choices.allows(rule)
            }
        }
    }

    /// The clause that tells a region that a variable is at a device address.
    fn device_address_clause(&mut self, datum: &Datum) -> StepResult<ListKind> {
        let variable = self.variable(datum.path.var);
        let explicit_shape =
            matches!(&variable.ty, Type::Array { dims, .. } if dims[0].extent != Extent::Assumed);
        let as_pointer = if self.is_fortran() {
            explicit_shape && matches!(variable.scope, Scope::Dummy(..))
        } else {
            datum.behind.is_some()
        };
        let fitting = [
            (ListKind::IsDevicePtr, as_pointer),
            (ListKind::Deviceptr, as_pointer),
            (ListKind::HasDeviceAddr, explicit_shape),
        ];
        self.choices
            .feature(fitting.into_iter().filter(|(_, fits)| *fits).map(|(kind, _)| kind))
            .ok_or(Setback::Unfit)
    }

    /// Shows what the region did to a datum, and that it left the others alone.
    fn follow_up(&mut self, used: &DatumUse) -> StepResult {
        let on_device_only =
            self.survey(&used.datum).is_some_and(|survey| survey.host != Readable::Yes && !survey.on_device);
        if used.written && on_device_only && self.choices.chance(35) {
            self.attempt(|g| g.fetch(&used.datum));
        }
        let private = matches!(used.role, DatumRole::Private | DatumRole::Firstprivate);
        let shows = self.choices.chance(if used.written || private { 85 } else { 15 });
        if shows { self.observe(&used.datum) } else { Ok(()) }
    }
}
