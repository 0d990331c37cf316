//! OpenMP constructs inside a target region.

use super::{
    Rule,
    core::{Op, Original, Private, PrivateRole, ShareLevel, SharedWork, Team, Workshare},
    privates::privatised,
    resolver::{Lowered, Resolver},
};
use crate::ir::{Block, Directive, Flag, Leaf, ListKind, Part, Scalar, Setting, StmtKind};

/// The threads that share the iterations of a `loop` construct.
#[derive(Clone, Copy, PartialEq, Eq)]
enum BindingSet {
    Teams,
    Parallel,
    Thread,
}

impl Resolver<'_> {
    pub(super) fn omp_construct(&mut self, directive: &Directive, body: &Block) -> Lowered<Vec<Op>> {
        // `teams` is lowered with its target, whose whole body it must be.
        Rule::Nesting.require(!directive.has(Leaf::Teams))?;
        let privates = self.privates(directive, body)?;
        self.omp_leaves(directive, &directive.leaves, privates, body)
    }

    /// Lowers `leaves`, which are those of `directive` after any `target`.
    pub(super) fn omp_leaves(
        &mut self,
        directive: &Directive,
        leaves: &[Leaf],
        privates: Vec<Private>,
        body: &Block,
    ) -> Lowered<Vec<Op>> {
        self.scoped(|resolver| {
            let mut ops = resolver.omp_settings(directive)?;
            let mut levels = Vec::new();
            let mut copies_in = 0;
            let mut barrier = false;
            for leaf in leaves {
                let binding = resolver.check_nesting(directive, *leaf)?;
                let mut add = |team| levels.push(ShareLevel { team, privates: Vec::new() });
                match leaf {
                    Leaf::Teams => {
                        let teams =
                            directive.setting(Setting::NumTeams).and_then(|teams| resolver.constant(teams));
                        add(Some(Team::League { alone: teams == Some(1) }));
                    }
                    Leaf::Parallel | Leaf::Simd => add(Some(Team::Threads)),
                    Leaf::Barrier => return Ok(vec![Op::Barrier]),
                    _ if leaves[0] == *leaf && binding != BindingSet::Thread => {
                        add(None);
                        barrier = binding == BindingSet::Parallel && !directive.has_flag(Flag::Nowait);
                    }
                    _ => {}
                }
                if *leaf == Leaf::Loop {
                    // Its iterations may run concurrently even within one thread.
                    levels.push(ShareLevel { team: Some(Team::Threads), privates: Vec::new() });
                } else if *leaf != Leaf::Simd {
                    copies_in = levels.len().saturating_sub(1);
                }
                resolver.device_mut()?.leaves.push(*leaf);
            }
            if directive.has_flag(Flag::OrderConcurrent) && directive.leaves.last() == Some(&Leaf::For) {
                levels.push(ShareLevel { team: Some(Team::Threads), privates: Vec::new() });
            }
            resolver.device_mut()?.privatised.extend(privatised(directive));

            ops.push(match leaves[leaves.len() - 1] {
                Leaf::Critical => Op::Critical(resolver.block(body)?),
                Leaf::Teams | Leaf::Parallel => {
                    resolver.device_mut()?.private_counters = None;
                    let team = levels[0].team.ok_or(Rule::Nesting)?;
                    Op::Fork { team, privates, body: resolver.block(body)? }
                }
                _ => {
                    place_privates(leaves, privates, copies_in, &mut levels)?;
                    Op::Share(Workshare {
                        levels,
                        work: resolver.omp_work(directive, leaves, body)?,
                        barrier,
                    })
                }
            });
            Ok(ops)
        })
    }

    fn omp_settings(&mut self, directive: &Directive) -> Result<Vec<Op>, Rule> {
        let mut ops = Vec::new();
        if !directive.has(Leaf::Target) {
            // Implementations evaluate a separate `teams` construct's sizes on the host.
            let sizes = [Setting::NumTeams, Setting::ThreadLimit].map(|setting| directive.setting(setting));
            Rule::ClauseItem
                .require(sizes.iter().flatten().all(|size| self.constant(size).is_some_and(|n| n > 0)))?;
            if let Some(condition) = directive.setting(Setting::If) {
                ops.push(Op::AtLeast(self.typed(condition, Scalar::Logical)?, 0));
            }
            self.limit_threads(directive)?;
        }
        if let Some(threads) = directive.setting(Setting::NumThreads) {
            let within = |limit| self.constant(threads).is_some_and(|threads| threads <= limit);
            Rule::ClauseConflict.require(self.device()?.thread_limit.is_none_or(within))?;
            Rule::ClauseConflict
                .require(!privatised(directive).any(|var| Part::Expr(threads).mentions(var)))?;
            ops.push(Op::AtLeast(self.typed(threads, Scalar::I32)?, 1));
        }
        Ok(ops)
    }

    /// Records a `thread_limit`; one that is not constant leaves room for no `num_threads`.
    pub(super) fn limit_threads(&mut self, directive: &Directive) -> Result<(), Rule> {
        let Some(limit) = directive.setting(Setting::ThreadLimit) else { return Ok(()) };
        let limit = self.constant(limit).unwrap_or(0);
        Rule::ClauseConflict.require(self.device_mut()?.thread_limit.replace(limit).is_none())
    }

    /// Checks that `leaf` may appear here, and says which threads it concerns.
    fn check_nesting(&self, directive: &Directive, leaf: Leaf) -> Result<BindingSet, Rule> {
        let device = self.device()?;
        let closest = device.leaves.last().copied();
        let lexical = device.leaves.len() > device.callers_leaves;
        let binding = match leaf {
            Leaf::Distribute => BindingSet::Teams,
            Leaf::For | Leaf::Single | Leaf::Sections | Leaf::Barrier => BindingSet::Parallel,
            Leaf::Loop if directive.has_flag(Flag::BindTeams) => BindingSet::Teams,
            Leaf::Loop if directive.has_flag(Flag::BindParallel) => BindingSet::Parallel,
            Leaf::Loop if !directive.has_flag(Flag::BindThread) => {
                Rule::Nesting.require(lexical || !self.in_device_routine())?;
                match closest {
                    Some(Leaf::Teams) => BindingSet::Teams,
                    Some(Leaf::Parallel) => BindingSet::Parallel,
                    _ => BindingSet::Thread,
                }
            }
            _ => BindingSet::Thread,
        };
        let combined = directive.leaves[0] != leaf;
        let allowed = match (leaf, binding) {
            (Leaf::Teams, _) => closest.is_none(),
            (_, BindingSet::Teams) => closest == Some(Leaf::Teams),
            (_, BindingSet::Parallel) => {
                closest == Some(Leaf::Parallel) && (!device.unordered || leaf == Leaf::Loop)
            }
            (Leaf::Parallel, _) => {
                !device.leaves.contains(&Leaf::Simd) && !device.leaves.contains(&Leaf::Critical)
            }
            (Leaf::Simd, _) => closest != Some(Leaf::Teams),
            (Leaf::Loop, _) => closest != Some(Leaf::Teams) && !combined,
            (Leaf::Critical, _) => {
                let barred = |leaf: &Leaf| matches!(leaf, Leaf::Simd | Leaf::Critical);
                device.leaves.contains(&Leaf::Parallel)
                    && !device.unordered
                    && !device.leaves.iter().any(barred)
            }
            _ => false,
        };
        Rule::Nesting.require(allowed).map(|()| binding)
    }

    fn omp_work(&mut self, directive: &Directive, leaves: &[Leaf], body: &Block) -> Lowered<SharedWork> {
        let innermost = leaves[leaves.len() - 1];
        if innermost == Leaf::Single {
            return Ok(SharedWork::Tasks(vec![self.block(body)?]));
        }
        if innermost == Leaf::Sections {
            Rule::Nesting.require(!body.is_empty())?;
            let sections = body.iter().map(|stmt| match &stmt.kind {
                StmtKind::Construct { directive, body }
                    if *directive == Directive::new([Leaf::Section], []) =>
                {
                    self.block(body)
                }
                _ => Err(Rule::Nesting.into()),
            });
            return Ok(SharedWork::Tasks(sections.collect::<Lowered<_>>()?));
        }
        let forks = leaves.iter().any(|leaf| matches!(leaf, Leaf::Teams | Leaf::Parallel));
        if forks {
            self.device_mut()?.private_counters = None;
        }
        self.nest(directive, body, |resolver| {
            let unordered = innermost == Leaf::Loop || directive.has_flag(Flag::OrderConcurrent);
            let lanes = resolver.is_fortran() && (unordered || innermost == Leaf::Simd);
            let device = resolver.device_mut()?;
            device.unordered |= unordered;
            if lanes {
                device.private_counters =
                    Some(directive.items(ListKind::Private).map(|item| item.var).collect());
            }
            Ok(())
        })
    }
}

/// Gives each copy to the level that owns it. Copies that outer leaves would make on the way are
/// left out, since only the innermost is ever used.
fn place_privates(
    leaves: &[Leaf],
    privates: Vec<Private>,
    copies_in: usize,
    levels: &mut [ShareLevel],
) -> Result<(), Rule> {
    let innermost = levels.len().checked_sub(1).ok_or(Rule::Nesting)?;
    let joins = levels[0].team.is_none();
    for mut private in privates {
        private.original = match private.role {
            PrivateRole::Copy { first: false, last: false } => Original::Any,
            // `distribute` combines nothing, so each team's result must stay its own.
            PrivateRole::Reduction { .. } if leaves[0] == Leaf::Distribute => Original::MembersOwn,
            _ if joins => Original::Shared,
            _ => Original::Any,
        };
        // Each lane's copy of a lastprivate variable starts undefined.
        Rule::ClauseConflict.require(
            private.role != PrivateRole::Copy { first: true, last: true } || copies_in == innermost,
        )?;
        levels[if private.is_first_only() { copies_in } else { innermost }].privates.push(private);
    }
    Ok(())
}
