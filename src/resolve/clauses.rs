//! Which leaves combine, and which clauses each directive takes.

use std::collections::BTreeSet;

use super::{Rule, resolver::Resolver};
use crate::ir::{
    Block, Category, Clause, CompatibleHints, Directive, Flag, Leaf, Level, ListKind, Modifier, Setting,
};

impl Resolver<'_> {
    /// The checks that a directive can pass or fail on its own.
    pub(super) fn check_directive(&self, directive: &Directive, body: &Block) -> Result<(), Rule> {
        let leaves = &directive.leaves;
        Rule::Dialect.require(leaves.iter().all(|leaf| leaf.is_openacc() != self.is_openmp()))?;
        Rule::Nesting.require(combine(leaves))?;
        Rule::Malformed.require(body.is_empty() || !leaves[0].stands_alone())?;
        let mut unique = BTreeSet::new();
        for clause in &directive.clauses {
            Rule::ClausePlacement.require(leaves.iter().any(|leaf| takes(*leaf, clause)))?;
            Rule::ClauseConflict.require(exclusive_group(clause).is_none_or(|group| unique.insert(group)))?;
            self.check_clause(directive, clause)?;
            self.check_resident_allocatables(clause)?;
        }
        let mut hints = CompatibleHints::default();
        let conflicts = |clause: &Clause| matches!(clause, Clause::Hint(hint) if !hints.admit(hint));
        Rule::ClauseConflict.require(!directive.clauses.iter().any(conflicts))?;
        let everything = directive.clauses.iter().any(|clause| matches!(clause, Clause::Defaultmap(_, None)));
        let defaultmaps = directive.clauses.iter().filter(|clause| matches!(clause, Clause::Defaultmap(..)));
        Rule::ClauseConflict.require(!everything || defaultmaps.count() == 1)?;
        Rule::ClausePlacement.require(is_complete(directive))?;
        Rule::ClausePlacement.require(!directive.as_routine || has_routine(directive))
    }

    fn check_resident_allocatables(&self, clause: &Clause) -> Result<(), Rule> {
        use ListKind::{MapAlloc, MapFrom, MapTo, MapTofrom};
        let Clause::List { kind: MapAlloc | MapFrom | MapTo | MapTofrom, modifiers, items } = clause else {
            return Ok(());
        };
        Rule::Allocation.require(
            modifiers.contains(&Modifier::Always)
                || !items.iter().any(|item| self.program.is_resident_allocatable(item.var)),
        )
    }

    fn check_clause(&self, directive: &Directive, clause: &Clause) -> Result<(), Rule> {
        let holds = match clause {
            Clause::List { kind, modifiers, items } => {
                let distinct = modifiers.iter().collect::<BTreeSet<_>>().len() == modifiers.len();
                // `enter data` has no `readonly`, and `exit data` no `zero`.
                let misplaced = (directive.has(Leaf::AccEnterData)
                    && modifiers.contains(&Modifier::Readonly))
                    || (directive.has(Leaf::AccExitData) && modifiers.contains(&Modifier::Zero));
                !items.is_empty()
                    && distinct
                    && !misplaced
                    && modifiers.iter().all(|modifier| modifies(*modifier, *kind))
            }
            Clause::Reduction { items, .. } => !items.is_empty(),
            // Beside `distribute` only counters may be linear.
            Clause::Linear(step, items) => {
                !items.is_empty()
                    && (1..100).contains(step)
                    && !directive.has(Leaf::Distribute)
                    && directive.loop_depth() == 1
            }
            // After `parallel`, it would belong to a construct that ends with a barrier anyway.
            Clause::Flag(Flag::Nowait) => directive.has(Leaf::Target) || !directive.has(Leaf::Parallel),
            // Versions differ on `ordered` beside `simd` and `collapse`, and `distribute` takes none.
            Clause::Flag(Flag::Ordered) => {
                directive.leaves.last() == Some(&Leaf::For)
                    && !directive.has(Leaf::Distribute)
                    && !directive
                        .clauses
                        .iter()
                        .any(|other| matches!(other, Clause::Collapse(_) | Clause::Linear(..)))
            }
            // It would not apply to `target`, as a `firstprivate` clause there does. Whether it applies to an array of
            // which a part is reduced is not said.
            Clause::Flag(Flag::DefaultFirstprivate) => {
                let reductions =
                    directive.clauses.iter().filter(|own| matches!(own, Clause::Reduction { .. }));
                !directive.has(Leaf::Target)
                    && reductions.flat_map(Clause::items).all(|item| item.steps.is_empty())
            }
            Clause::Collapse(depth) => *depth > 0,
            Clause::Tile(sizes) => {
                !sizes.is_empty() && !sizes.contains(&Some(0)) && !directive.has_level(Level::Seq)
            }
            Clause::Level(level, size) => size.is_none_or(|size| size > 0 && *level != Level::Seq),
            Clause::Defaultmap(_, category) => self.is_fortran() || *category != Some(Category::Allocatable),
            Clause::DeviceType(_) if directive.as_routine => *clause == Clause::default_device_type(),
            // No machine need have two types of GPU, and a region may be compiled for one only.
            Clause::DeviceType(_) => {
                clause.vendor().is_some_and(|own| self.program.named_vendors().all(|other| other == own))
            }
            // The shape of the nest is checked with its loops.
            Clause::Hint(hint) => hint.fits(directive, true),
            _ => true,
        };
        Rule::ClauseItem.require(holds)
    }
}

