//! Compute regions, and the attributes that their variables get without a clause.

use std::collections::BTreeSet;

use super::{
    Rule, category,
    core::{
        AddressMode, CapturedVar, Code, DataAction, DataItem, IfAbsent, Op, Private, PrivateRole, Region,
        Team,
    },
    exposed,
    host::scheduled,
    items::action,
    loops::controlled,
    privates::privatised,
    resolver::{Lowered, OnDevice, Resolver, from_node},
};
use crate::ir::{
    Block, Category, Clause, Directive, Flag, Implicit, Leaf, ListKind, NodeId, Part, Path, Scalar, Scope,
    Setting, Step, Stmt, StmtKind, Trait, VarId,
};

/// How each variable gets into a region.
#[derive(Default)]
struct Environment {
    items: Vec<DataItem>,
    captures: Vec<CapturedVar>,
    privates: Vec<Private>,
    implicit_scalars: Vec<VarId>,
}

/// The attribute that a variable gets without a clause.
enum ImplicitAttribute {
    Map(DataAction),
    Firstprivate,
    Translate(AddressMode),
}

const TOFROM: DataAction = DataAction {
    to: true,
    from: true,
    always: false,
    zero: false,
    read_only: false,
    force: false,
    presence: IfAbsent::Create,
    implicit: true,
    pointer_only: false,
};
const ALLOC: DataAction = DataAction { to: false, from: false, ..TOFROM };
const PRESENT: DataAction = DataAction { presence: IfAbsent::Require, ..ALLOC };

