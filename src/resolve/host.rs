//! Directives on the host that start no compute region: data, queues, tasks and device control.

use super::{
    Rule,
    calls::Around,
    core::{After, Binding, BoundTo, Op, Queue, TaskOrder, Value},
    exposed,
    resolver::{Resolver, from_node},
};
use crate::ir::{
    Block, Clause, Directive, Expr, Flag, Leaf, ListKind, NodeId, Part, Path, Scalar, Scope, Setting, Step,
    Stmt, Type,
};

impl Resolver<'_> {
    pub(super) fn host_construct(
        &mut self,
        node: NodeId,
        directive: &Directive,
        body: &Block,
    ) -> Result<Around, Rule> {
        let leaf = directive.leaves[0];
        Rule::Nesting.require(!self.in_device_routine())?;
        let condition = self.condition(directive)?;
        let ops = match leaf {
            Leaf::TargetData | Leaf::AccData | Leaf::AccHostData => {
                return self.data_construct(directive, condition);
            }
            Leaf::Parallel | Leaf::Single | Leaf::Sections | Leaf::Section | Leaf::Task => {
                return self.host_tasking(directive, body);
            }
            Leaf::TargetEnterData | Leaf::AccEnterData => vec![Op::Enter(self.items(directive)?)],
            Leaf::TargetExitData | Leaf::AccExitData => vec![Op::Exit(self.items(directive)?)],
            Leaf::TargetUpdate | Leaf::AccUpdate => {
                let absent_ok = self.is_openmp() || directive.has_flag(Flag::IfPresent);
                vec![Op::Update { items: self.items(directive)?, absent_ok }]
            }
            Leaf::Taskwait | Leaf::AccWait => Vec::new(),
            Leaf::AccInit => vec![Op::Init],
            Leaf::AccShutdown => vec![Op::Shutdown],
            Leaf::AccSet => {
                let queue = directive.setting(Setting::DefaultAsync);
                let queue = queue.map(|queue| self.typed(queue, Scalar::I32)).transpose()?;
                directive
                    .chooses_device()
                    .then_some(Op::SetDevice)
                    .into_iter()
                    .chain(queue.map(Op::SetQueue))
                    .collect()
            }
            _ => return Err(Rule::Nesting),
        };
        let ops = scheduled(self.schedule(directive)?, ops);
        // A false `if` may or may not leave the waits and dependences in force; assume that it does not.
        let ops = match condition {
            Some(condition) => vec![Op::If(condition, from_node(node, ops), Vec::new())],
            None => ops,
        };
        Ok((ops, Vec::new()))
    }

    pub(super) fn condition(&mut self, directive: &Directive) -> Result<Option<Value>, Rule> {
        directive.setting(Setting::If).map(|condition| self.typed(condition, Scalar::Logical)).transpose()
    }

    fn data_construct(&mut self, directive: &Directive, condition: Option<Value>) -> Result<Around, Rule> {
        let schedule = self.schedule(directive)?;
        Rule::ClauseConflict.require(schedule.is_none() || condition.is_none())?;
        let leaving = schedule.clone().map(|schedule| TaskOrder {
            after: After::Nothing,
            read_at_once: Vec::new(),
            ..schedule
        });
        let hold = Op::Hold { condition: condition.clone(), items: self.items(directive)? };
        let (mut before, mut after) =
            (scheduled(schedule, Some(hold)), scheduled(leaving, Some(Op::Release)));

        let mut bindings: Vec<Binding> = Vec::new();
        for kind in [ListKind::UseDevicePtr, ListKind::UseDeviceAddr, ListKind::UseDevice] {
            for item in directive.items(kind) {
                let is_reference = self.check_address_item(kind, item)?;
                Rule::ClauseConflict.require(bindings.iter().all(|binding| binding.var != item.var))?;
                // OpenMP does not say what a false `if` does to these clauses.
                Rule::ClauseConflict.require(condition.is_none() || !self.is_openmp())?;
                let absent_ok = directive.has_flag(Flag::IfPresent);
                let source = BoundTo::Device { is_reference, absent_ok, condition: condition.clone() };
                bindings.push(Binding { var: item.var, source });
            }
        }
        for item in directive.items(ListKind::Deviceptr) {
            self.check_address_item(ListKind::Deviceptr, item)?;
        }
        if !bindings.is_empty() {
            before.push(Op::Bind { bindings, reaches: None });
            after.insert(0, Op::Leave(None));
        }
        self.context.data.push(directive.clone().into());
        Ok((before, after))
    }

    /// Checks an item of a clause about device addresses, and says whether it is a reference.
    pub(super) fn check_address_item(&self, kind: ListKind, item: &Path) -> Result<bool, Rule> {
        let variable = self.variable(item.var)?;
        let is_reference = variable.ty.indirection().is_some();
        let array = matches!(variable.ty, Type::Array { .. });
        let explicit = array && !variable.ty.is_assumed_shape();
        let dummy = matches!(variable.scope, Scope::Dummy(..));
        let allowed = match (kind, self.is_fortran()) {
            (ListKind::UseDevicePtr | ListKind::IsDevicePtr | ListKind::Deviceptr, false) => is_reference,
            (ListKind::IsDevicePtr | ListKind::Deviceptr, true) => explicit && dummy,
            (ListKind::HasDeviceAddr, _) => explicit,
            (ListKind::UseDeviceAddr, false) => array,
            (ListKind::UseDeviceAddr | ListKind::UseDevicePtr | ListKind::UseDevice, _) => {
                variable.ty.rank() > 0
            }
            _ => false,
        };
        let plain = variable.ty.element().scalar().is_some()
            && variable.declared.is_none()
            && !variable.scope.is_optional();
        Rule::ClauseItem.require(allowed && plain && item.steps.is_empty()).map(|()| is_reference)
    }

    /// Host parallelism, as far as it concerns the device: one thread makes tasks, or sections run.
    fn host_tasking(&mut self, directive: &Directive, body: &Block) -> Result<Around, Rule> {
        let only = |leaf| {
            body.iter().all(|stmt: &Stmt| stmt.directive().is_some_and(|inner| inner.leaves == [leaf]))
        };
        let allowed = match (directive.leaves.as_slice(), self.context.host) {
            ([Leaf::Parallel], None) => body.len() <= 1 && (only(Leaf::Single) || only(Leaf::Sections)),
            ([Leaf::Parallel, Leaf::Sections], None) | ([Leaf::Sections], Some(Leaf::Parallel)) => {
                only(Leaf::Section)
            }
            ([Leaf::Single], Some(Leaf::Parallel)) | ([Leaf::Section], Some(Leaf::Sections)) => true,
            ([Leaf::Task], None | Some(Leaf::Single)) => true,
            _ => false,
        };
        Rule::Nesting.require(
            allowed && (self.context.stepping || !body.is_empty() || !directive.has(Leaf::Sections)),
        )?;
        let mut ops = Vec::new();
        for clause in &directive.clauses {
            match clause {
                Clause::Setting(Setting::NumThreads, threads) => {
                    ops.push(Op::AtLeast(self.typed(threads, Scalar::I32)?, 1))
                }
                Clause::Flag(Flag::DefaultShared) => {}
                Clause::List {
                    kind: ListKind::Shared | ListKind::DependIn | ListKind::DependOut | ListKind::DependInout,
                    ..
                } => {}
                _ => return Err(Rule::ClausePlacement),
            }
        }
        self.privates(directive, body)?;
        let leaf = directive.leaves[directive.leaves.len() - 1];
        let around = match leaf {
            Leaf::Task | Leaf::Section => {
                self.check_task_sharing(directive, body)?;
                let schedule = TaskOrder { deferred: true, ..self.schedule(directive)?.unwrap_or_default() };
                (vec![Op::BeginTask(schedule)], vec![Op::EndTask])
            }
            _ if directive.has(Leaf::Parallel) => {
                ops.push(Op::HostTeam { starts: true });
                (ops, vec![Op::HostTeam { starts: false }])
            }
            _ => Around::default(),
        };
        self.context.host = Some(leaf);
        Ok(around)
    }

    /// A task would otherwise work on its own copies, and a counter would change under it.
    fn check_task_sharing(&self, directive: &Directive, body: &Block) -> Result<(), Rule> {
        let all_shared = directive.has(Leaf::Section) || directive.has_flag(Flag::DefaultShared);
        exposed(self.program, &Directive::new([Leaf::Task], []), body).into_iter().try_for_each(|var| {
            Rule::SharedCounter.require(self.declaration(var)?.scope != Scope::Counter)?;
            Rule::UnlistedVariable
                .require(all_shared || directive.items(ListKind::Shared).any(|item| item.var == var))
        })
    }

    /// How a directive is ordered with pending work; none if it is simply done now.
    pub(super) fn schedule(&mut self, directive: &Directive) -> Result<Option<TaskOrder>, Rule> {
        let mut schedule = TaskOrder { deferred: directive.has_flag(Flag::Nowait), ..TaskOrder::default() };
        for clause in &directive.clauses {
            for part in clause.parts() {
                part.walk(&mut |part| {
                    if let Part::Expr(Expr::Read(Path { var, .. })) | Part::Var(var) = part {
                        schedule.read_at_once.push(*var);
                    }
                });
            }
            match clause {
                Clause::Async(queue) => {
                    schedule.deferred = true;
                    schedule.queue = Some(queue.map_or(Queue::Default, Queue::Numbered));
                }
                Clause::Wait(queues) if queues.is_empty() => schedule.after = After::Everything,
                Clause::Wait(queues) => schedule.after = After::Queues(queues.clone()),
                Clause::List { kind, items, .. } if kind.is_depend() => {
                    for item in items {
                        let designated = self.program.designate(item).ok_or(Rule::Malformed)?;
                        // Members may not be named, and a whole Fortran reference may mean its descriptor.
                        let simple = item.steps.iter().all(|step| matches!(step, Step::Select(_)))
                            && item.steps.len() <= 1;
                        Rule::ClauseItem.require(simple && designated.ty.indirection().is_none())?;
                        let (place, element, _) = self.data(item)?;
                        schedule.depends.push((place, self.cells(element)?, *kind != ListKind::DependIn));
                    }
                }
                _ => {}
            }
        }
        let waits = directive.has(Leaf::AccWait) || directive.has(Leaf::Taskwait);
        if waits && schedule.depends.is_empty() && matches!(schedule.after, After::Nothing) {
            schedule.after = After::Everything;
        }
        let ordered =
            schedule.deferred || !schedule.depends.is_empty() || !matches!(schedule.after, After::Nothing);
        // A task's own tasks are no siblings of the others, and nothing here waits for them.
        Rule::Nesting.require(!ordered || !self.in_host_task())?;
        Ok(ordered.then_some(schedule))
    }
}

/// `ops` as one piece of work under `schedule`.
pub(super) fn scheduled(schedule: Option<TaskOrder>, ops: impl IntoIterator<Item = Op>) -> Vec<Op> {
    let end = schedule.is_some().then_some(Op::EndTask);
    schedule.map(Op::BeginTask).into_iter().chain(ops).chain(end).collect()
}
