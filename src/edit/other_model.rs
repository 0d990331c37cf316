//! Moves a program between OpenMP and OpenACC.

use super::{query, repair, walk};
use crate::ir::{
    Block, Clause, Dialect, Directive, Flag, Leaf, Level, ListKind, Model, Modifier, Program, StmtKind,
};

/// Stand-alone and data directives that do the same in both models.
const TWIN_LEAVES: [(Leaf, Leaf); 5] = [
    (Leaf::TargetData, Leaf::AccData),
    (Leaf::TargetEnterData, Leaf::AccEnterData),
    (Leaf::TargetExitData, Leaf::AccExitData),
    (Leaf::TargetUpdate, Leaf::AccUpdate),
    (Leaf::Taskwait, Leaf::AccWait),
];

/// The nearest clause in the other model. Of two pairs, the first counts.
const TWIN_LISTS: [(ListKind, ListKind); 12] = {
    use ListKind::*;
    [
        (MapTo, Copyin),
        (MapFrom, Copyout),
        (MapTofrom, Copy),
        (MapAlloc, Create),
        (MapAlloc, Present),
        (MapAlloc, NoCreate),
        (MapRelease, Delete),
        (MapDelete, Delete),
        (UseDeviceAddr, UseDevice),
        (UseDevicePtr, UseDevice),
        (IsDevicePtr, Deviceptr),
        (HasDeviceAddr, Deviceptr),
    ]
};

/// The nearest program in the other model: what has no counterpart there is dropped. It need not mean
/// the same, and the oracle has yet to see it.
pub(crate) fn in_other_model(original: &Program) -> Program {
    let mut program = original.clone();
    let model = if original.dialect.model() == Model::OpenMp { Model::OpenAcc } else { Model::OpenMp };
    (program.dialect, program.version) = (Dialect::new(model, original.dialect.language()), model.latest());
    program.reset_forms(|_, _| true);
    program.records.values_mut().for_each(|record| record.mapper = None);
    let lasting = if model == Model::OpenMp { ListKind::Enter } else { ListKind::Copyin };
    for kind in program.vars.values_mut().filter_map(|var| var.declared.as_mut()) {
        *kind = if *kind == ListKind::Link { ListKind::Link } else { lasting };
    }
    for procedure in program.procedures.values_mut() {
        procedure.device = procedure.device.map(|_| Level::Seq);
        let around =
            if procedure.device.is_some() { EnclosingConstruct::Region } else { EnclosingConstruct::Host };
        move_block(&mut procedure.body, model, around);
    }
    move_block(&mut program.body, model, EnclosingConstruct::Host);
    walk::each_stmt(&mut program, |stmt| {
        if let StmtKind::Atomic { hints, .. } = &mut stmt.kind {
            hints.clear();
        }
    });
    repair::repair(&mut program, original);
    program
}

/// What encloses a statement, once that has been moved.
#[derive(Clone, Copy, PartialEq, Eq)]
enum EnclosingConstruct {
    Host,
    Region,
    SharedLoop,
}

fn move_block(block: &mut Block, model: Model, around: EnclosingConstruct) {
    for stmt in block {
        let mut inside = around;
        if let StmtKind::Construct { directive, body } = &mut stmt.kind {
            let leaves = match model {
                Model::OpenAcc => openacc_leaves(directive, body, around),
                Model::OpenMp => openmp_leaves(directive, around),
            };
            let clauses = directive.clauses.drain(..).map(|clause| twin(clause, model));
            *directive = Directive::new(leaves, Vec::from_iter(clauses.flatten()));
            repair::refit(directive);
            inside = match (directive.takes_loop(), directive.offloads()) {
                (true, _) => EnclosingConstruct::SharedLoop,
                (false, true) => EnclosingConstruct::Region,
                (false, false) => around,
            };
        }
        stmt.blocks_mut().for_each(|inner| move_block(inner, model, inside));
    }
}

fn openacc_leaves(directive: &Directive, body: &Block, around: EnclosingConstruct) -> Vec<Leaf> {
    if directive.items(ListKind::UseDeviceAddr).chain(directive.items(ListKind::UseDevicePtr)).count() > 0 {
        return vec![Leaf::AccHostData];
    }
    let has_loop = query::nested(body).iter().any(|stmt| stmt.directive().is_some_and(Directive::takes_loop));
    let region = if has_loop || directive.takes_loop() { Leaf::AccParallel } else { Leaf::AccSerial };
    // OpenACC computes nothing on the host, so the host's own constructs become regions.
    let offloads =
        directive.offloads() || (around == EnclosingConstruct::Host && directive.computes_on_host(body));
    let twins = TWIN_LEAVES.into_iter().filter(|(own, _)| directive.has(*own)).map(|(_, twin)| twin);
    let computing = [(offloads, region), (directive.takes_loop(), Leaf::AccLoop)];
    twins.chain(computing.into_iter().filter_map(|(is_had, leaf)| is_had.then_some(leaf))).collect()
}

fn openmp_leaves(directive: &Directive, around: EnclosingConstruct) -> Vec<Leaf> {
    use Leaf::{Distribute, For, Parallel, Simd, Target, TargetData, Teams};
    let shares_a_loop = directive.takes_loop() && !directive.has_level(Level::Seq);
    match (directive.offloads(), shares_a_loop) {
        (true, true) => vec![Target, Teams, Distribute, Parallel, For],
        (true, false) => vec![Target],
        (false, true) if around == EnclosingConstruct::SharedLoop => vec![Simd],
        (false, true) => vec![Parallel, For],
        _ if directive.has(Leaf::AccHostData) => vec![TargetData],
        _ => TWIN_LEAVES.into_iter().filter(|(_, own)| directive.has(*own)).map(|(twin, _)| twin).collect(),
    }
}

/// A clause as `model` would have it. One that it does not have stays, for `refit` to drop.
fn twin(clause: Clause, model: Model) -> Option<Clause> {
    Some(match clause {
        Clause::List { kind, items, .. } => {
            let mut pairs = TWIN_LISTS.into_iter().map(|(openmp, openacc)| match model {
                Model::OpenMp => (openacc, openmp),
                Model::OpenAcc => (openmp, openacc),
            });
            let modifiers = Vec::from_iter((kind == ListKind::Present).then_some(Modifier::Present));
            let kind = pairs.find(|(own, _)| *own == kind).map_or(kind, |(_, twin)| twin);
            Clause::List { kind, modifiers, items }
        }
        Clause::Reduction { combiner, items, .. } => Clause::Reduction { combiner, declared: false, items },
        Clause::Flag(Flag::Nowait) => Clause::Async(None),
        Clause::Async(_) => Clause::Flag(Flag::Nowait),
        Clause::Tile(sizes) => Clause::Collapse(u8::try_from(sizes.len()).ok()?),
        Clause::Hint(_) => return None,
        other => other,
    })
}