impl Resolver<'_> {
    pub(super) fn region(&mut self, node: NodeId, directive: &Directive, body: &Block) -> Lowered<Vec<Op>> {
        Rule::Nesting.require(!self.in_device_routine())?;
        let mut ops = Vec::new();
        for clause in &directive.clauses {
            if let Clause::Setting(setting, size) = clause
                && *setting != Setting::If
            {
                ops.push(Op::AtLeast(self.typed(size, Scalar::I32)?, 1));
            }
        }
        let (mut schedule, condition) = (self.schedule(directive)?, self.condition(directive)?);
        let deferred = schedule.as_ref().is_some_and(|schedule| schedule.deferred) || self.in_host_task();
        self.check_counters(directive, body, deferred)?;
        self.check_members(directive, body)?;

        // On a combined construct the region itself keeps only what it has to copy in.
        let mut inner = self.privates(directive, body)?;
        let mut environment = Environment { items: self.items(directive)?, ..Environment::default() };
        if directive.leaves.len() == 1 {
            environment.privates = std::mem::take(&mut inner);
        } else {
            environment.privates = inner.iter().filter(|private| private.is_first_only()).cloned().collect();
            // `simd` and OpenACC's `loop` take no firstprivate, so their lanes share the region's copy.
            let copies_again = !matches!(directive.leaves[1], Leaf::Simd | Leaf::AccLoop);
            inner.retain(|private| copies_again || !private.is_first_only());
        }
        self.complete_environment(directive, body, &inner, &mut environment)?;

        let Environment { items, captures, privates, implicit_scalars } = environment;
        if let Some(schedule) = &mut schedule {
            let copied_in = privates.iter().filter(|private| private.is_first_only());
            schedule.read_at_once.extend(copied_in.map(|private| private.place.var));
        }
        let gangs = directive.setting(Setting::NumGangs).and_then(|gangs| self.constant(gangs));
        let compute = directive.leaves[0];
        let one_gang = compute != Leaf::AccParallel || gangs == Some(1);
        let own =
            privates.iter().map(|private| private.place.var).filter(|var| !implicit_scalars.contains(var));
        let device = OnDevice {
            privatised: own.collect(),
            one_gang,
            sized: directive
                .clauses
                .iter()
                .any(|clause| matches!(clause, Clause::Setting(s, _) if *s != Setting::If)),
            implicit_scalars,
            ..OnDevice::new(compute)
        };
        let body = self.scoped(|resolver| {
            resolver.context.device = Some(device);
            resolver.region_body(node, directive, inner, body)
        })?;
        let league = (!self.is_openmp()).then_some(Team::League { alone: one_gang });
        ops.push(Op::Region(Box::new(Region { condition, items, captures, league, privates, body })));
        Ok(scheduled(schedule, ops))
    }

    fn region_body(
        &mut self,
        node: NodeId,
        directive: &Directive,
        inner: Vec<Private>,
        body: &Block,
    ) -> Lowered<Code> {
        self.limit_threads(directive)?;
        Ok(match (&directive.leaves[1..], body.as_slice()) {
            ([], [Stmt { form: _, id, kind: StmtKind::Construct { directive: teams, body } }])
                if teams.leaves.first() == Some(&Leaf::Teams) =>
            {
                self.check_directive(teams, body)?;
                let privates = self.privates(teams, body)?;
                from_node(*id, self.omp_leaves(teams, &teams.leaves, privates, body)?)
            }
            ([], _) => self.block(body)?,
            ([Leaf::AccLoop], _) => from_node(node, [self.acc_loop(directive, inner, body)?]),
            (leaves, _) => from_node(node, self.omp_leaves(directive, leaves, inner, body)?),
        })
    }

    /// Gives every variable that the region uses its way in.
    fn complete_environment(
        &mut self,
        directive: &Directive,
        body: &Block,
        inner: &[Private],
        environment: &mut Environment,
    ) -> Result<(), Rule> {
        let mapped: BTreeSet<VarId> = environment
            .items
            .iter()
            .filter(|item| !item.action.pointer_only)
            .map(|item| item.data.var)
            .collect();
        let mut settled = mapped.clone();
        for var in &mapped {
            environment.captures.push(self.capture(*var, AddressMode::Mapped)?);
        }
        for kind in [ListKind::IsDevicePtr, ListKind::HasDeviceAddr, ListKind::Deviceptr] {
            for item in directive.items(kind) {
                self.check_address_item(kind, item)?;
                Rule::ClauseConflict
                    .require(settled.insert(item.var) && !privatised(directive).any(|var| var == item.var))?;
                environment.captures.push(self.capture(item.var, AddressMode::OnDevice)?);
            }
        }
        let copies: Vec<Private> = environment.privates.iter().chain(inner).cloned().collect();
        for private in copies {
            let var = private.place.var;
            if !private.writes_back() {
                Rule::ClauseConflict.require(!mapped.contains(&var))?;
            } else if !mapped.contains(&var) {
                // A visible data clause makes this explicit in every version.
                if self.visible_clause(var).is_none() {
                    self.traits.insert(Trait::ImpliedMap);
                }
                let mut listed = directive
                    .clauses
                    .iter()
                    .filter(|c| matches!(c, Clause::Reduction { .. }))
                    .flat_map(Clause::items);
                let path = listed.find(|item| item.var == var).cloned().unwrap_or(var.into());
                environment.items.push(self.item(&path, DataAction { implicit: false, ..TOFROM }, false)?);
                environment.captures.push(self.capture(var, AddressMode::Mapped)?);
                settled.insert(var);
            } else if !self.is_openmp() {
                // The version that made the copy implicit also let another data clause override it.
                let overrides = |item: &DataItem| {
                    let DataAction { to, from, presence, .. } = item.action;
                    item.data.var == var && presence == IfAbsent::Create && !(to && from)
                };
                if environment.items.iter().any(overrides) {
                    self.traits.insert(Trait::ImpliedMap);
                }
            }
        }
        settled.extend(environment.privates.iter().map(|private| private.place.var));

        let used = exposed(self.program, directive, body);
        self.check_hidden(directive, body, &used, &settled)?;
        self.check_listed_whole(directive)?;
        for var in used.difference(&settled) {
            self.add_implicit(directive, *var, body, environment)?;
        }
        // Callees reach declared globals without the construct naming them.
        for (var, variable) in &self.program.vars {
            if variable.declared.is_some()
                && variable.scope.is_static()
                && !used.contains(var)
                && !settled.contains(var)
            {
                environment.captures.push(self.capture(*var, AddressMode::Mapped)?);
            }
        }
        Ok(())
    }

    /// `defaultmap(none)` wants each variable listed, and it is not said that a member stands for its record.
    fn check_listed_whole(&self, directive: &Directive) -> Result<(), Rule> {
        let items = || directive.clauses.iter().flat_map(Clause::items);
        let is_member = |item: &Path| item.steps.iter().any(|step| matches!(step, Step::Member(_)));
        items().filter(|item| is_member(item)).try_for_each(|member| {
            let class = category(self.program.dialect.language(), self.declaration(member.var)?);
            let is_listed = || items().any(|item| item.var == member.var && !is_member(item));
            Rule::UnlistedVariable.require(defaultmap(directive, class) != Implicit::None || is_listed())
        })
    }

    fn capture(&self, var: VarId, how: AddressMode) -> Result<CapturedVar, Rule> {
        let variable = self.declaration(var)?;
        // A declared reference has a device copy of its own, which is attached.
        Ok(CapturedVar {
            var,
            is_reference: variable.ty.indirection().is_some() && variable.declared.is_none(),
            how,
        })
    }

    fn add_implicit(
        &mut self,
        directive: &Directive,
        var: VarId,
        body: &Block,
        environment: &mut Environment,
    ) -> Result<(), Rule> {
        let variable = self.declaration(var)?;
        if variable.scope == Scope::Counter && privatised(directive).any(|listed| listed == var) {
            return Ok(());
        }
        let attribute = if self.is_openmp() {
            self.omp_attribute(directive, var)?
        } else {
            self.acc_attribute(directive, var)?
        };
        match attribute {
            ImplicitAttribute::Translate(how) => environment.captures.push(self.capture(var, how)?),
            ImplicitAttribute::Map(action) if variable.scope == Scope::Counter => {
                Rule::UndefinedRead.require(action.to)?
            }
            ImplicitAttribute::Map(action) => {
                environment.items.push(self.item(&var.into(), action, false)?);
                environment.captures.push(self.capture(var, AddressMode::Mapped)?);
            }
            ImplicitAttribute::Firstprivate => {
                let role = PrivateRole::Copy { first: true, last: false };
                if variable.scope == Scope::Common {
                    return Err(Rule::UnlistedVariable);
                }
                environment.privates.extend(self.private(&var.into(), role, body)?);
                environment.implicit_scalars.push(var);
            }
        }
        self.traits.insert(Trait::ImplicitData);
        Ok(())
    }

    fn omp_attribute(&mut self, directive: &Directive, var: VarId) -> Result<ImplicitAttribute, Rule> {
        let variable = self.declaration(var)?;
        let class = category(self.program.dialect.language(), variable);
        let behaviour = defaultmap(directive, class);
        if variable.declared.is_some() {
            Rule::UnlistedVariable.require(behaviour != Implicit::None)?;
            let linked = variable.declared == Some(ListKind::Link);
            return Ok(if linked {
                ImplicitAttribute::Map(TOFROM)
            } else {
                ImplicitAttribute::Translate(AddressMode::Mapped)
            });
        }
        let c_pointer = class == Category::Pointer && !self.is_fortran();
        // A Fortran variable can be both an aggregate or scalar and allocatable or a pointer.
        let ambiguous = self.is_fortran() && variable.ty.indirection().is_some();
        let also = defaultmap(
            directive,
            if variable.ty.rank() == 0 && variable.ty.element().scalar().is_some() {
                Category::Scalar
            } else {
                Category::Aggregate
            },
        );
        Rule::UnlistedVariable.require(!ambiguous || also == Implicit::Default || also == behaviour)?;
        Ok(match behaviour {
            Implicit::None => return Err(Rule::UnlistedVariable),
            Implicit::Default if c_pointer => ImplicitAttribute::Translate(AddressMode::Lookup),
            Implicit::Firstprivate => ImplicitAttribute::Firstprivate,
            _ if c_pointer => return Err(Rule::UnlistedVariable),
            Implicit::Default if class == Category::Scalar && !variable.is_target => {
                ImplicitAttribute::Firstprivate
            }
            Implicit::Default => {
                // OpenMP 4.5 made these scalars firstprivate.
                if variable.ty.rank() == 0 && variable.ty.element().scalar().is_some() {
                    self.traits.insert(Trait::ImpliedMap);
                }
                ImplicitAttribute::Map(TOFROM)
            }
            Implicit::Tofrom => ImplicitAttribute::Map(TOFROM),
            Implicit::To => ImplicitAttribute::Map(DataAction { to: true, ..ALLOC }),
            Implicit::From => self
                .check_writable(var)
                .map(|()| ImplicitAttribute::Map(DataAction { from: true, ..ALLOC }))?,
            Implicit::Alloc => ImplicitAttribute::Map(ALLOC),
            Implicit::Present => ImplicitAttribute::Map(PRESENT),
        })
    }

    fn acc_attribute(&mut self, directive: &Directive, var: VarId) -> Result<ImplicitAttribute, Rule> {
        let variable = self.declaration(var)?;
        match self.visible_clause(var) {
            Some((ListKind::Deviceptr, _)) => return Ok(ImplicitAttribute::Translate(AddressMode::OnDevice)),
            Some((ListKind::NoCreate, true)) => return Ok(ImplicitAttribute::Translate(AddressMode::Mapped)),
            // It is not clear that naming a member makes a clause visible for the record.
            Some((ListKind::UseDevice, _) | (_, false)) => return Err(Rule::UnlistedVariable),
            Some(_) => return Ok(ImplicitAttribute::Translate(AddressMode::Visible)),
            None => Rule::UnlistedVariable.require(variable.declared.is_none())?,
        }
        let enclosing = self.context.data.iter().rev().map(|data| &**data);
        let default = std::iter::once(directive).chain(enclosing).find_map(|directive| {
            [Flag::DefaultNone, Flag::DefaultPresent].into_iter().find(|flag| directive.has_flag(*flag))
        });
        let class = category(self.program.dialect.language(), variable);
        Rule::UnlistedVariable.require(
            default != Some(Flag::DefaultNone) && (self.is_fortran() || class != Category::Pointer),
        )?;
        // Before OpenACC 3.1, these were scalars like any other.
        if class != Category::Scalar && variable.ty.rank() == 0 && variable.ty.element().scalar().is_some() {
            self.traits.insert(Trait::ImplicitAggregate);
        }
        Ok(match class {
            Category::Scalar if directive.has(Leaf::AccKernels) => ImplicitAttribute::Map(TOFROM),
            Category::Scalar => ImplicitAttribute::Firstprivate,
            _ if default.is_some() => ImplicitAttribute::Map(PRESENT),
            _ => ImplicitAttribute::Map(TOFROM),
        })
    }

    /// The nearest OpenACC clause outside the region that names `var`, and whether it names more than members.
    fn visible_clause(&self, var: VarId) -> Option<(ListKind, bool)> {
        let mut members_only = None;
        for clause in
            self.context.data.iter().rev().filter(|_| !self.is_openmp()).flat_map(|data| &data.clauses)
        {
            let Clause::List { kind, items, .. } = clause else { continue };
            for item in items.iter().filter(|item| item.var == var) {
                if members(item).is_empty() && item.steps.len() <= 1 {
                    return Some((*kind, true));
                }
                members_only = Some((*kind, false));
            }
        }
        let declared =
            self.program.vars.get(&var)?.declared.filter(|kind| !self.is_openmp() && *kind != ListKind::Link);
        declared.map(|kind| (kind, true)).or(members_only)
    }

    /// Implementations differ on whether a variable that is private wherever it is used gets an
    /// implicit attribute, so no `defaultmap` may make that matter.
    fn check_hidden(
        &self,
        directive: &Directive,
        body: &Block,
        used: &BTreeSet<VarId>,
        settled: &BTreeSet<VarId>,
    ) -> Result<(), Rule> {
        if !directive.clauses.iter().any(|clause| matches!(clause, Clause::Defaultmap(..))) {
            return Ok(());
        }
        let mut named: BTreeSet<VarId> = privatised(directive).collect();
        body.iter().for_each(|stmt| stmt.walk_parts(&mut |part| named.extend(part.var())));
        for var in named.iter().filter(|var| !used.contains(var) && !settled.contains(var)) {
            let variable = self.declaration(*var)?;
            let declared_inside = match variable.scope {
                Scope::Inner => !self.context.inner.contains(var),
                Scope::Counter => {
                    !self.is_fortran()
                        || (directive.leaves.len() == 1 && privatised(directive).any(|v| v == *var))
                }
                _ => false,
            };
            let behaviour = defaultmap(directive, category(self.program.dialect.language(), variable));
            let harmless = matches!(
                behaviour,
                Implicit::Default | Implicit::Firstprivate | Implicit::To | Implicit::Tofrom
            );
            Rule::UnlistedVariable.require(declared_inside || harmless)?;
        }
        Ok(())
    }

    /// A deferred region must not read a host loop's counter late, nor write its own back.
    fn check_counters(&self, directive: &Directive, body: &Block, deferred: bool) -> Result<(), Rule> {
        if !deferred {
            return Ok(());
        }
        let mut reads_counter = false;
        let mut note =
            |part: Part| reads_counter |= part.var().is_some_and(|var| self.context.counters.contains(&var));
        body.iter().for_each(|stmt| stmt.walk_parts(&mut note));
        let maps_scalars = defaultmap(directive, Category::Scalar) != Implicit::Default;
        let captured_at_once = self.is_openmp() && !maps_scalars;
        let writes_back =
            (directive.has(Leaf::Simd) || directive.has(Leaf::Loop)) && controlled(directive, body).is_ok();
        Rule::SharedCounter.require(
            (!reads_counter || captured_at_once) && !(self.is_fortran() && (writes_back || maps_scalars)),
        )
    }

    /// With a member in a data clause and not its record, the region may use listed members only.
    fn check_members(&self, directive: &Directive, body: &Block) -> Result<(), Rule> {
        let maps = |clause: &&Clause| matches!(clause, Clause::List { kind, .. } if action(*kind, &[]).is_some_and(|a| !a.pointer_only));
        let listed: Vec<(VarId, Vec<usize>)> = directive
            .clauses
            .iter()
            .filter(maps)
            .flat_map(Clause::items)
            .map(|item| (item.var, members(item)))
            .collect();
        let mut covered = true;
        for stmt in body.iter().filter(|_| listed.iter().any(|(_, members)| !members.is_empty())) {
            stmt.walk_parts(&mut |part| {
                let Part::Path(path) = part else { return };
                let mut own = listed.iter().filter(|(var, _)| *var == path.var).peekable();
                covered &= own.peek().is_none() || own.any(|(_, prefix)| members(path).starts_with(prefix));
            });
        }
        Rule::UnlistedMember.require(covered)
    }
}

fn members(path: &Path) -> Vec<usize> {
    path.steps
        .iter()
        .filter_map(|step| if let Step::Member(member) = step { Some(*member) } else { None })
        .collect()
}

fn defaultmap(directive: &Directive, class: Category) -> Implicit {
    let covers = |clause: &Clause| match clause {
        Clause::Defaultmap(behaviour, category) if category.is_none_or(|category| category == class) => {
            Some(*behaviour)
        }
        _ => None,
    };
    directive.clauses.iter().find_map(covers).unwrap_or(Implicit::Default)
}
