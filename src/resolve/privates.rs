//! Data-sharing clauses: private copies and reductions.

use std::collections::BTreeSet;

use super::{
    Rule,
    core::{Original, Private, PrivateRole},
    exposed,
    resolver::Resolver,
};
use crate::ir::{
    Block, Clause, Combiner, Directive, Flag, Indirection, Leaf, ListKind, Path, Scalar, Scope, Step,
    StmtKind, Trait, Type, VarId,
};

/// Whether `block` has a `simd` or `loop` construct with no separate `parallel` around it. OpenMP 5.2 makes its Fortran
/// counter private in the enclosing construct, but older versions may leave it shared there.
fn writes_counter_back(block: &Block) -> bool {
    block.iter().any(|stmt| match stmt.directive() {
        Some(directive) if directive.has(Leaf::Simd) || directive.has(Leaf::Loop) => true,
        Some(directive) if directive.has(Leaf::Parallel) => false,
        _ => stmt.blocks().any(writes_counter_back),
    })
}

/// The variables that a directive gives private copies.
pub(super) fn privatised(directive: &Directive) -> impl Iterator<Item = VarId> {
    let privatises = |clause: &&Clause| match clause {
        Clause::List { kind, .. } => {
            matches!(kind, ListKind::Private | ListKind::Firstprivate | ListKind::Lastprivate)
        }
        _ => true,
    };
    directive.clauses.iter().filter(privatises).flat_map(Clause::items).map(|item| item.var)
}

impl Private {
    /// Whether it is `firstprivate` and nothing else.
    pub(super) fn is_first_only(&self) -> bool {
        self.role == PrivateRole::Copy { first: true, last: false }
    }

    /// Whether its value reaches the original.
    pub(crate) fn writes_back(&self) -> bool {
        !matches!(self.role, PrivateRole::Copy { last: false, .. })
    }
}

