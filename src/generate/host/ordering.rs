//! Asynchrony: queues, dependences, tasks, and the waits that they need.

use std::collections::BTreeMap;

use crate::{
    generate::{
        data::{Access, Datum},
        generator::{Generator, Setback, StepResult, require},
    },
    ir::{
        Block, Clause, Directive, Expr, Flag, Leaf, ListKind, Meaning, Path, Scope, Setting, Stmt, StmtKind,
        Trait, Type, VarId,
    },
    oracle::Presence,
    resolve::exposed,
};

impl Generator<'_> {
    /// Emits a device directive, deferred or not, so that it is ordered with the work pending on
    /// the data that it touches; the flags say which of them it writes.
    pub(super) fn emit_ordered(
        &mut self,
        directive: Directive,
        body: &[Stmt],
        touched: &[(Datum, bool)],
    ) -> StepResult {
        let emit = |g: &mut Self, extra: Vec<Clause>| {
            let mut directive = directive.clone();
            directive.clauses.extend(extra);
            if !directive.as_routine {
                g.vary_sections(&mut directive);
                directive.clauses.extend(g.device_clause());
                directive.clauses = g.arrange(directive.clauses);
            }
            g.emit(StmtKind::Construct { directive, body: body.to_vec() })
        };
        let conflicts =
            touched.iter().any(|(datum, _)| self.survey(datum).is_some_and(|survey| survey.busy_for_writes));
        let defers = [Trait::Async, Trait::AsyncDefault].iter().any(|form| self.choices.wants(*form, 22))
            || self.choices.wants(Flag::Nowait, 30);
        if !self.state.setting.in_task
            && (defers || (conflicts && self.choices.chance(50)))
            && self.may_wait()
        {
            let ordered = self.attempt(|g| {
                let extra = g.ordering(&directive, touched, defers, conflicts)?;
                emit(g, extra)
            });
            if ordered.is_some() {
                return Ok(());
            }
        }
        if conflicts {
            self.wait_all()?;
        }
        emit(self, Vec::new())
    }

    fn may_wait(&self) -> bool {
        self.choices.allows(Leaf::Taskwait) || self.choices.allows(Leaf::AccWait)
    }

    pub(super) fn device_clause(&mut self) -> Option<Clause> {
        (self.is_openmp() && self.choices.wants(Flag::CurrentDevice, 8))
            .then_some(Clause::Flag(Flag::CurrentDevice))
    }

    fn ordering(
        &mut self,
        directive: &Directive,
        touched: &[(Datum, bool)],
        defers: bool,
        conflicts: bool,
    ) -> StepResult<Vec<Clause>> {
        if self.is_openmp() {
            let mut clauses =
                if conflicts || self.choices.chance(75) { self.depends(touched) } else { Vec::new() };
            require(!conflicts || !clauses.is_empty())?;
            clauses.extend(defers.then_some(Clause::Flag(Flag::Nowait)));
            return Ok(clauses);
        }
        let busy: Vec<u8> = self.state.stepper.busy_queues().into_iter().collect();
        let waits = conflicts
            && !directive.as_routine
            && (!defers || busy.len() > 1 || self.choices.chance(30))
            && self.choices.on(Trait::WaitClause);
        require(defers || waits)?;
        if waits || !conflicts {
            self.state.last_queue = self.choices.between(1, 3) as u8;
        }
        let numbered = directive.as_routine
            || (self.choices.on(Trait::Async)
                && (conflicts && !busy.is_empty() || !self.choices.wants(Trait::AsyncDefault, 20)));
        let mut clauses =
            Vec::from_iter(defers.then_some(Clause::Async(numbered.then_some(self.state.last_queue))));
        clauses.extend(waits.then(|| Clause::Wait(if self.choices.chance(75) { busy } else { Vec::new() })));
        Ok(clauses)
    }

    /// Dependences that stand for whole variables, each always named the same way.
    fn depends(&mut self, touched: &[(Datum, bool)]) -> Vec<Clause> {
        let mut variables: BTreeMap<VarId, bool> = BTreeMap::new();
        for (datum, written) in touched {
            // Mapping absent data changes the device's table, which counts as a write.
            let present = self.survey(datum).is_some_and(|survey| survey.presence == Presence::Whole);
            *variables.entry(datum.path.var).or_default() |= *written || !(present || datum.holds.is_some());
        }
        let mut clauses = Vec::new();
        for (var, writes) in variables {
            let kind = if writes {
                self.choices.feature([ListKind::DependOut, ListKind::DependInout])
            } else {
                self.choices.feature([ListKind::DependIn])
            };
            clauses.extend(kind.zip(self.depend_item(var)).map(|(kind, item)| Clause::list(kind, [item])));
        }
        clauses
    }

    fn depend_item(&self, var: VarId) -> Option<Path> {
        let datum = self
            .state
            .data
            .iter()
            .find(|datum| datum.path.var == var)
            .filter(|datum| datum.optional.is_none() && datum.without_window().count() > 0)?;
        match self.variable(var).ty {
            _ if datum.access == Access::Constant || self.is_resident(datum) => None,
            Type::Reference { .. } if datum.is_variable() && !datum.axes.is_empty() => {
                Some(datum.element(datum.axes.iter().map(|axis| Expr::int(axis.lower))))
            }
            Type::Reference { .. } => None,
            _ => Some(var.into()),
        }
    }

    /// Waits if pending work uses a datum.
    pub(crate) fn wait_for(&mut self, datum: &Datum) -> StepResult {
        let busy =
            self.state.stepper.is_busy() && self.survey(datum).is_some_and(|survey| survey.busy_for_writes);
        if busy { self.wait_all() } else { Ok(()) }
    }

    pub(crate) fn wait_all(&mut self) -> StepResult {
        if !self.state.stepper.is_busy() {
            return Ok(());
        }
        if self.is_openmp() {
            return self.emit_directive(Directive::new([Leaf::Taskwait], []));
        }
        let busy: Vec<u8> = self.state.stepper.busy_queues().into_iter().collect();
        if !busy.is_empty() && self.choices.chance(50) {
            self.emit_wait(vec![Clause::Wait(busy)])?;
        }
        if self.state.stepper.is_busy() { self.emit_wait(Vec::new()) } else { Ok(()) }
    }

    fn emit_wait(&mut self, mut clauses: Vec<Clause>) -> StepResult {
        let one_queue =
            clauses.iter().all(|clause| !matches!(clause, Clause::Wait(queues) if queues.len() > 1));
        let as_routine = one_queue && self.choices.wants(Trait::WaitRoutine, 30);
        if !as_routine && self.choices.on(Setting::If) && self.choices.wants(Trait::ConditionalControl, 8) {
            clauses.push(self.if_clause(true)?);
        }
        self.emit_directive(Directive { as_routine, ..Directive::new([Leaf::AccWait], clauses) })
    }

    /// Waits for some of the pending work, or makes one queue wait for another.
    pub(super) fn wait_some(&mut self) -> StepResult {
        let busy: Vec<u8> = self.state.stepper.busy_queues().into_iter().collect();
        let pending: Vec<Datum> = self
            .state
            .data
            .clone()
            .into_iter()
            .filter(|datum| self.survey(datum).is_some_and(|survey| survey.busy_for_reads))
            .collect();
        if !busy.is_empty() && self.choices.chance(75) {
            let mut clauses = Vec::from_iter(
                self.choices.chance(80).then(|| Clause::Wait(vec![self.choices.among(&busy)])),
            );
            if self.choices.wants(Trait::Async, 25) {
                self.state.last_queue = self.choices.between(1, 3) as u8;
                clauses.push(Clause::Async(Some(self.state.last_queue)));
            }
            self.emit_wait(clauses)?;
        } else if !pending.is_empty() && self.choices.wants(Trait::TaskwaitDepend, 50) {
            let datum = self.choices.among(&pending);
            let clauses = self.depends(&[(datum, true)]);
            self.emit_directive(Directive::new([Leaf::Taskwait], clauses))?;
        } else {
            self.wait_all()?;
        }
        pending.iter().try_for_each(|datum| self.observe(datum))
    }

    /// Steps that may run beside other host code, on data that `usable` accepts.
    fn concurrent_block(&mut self, usable: impl Fn(&Datum) -> bool) -> StepResult<Block> {
        let (usable, set_aside): (Vec<Datum>, Vec<Datum>) =
            std::mem::take(&mut self.state.data).into_iter().partition(usable);
        self.state.data = usable;
        let wait = self.stmt(StmtKind::Construct {
            directive: Directive::new([Leaf::Taskwait], []),
            body: Block::new(),
        });
        let block = self.rehearse(
            |stepper, program| Ok(stepper.run(program, &[wait])?),
            |g| {
                g.state.setting.in_task = true;
                g.inner_steps(None)
            },
        );
        self.state.data.extend(set_aside);
        block
    }

    /// The variables that a block names and does not declare, apart from counters.
    fn outer_variables(&self, block: &[Stmt]) -> Vec<VarId> {
        let used = exposed(&self.program, &Directive::new([Leaf::Task], []), block);
        used.into_iter().filter(|var| self.variable(*var).scope != Scope::Counter).collect()
    }

    pub(super) fn task(&mut self) -> StepResult {
        require(self.may_wait())?;
        let body = self.concurrent_block(|_| true)?;
        let variables = self.outer_variables(&body);
        let touched: Vec<(Datum, bool)> = self
            .state
            .data
            .iter()
            .filter(|datum| variables.contains(&datum.path.var))
            .map(|datum| (datum.clone(), datum.holds.is_none()))
            .collect();
        let sharing = match self
            .choices
            .feature([Meaning::Flag(Flag::DefaultShared), ListKind::Shared.into()])
            .ok_or(Setback::Unfit)?
        {
            Meaning::Flag(flag) => Clause::Flag(flag),
            _ => Clause::list(ListKind::Shared, variables.into_iter().map(Path::from).collect::<Vec<_>>()),
        };
        let mut clauses = if self.choices.chance(75) { self.depends(&touched) } else { Vec::new() };
        clauses.push(sharing);
        let task =
            StmtKind::Construct { directive: Directive::new([Leaf::Task], self.arrange(clauses)), body };
        self.attempt(|g| g.emit(task.clone()))
            .map_or_else(|| self.wait_all().and_then(|()| self.emit(task)), Ok)
    }

    /// A host `parallel` region, in which one thread makes tasks or sections run side by side.
    pub(super) fn host_team(&mut self) -> StepResult {
        self.wait_all()?;
        let construct = |leaves: &[Leaf], clauses: Vec<Clause>, body| StmtKind::Construct {
            directive: Directive::new(leaves, clauses),
            body,
        };
        let threads = Expr::int(self.choices.between(2, 4));
        let clauses = Vec::from_iter(
            self.choices
                .wants(Setting::NumThreads, 50)
                .then_some(Clause::Setting(Setting::NumThreads, threads)),
        );
        let outer = self.state.setting;
        self.state.setting.in_team = true;
        if self.choices.feature([Leaf::Single, Leaf::Sections]).ok_or(Setback::Unfit)? == Leaf::Single {
            self.enclose(construct(&[Leaf::Parallel], clauses, Block::new()), |g| {
                g.state.setting.depth -= 1;
                g.enclose(construct(&[Leaf::Single], Vec::new(), Block::new()), |g| g.inner_steps(None))
            })?;
        } else {
            let (mut sections, mut taken) = (Block::new(), Vec::new());
            for _ in 0..self.choices.between(1, 3) {
                let mut storage = Vec::new();
                for datum in self.state.data.clone().iter().filter(|datum| taken.contains(&datum.path.var)) {
                    storage.extend(self.survey(datum).map(|survey| survey.storage));
                }
                let shared: Vec<VarId> = self
                    .state
                    .data
                    .clone()
                    .iter()
                    .filter(|datum| {
                        self.survey(datum).is_some_and(|survey| storage.contains(&survey.storage))
                    })
                    .map(|datum| datum.path.var)
                    .collect();
                let body = self.concurrent_block(|datum| {
                    !taken.contains(&datum.path.var) && !shared.contains(&datum.path.var)
                })?;
                taken.extend(self.outer_variables(&body));
                sections.push(self.stmt(construct(&[Leaf::Section], Vec::new(), body)));
            }
            if self.choices.wants(Trait::Combined, 40) {
                self.emit(construct(&[Leaf::Parallel, Leaf::Sections], clauses, sections))?;
            } else {
                let inner = self.stmt(construct(&[Leaf::Sections], Vec::new(), sections));
                self.emit(construct(&[Leaf::Parallel], clauses, vec![inner]))?;
            }
        }
        self.state.setting = outer;
        Ok(())
    }
}