/// Whether the leaves make a directive that exists.
pub(crate) fn combine(leaves: &[Leaf]) -> bool {
    use Leaf::*;
    let follows = |pair: &[Leaf]| {
        matches!(
            pair,
            [Target, Teams | Parallel | Simd]
                | [Teams, Distribute | Loop]
                | [Distribute, Parallel | Simd]
                | [Parallel, For | Loop | Sections]
                | [For, Simd]
                | [AccParallel | AccKernels | AccSerial, AccLoop]
        )
    };
    let parallel_loop_only = leaves.contains(&Distribute) && leaves.contains(&Parallel);
    !matches!(leaves, [] | [Atomic] | [Target, .., Sections])
        && leaves.windows(2).all(follows)
        && (!parallel_loop_only || leaves.contains(&For))
}

/// Whether one leaf takes the clause.
pub(crate) fn takes(leaf: Leaf, clause: &Clause) -> bool {
    use Leaf::*;
    let compute = matches!(leaf, AccParallel | AccKernels | AccSerial);
    let device_data = matches!(leaf, Target | TargetData | TargetEnterData | TargetExitData | TargetUpdate);
    let queued = compute || matches!(leaf, AccData | AccEnterData | AccExitData | AccUpdate | AccWait);
    let control = matches!(leaf, AccInit | AccSet | AccShutdown);
    match clause {
        Clause::List { kind, .. } => takes_list(leaf, *kind),
        Clause::Reduction { declared, .. } => {
            matches!(leaf, Teams | Parallel | For | Simd | Loop | Sections)
                || (!declared && matches!(leaf, AccParallel | AccSerial | AccLoop))
        }
        Clause::Linear(..) => matches!(leaf, For | Simd),
        Clause::Flag(flag) => match flag {
            Flag::Nowait => (device_data && leaf != TargetData) || matches!(leaf, For | Single | Sections),
            Flag::BindTeams | Flag::BindParallel | Flag::BindThread => leaf == Loop,
            Flag::OrderConcurrent => matches!(leaf, For | Simd | Loop),
            Flag::Ordered => leaf == For,
            Flag::DefaultFirstprivate => matches!(leaf, Teams | Parallel),
            Flag::DefaultShared => matches!(leaf, Teams | Parallel | Task),
            Flag::DefaultNone => compute || matches!(leaf, Teams | Parallel | AccData),
            Flag::DefaultPresent => compute || leaf == AccData,
            Flag::Auto | Flag::Independent => leaf == AccLoop,
            Flag::Finalize => leaf == AccExitData,
            Flag::IfPresent => matches!(leaf, AccUpdate | AccHostData),
            Flag::CurrentDevice => device_data || control,
        },
        Clause::Setting(setting, _) => match setting {
            Setting::NumTeams => leaf == Teams,
            Setting::NumThreads => leaf == Parallel,
            Setting::ThreadLimit => matches!(leaf, Teams | Target),
            Setting::NumGangs | Setting::NumWorkers | Setting::VectorLength => {
                matches!(leaf, AccParallel | AccKernels)
            }
            Setting::If => device_data || queued || control || matches!(leaf, Parallel | AccHostData),
            Setting::DefaultAsync => leaf == AccSet,
        },
        Clause::Level(..) | Clause::Tile(_) => leaf == AccLoop,
        Clause::Collapse(_) => leaf.takes_loop(),
        Clause::Async(_) | Clause::Wait(_) => queued,
        Clause::Defaultmap(..) => leaf == Target,
        Clause::DeviceType(_) => control,
        Clause::Hint(hint) => hint.on.contains(&leaf),
    }
}

fn takes_list(leaf: Leaf, kind: ListKind) -> bool {
    use {Leaf::*, ListKind::*};
    let region = matches!(leaf, AccParallel | AccKernels | AccSerial | AccData);
    let copies_in = matches!(
        leaf,
        Target | Teams | Distribute | Parallel | For | Single | Sections | AccParallel | AccSerial
    );
    match kind {
        Private => copies_in || matches!(leaf, Simd | Loop | AccLoop),
        Firstprivate => copies_in,
        Lastprivate => matches!(leaf, Distribute | For | Simd | Sections),
        Shared => matches!(leaf, Teams | Parallel | Task),
        Nontemporal => leaf == Simd,
        MapTofrom => matches!(leaf, Target | TargetData),
        MapTo | MapAlloc => matches!(leaf, Target | TargetData | TargetEnterData),
        MapFrom => matches!(leaf, Target | TargetData | TargetExitData),
        MapRelease | MapDelete => leaf == TargetExitData,
        UpdateDevice | UpdateHost => matches!(leaf, TargetUpdate | AccUpdate),
        UseDevicePtr | UseDeviceAddr => leaf == TargetData,
        IsDevicePtr | HasDeviceAddr => leaf == Target,
        DependIn | DependOut | DependInout => {
            matches!(leaf, Target | TargetEnterData | TargetExitData | TargetUpdate | Task | Taskwait)
        }
        Copy | Present | NoCreate | Deviceptr => region,
        Copyin | Create | Attach => region || leaf == AccEnterData,
        Copyout => region || leaf == AccExitData,
        Delete | Detach => leaf == AccExitData,
        UseDevice => leaf == AccHostData,
        Cache => leaf == AccCache,
        Enter | Link | DeviceResident => false,
    }
}