impl Resolver<'_> {
    /// The private copies that a directive's clauses ask for.
    pub(super) fn privates(&mut self, directive: &Directive, body: &Block) -> Result<Vec<Private>, Rule> {
        let mut privates: Vec<Private> = Vec::new();
        let mut named = BTreeSet::new();
        for clause in &directive.clauses {
            for item in clause.items() {
                let role = match clause {
                    Clause::List { kind: ListKind::Private, .. } => {
                        PrivateRole::Copy { first: false, last: false }
                    }
                    Clause::List { kind: ListKind::Firstprivate, .. } => {
                        PrivateRole::Copy { first: true, last: false }
                    }
                    Clause::List { kind: ListKind::Lastprivate, .. } => {
                        PrivateRole::Copy { first: false, last: true }
                    }
                    Clause::List { kind: ListKind::Shared, .. } => {
                        self.variable(item.var)?;
                        Rule::ClauseItem.require(item.steps.is_empty())?;
                        Rule::ClauseConflict.require(named.insert(item.var))?;
                        continue;
                    }
                    Clause::List { kind: ListKind::Nontemporal, .. } => {
                        let repeats =
                            directive.items(ListKind::Nontemporal).filter(|other| *other == item).count();
                        let plain = self.variable(item.var)?.scope != Scope::Counter && item.steps.is_empty();
                        Rule::ClauseItem.require(plain && repeats == 1)?;
                        continue;
                    }
                    Clause::List { .. } => continue,
                    Clause::Linear(step, _) => {
                        let ty = self.variable(item.var)?.ty.scalar().filter(|ty| ty.is_integer());
                        PrivateRole::Linear(ty.ok_or(Rule::ClauseItem)?, *step)
                    }
                    Clause::Reduction { combiner, declared, .. } => {
                        self.reduction(item, *combiner, *declared)?
                    }
                    _ => continue,
                };
                // A counter may be private in the team that a worksharing construct joins.
                let joins = matches!(
                    directive.leaves[0],
                    Leaf::Distribute | Leaf::For | Leaf::Single | Leaf::Sections
                );
                let copies_counter = role == (PrivateRole::Copy { first: true, last: false })
                    && self.declaration(item.var)?.scope == Scope::Counter;
                Rule::Original.require(!(joins && copies_counter))?;
                if named.insert(item.var) {
                    privates.extend(
                        self.private(item, role, body)?.map(|copy| Private { is_listed: true, ..copy }),
                    );
                    continue;
                }
                // Only firstprivate and lastprivate go together, and not on `distribute`.
                let earlier = privates.iter_mut().find(|private| private.place.var == item.var);
                match (earlier.map(|private| &mut private.role), role) {
                    (Some(earlier @ PrivateRole::Copy { .. }), PrivateRole::Copy { first, last })
                        if first != last
                            && *earlier == (PrivateRole::Copy { first: last, last: first })
                            && !directive.has(Leaf::Distribute) =>
                    {
                        self.check_writable(item.var)?;
                        *earlier = PrivateRole::Copy { first: true, last: true };
                    }
                    _ => return Err(Rule::ClauseConflict),
                }
            }
        }
        if self.is_openmp() && directive.has_flag(Flag::DefaultNone) {
            let mut outside = exposed(self.program, directive, body).into_iter();
            Rule::UnlistedVariable.require(outside.all(|var| named.contains(&var)))?;
            Rule::SharedCounter.require(!(self.is_fortran() && writes_counter_back(body)))?;
        }
        if directive.has_flag(Flag::DefaultFirstprivate) {
            for var in exposed(self.program, directive, body).difference(&named) {
                let scope = self.declaration(*var)?.scope;
                // C wants a global listed, and a copy of an absent dummy is not defined.
                let is_plain = !scope.is_optional();
                Rule::UnlistedVariable.require(is_plain && (self.is_fortran() || scope != Scope::Global))?;
                let copy =
                    self.private(&(*var).into(), PrivateRole::Copy { first: true, last: false }, body)?;
                privates.extend(copy.map(|copy| Private { is_listed: true, ..copy }));
            }
            Rule::SharedCounter.require(!(self.is_fortran() && writes_counter_back(body)))?;
        }
        Ok(privates)
    }

    /// One private copy; a counter needs none, since each iteration has its own register.
    pub(super) fn private(
        &mut self,
        item: &Path,
        role: PrivateRole,
        body: &Block,
    ) -> Result<Option<Private>, Rule> {
        let variable = self.declaration(item.var)?;
        let reduces = matches!(role, PrivateRole::Reduction { .. });
        Rule::ClauseItem.require(reduces || item.steps.is_empty())?;
        if variable.scope == Scope::Counter {
            let enclosing = self.context.counters.contains(&item.var);
            let mut inside = false;
            for stmt in body {
                stmt.walk(&mut |stmt| {
                    inside |= matches!(&stmt.kind, StmtKind::Loop(inner) if inner.counter == item.var)
                });
            }
            let allowed = match role {
                PrivateRole::Copy { first: true, last: false } => enclosing,
                PrivateRole::Copy { first: false, last: false } => self.is_fortran() && inside,
                _ => false,
            };
            return Rule::ClauseItem.require(allowed).map(|()| None);
        }
        self.variable(item.var)?;
        if role != (PrivateRole::Copy { first: true, last: false }) {
            self.check_writable(item.var)?;
        }
        Rule::ClauseItem.require(variable.declared.is_none() && variable.scope != Scope::Common)?;
        let holds = |kind| self.program.contains_type(&variable.ty, &|ty| ty.indirection() == Some(kind));
        if holds(Indirection::Allocatable) || holds(Indirection::Pointer) {
            // The last value is assigned, which allocates a record's members anew; mapped ones may not be.
            let has_members = self.program.holds_reference(variable.ty.base());
            let is_assignable = !holds(Indirection::Pointer) && !has_members;
            Rule::ClauseItem
                .require(!matches!(role, PrivateRole::Copy { last: true, .. }) || is_assignable)?;
            if self.is_fortran() {
                self.traits.insert(Trait::PrivateDescriptor);
            }
        }
        let is_reference = variable.ty.indirection().is_some();
        let (place, element) = if reduces {
            let (place, element, _) = self.data(item)?;
            (place, element)
        } else {
            (item.var.into(), if is_reference { &variable.ty } else { variable.ty.element() })
        };
        Ok(Some(Private {
            place,
            layout: self.layout(element)?,
            is_reference,
            role,
            original: Original::Any,
            is_listed: false,
        }))
    }

    fn reduction(&mut self, item: &Path, combiner: Combiner, declared: bool) -> Result<PrivateRole, Rule> {
        let variable = self.variable(item.var)?;
        let (element, _) = self.program.data_of(item).ok_or(Rule::Malformed)?;
        let sectioned = matches!(item.steps.as_slice(), [Step::Select(_)]);
        Rule::ClauseItem.require(item.steps.is_empty() || sectioned)?;
        // OpenACC does not say what a private allocatable is; Fortran pointers add nothing.
        let reference_ok = match variable.ty.indirection() {
            None => true,
            Some(Indirection::Allocatable) => self.is_openmp(),
            Some(Indirection::Pointer) => !self.is_fortran() && sectioned,
        };
        Rule::ClauseItem.require(reference_ok && !variable.scope.is_optional())?;
        let ty = match element {
            Type::Scalar(ty) => *ty,
            Type::Record(id) if declared => {
                let fields = &self.program.records[id].fields;
                Rule::ClauseItem.require(fields.iter().all(|field| field.ty == fields[0].ty))?;
                fields[0].ty.scalar().ok_or(Rule::ClauseItem)?
            }
            _ => return Err(Rule::ClauseItem),
        };
        Rule::ClauseItem.require(self.is_fortran() || !matches!(combiner, Combiner::Eqv | Combiner::Neqv))?;
        // OpenACC lists the C types that reduce, and _Float16 is not among them.
        Rule::ClauseItem.require(self.is_openmp() || ty != Scalar::F16)?;
        Ok(PrivateRole::Reduction { combination: self.combination(combiner, ty)?, late: false })
    }
}