fn modifies(modifier: Modifier, kind: ListKind) -> bool {
    use ListKind::*;
    let motion = matches!(kind, UpdateDevice | UpdateHost);
    match modifier {
        Modifier::Always | Modifier::Close => kind.is_map(),
        Modifier::Present | Modifier::Mapper => kind.is_map() || motion,
        Modifier::Zero => matches!(kind, Create | Copyout),
        Modifier::Readonly => matches!(kind, Copyin | Cache),
    }
}

/// Clauses of which a directive may have only one.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum ExclusiveGroup {
    Bind,
    Default,
    Order,
    Independence,
    Flag(Flag),
    Setting(Setting),
    Level(Level),
    Depth,
    Async,
    Wait,
    Defaultmap(Option<Category>),
    DeviceType,
}

fn exclusive_group(clause: &Clause) -> Option<ExclusiveGroup> {
    Some(match clause {
        Clause::List { .. } | Clause::Reduction { .. } | Clause::Linear(..) | Clause::Hint(_) => return None,
        Clause::Flag(Flag::BindTeams | Flag::BindParallel | Flag::BindThread) => ExclusiveGroup::Bind,
        Clause::Flag(
            Flag::DefaultShared | Flag::DefaultNone | Flag::DefaultFirstprivate | Flag::DefaultPresent,
        ) => ExclusiveGroup::Default,
        Clause::Flag(Flag::OrderConcurrent | Flag::Ordered) => ExclusiveGroup::Order,
        Clause::Flag(Flag::Auto | Flag::Independent) | Clause::Level(Level::Seq, _) => {
            ExclusiveGroup::Independence
        }
        Clause::Flag(flag) => ExclusiveGroup::Flag(*flag),
        Clause::Setting(setting, _) => ExclusiveGroup::Setting(*setting),
        Clause::Level(level, _) => ExclusiveGroup::Level(*level),
        Clause::Collapse(_) | Clause::Tile(_) => ExclusiveGroup::Depth,
        Clause::Async(_) => ExclusiveGroup::Async,
        Clause::Wait(_) => ExclusiveGroup::Wait,
        Clause::Defaultmap(_, category) => ExclusiveGroup::Defaultmap(*category),
        Clause::DeviceType(_) => ExclusiveGroup::DeviceType,
    })
}

/// Whether the directive has the clauses that it cannot do without.
fn is_complete(directive: &Directive) -> bool {
    use Leaf::*;
    let depends = ListKind::is_depend;
    let lists = |wanted: &dyn Fn(ListKind) -> bool| {
        directive.clauses.iter().any(|clause| matches!(clause, Clause::List { kind, .. } if wanted(*kind)))
    };
    match directive.leaves[0] {
        TargetData | TargetEnterData | TargetExitData | TargetUpdate | AccEnterData | AccExitData
        | AccUpdate | AccHostData | AccCache => lists(&|kind| !depends(kind)),
        AccData => {
            lists(&|_| true)
                || directive.has_flag(Flag::DefaultNone)
                || directive.has_flag(Flag::DefaultPresent)
        }
        AccSet => directive.clauses.iter().any(|clause| !matches!(clause, Clause::Setting(Setting::If, _))),
        _ => true,
    }
}

/// Whether OpenACC's routines do all that the directive says: one, or for `set` one for each setting.
fn has_routine(directive: &Directive) -> bool {
    let items = directive.clauses.iter().map(|clause| clause.items().len()).sum::<usize>();
    let leaf = directive.leaves[0];
    let expressible = directive.clauses.iter().all(|clause| match clause {
        Clause::List { modifiers, .. } => modifiers.is_empty(),
        Clause::Wait(queues) => leaf == Leaf::AccWait && queues.len() <= 1,
        Clause::Async(queue) => queue.is_some(),
        Clause::Flag(Flag::CurrentDevice) | Clause::DeviceType(_) => leaf == Leaf::AccSet,
        Clause::Flag(flag) => *flag == Flag::Finalize,
        Clause::Setting(..) => leaf.controls_device(),
        _ => false,
    });
    expressible
        && match leaf {
            Leaf::AccEnterData | Leaf::AccExitData | Leaf::AccUpdate => items == 1,
            _ => leaf == Leaf::AccWait || leaf.controls_device(),
        }
}
