//! A feature that cannot change a program's output tests nothing. Here the oracle is given each
//! feature with its meaning broken, as a faulty compiler would break it, and must notice.

use std::collections::BTreeSet;

use offsmith::internal::{
    generate::generate,
    grammar::{self, Catalog, Use},
    ir::{
        Block, Clause, Dialect, Expr, Flag, Implicit, Leaf, ListKind, Meaning, Modifier, NodeId, Program,
        Scalar, Setting, Stmt, StmtKind, Trait, UnaryOp, VarId,
    },
    oracle::{self, Checked, Rule},
};
use rayon::prelude::*;

use super::{POPULATIONS, case};

/// What a compiler could get wrong.
#[derive(Clone, Copy, Debug)]
enum Fault {
    /// A clause on the variable acts as another, or not at all.
    Clause(ListKind, Option<ListKind>),
    Modifier(Modifier),
    Flag(Flag),
    /// The result of a reduction never reaches the original.
    LostReduction,
    Defaultmap(Implicit),
    InvertedIf,
    /// A reference count goes up or down by one too many.
    Twice,
    /// The statement has no effect. This stands for features that only say how work is done.
    LostStatement,
    /// What the device writes to the variable, or computes from it, is lost.
    LostWrites,
    /// Starting or choosing the device acts as `shutdown`.
    StoppedDevice,
    /// The iteration that the statement is in does nothing.
    LostIteration,
}

fn fault(found: &Use) -> Fault {
    use ListKind::*;
    match found.meaning {
        _ if found.node.is_none() => {
            if found.var.is_some() {
                Fault::LostWrites
            } else {
                Fault::LostStatement
            }
        }
        Meaning::List(kind @ (MapTo | MapFrom)) => Fault::Clause(kind, Some(MapAlloc)),
        Meaning::List(kind @ (Copyin | Copyout)) => Fault::Clause(kind, Some(Create)),
        Meaning::List(kind @ (MapTofrom | MapAlloc)) => {
            Fault::Clause(kind, Some(if kind == MapAlloc { MapFrom } else { MapTo }))
        }
        Meaning::List(kind @ (Copy | Create)) => {
            Fault::Clause(kind, Some(if kind == Copy { Copyin } else { Copyout }))
        }
        Meaning::List(kind @ (Firstprivate | Lastprivate)) => Fault::Clause(kind, Some(Private)),
        Meaning::List(kind @ (Private | DependIn | DependOut | DependInout)) => Fault::Clause(kind, None),
        Meaning::Trait(Trait::TargetFirstprivate) => Fault::Clause(Firstprivate, Some(Private)),
        Meaning::List(kind @ (IsDevicePtr | HasDeviceAddr | Deviceptr)) => Fault::Clause(kind, Some(Private)),
        Meaning::Modifier(modifier @ (Modifier::Always | Modifier::Zero)) => Fault::Modifier(modifier),
        Meaning::Flag(flag @ (Flag::IfPresent | Flag::Finalize)) => Fault::Flag(flag),
        Meaning::Reduction(_) => Fault::LostReduction,
        Meaning::Defaultmap(Implicit::Tofrom | Implicit::To | Implicit::From) => {
            Fault::Defaultmap(Implicit::Alloc)
        }
        Meaning::Setting(Setting::If) => Fault::InvertedIf,
        Meaning::Construct(Leaf::TargetEnterData | Leaf::AccEnterData) | Meaning::List(Attach) => {
            Fault::Twice
        }
        Meaning::Construct(Leaf::AccInit) | Meaning::Trait(Trait::InitRoutine | Trait::SetRoutine) => {
            Fault::StoppedDevice
        }
        Meaning::Construct(Leaf::AccCache) | Meaning::List(Cache) => Fault::LostIteration,
        _ => Fault::LostStatement,
    }
}

fn change_blocks(block: &mut Block, on_device: bool, change: &mut impl FnMut(&mut Block, bool)) {
    change(block, on_device);
    for stmt in block {
        let on_device = on_device || stmt.directive().is_some_and(|directive| directive.offloads());
        match &mut stmt.kind {
            StmtKind::If { then, otherwise, .. } => {
                [then, otherwise].into_iter().for_each(|block| change_blocks(block, on_device, change))
            }
            StmtKind::Loop(inner) => change_blocks(&mut inner.body, on_device, change),
            StmtKind::Construct { body, .. }
            | StmtKind::Scope { body, .. }
            | StmtKind::Associate { body, .. } => change_blocks(body, on_device, change),
            _ => {}
        }
    }
}

fn break_clauses(clauses: &mut Vec<Clause>, fault: Fault, var: Option<VarId>) {
    let mut added = Vec::new();
    for clause in clauses.iter_mut() {
        match (fault, clause) {
            (Fault::Clause(from, to), Clause::List { kind, items, .. }) if *kind == from => {
                let taken: Vec<_> = items.extract_if(.., |item| Some(item.var) == var).collect();
                added.extend(to.map(|kind| Clause::list(kind, taken)));
            }
            (Fault::Modifier(lost), Clause::List { modifiers, .. }) => {
                modifiers.retain(|modifier| *modifier != lost)
            }
            (Fault::LostReduction, Clause::Reduction { items, .. }) => {
                let taken: Vec<_> =
                    items.extract_if(.., |item| Some(item.var) == var).map(|item| item.prefix(0)).collect();
                added.push(Clause::list(ListKind::Private, taken));
            }
            (Fault::Defaultmap(to), Clause::Defaultmap(behaviour, _)) => *behaviour = to,
            (Fault::InvertedIf, Clause::Setting(Setting::If, condition)) => {
                *condition = Expr::Unary(UnaryOp::Not, Box::new(condition.clone()));
            }
            _ => {}
        }
    }
    clauses.append(&mut added);
    clauses.retain(|clause| match (clause, fault) {
        (Clause::Flag(flag), Fault::Flag(lost)) => *flag != lost,
        (Clause::List { items, .. } | Clause::Reduction { items, .. }, _) => !items.is_empty(),
        _ => true,
    });
}

fn broken(program: &Program, fault: Fault, node: Option<NodeId>, var: Option<VarId>) -> Program {
    let mut program = program.clone();
    let mut change = |block: &mut Block, on_device: bool| {
        match fault {
            Fault::LostWrites => block.retain(|stmt| {
                let computes = matches!(stmt.kind, StmtKind::Assign { .. } | StmtKind::Accumulate { .. });
                !(on_device
                    && computes
                    && var.is_some_and(|var| stmt.parts().iter().any(|part| part.mentions(var))))
            }),
            _ => {
                // A use of no particular statement, such as a main program, concerns every region.
                let at_fault = |stmt: &Stmt| {
                    node.map_or(stmt.directive().is_some_and(|directive| directive.offloads()), |node| {
                        stmt.id == node
                    })
                };
                let Some(position) = block.iter().position(at_fault) else { return };
                let mut calls = false;
                block[position].walk(&mut |stmt| calls |= matches!(stmt.kind, StmtKind::Call { .. }));
                match (fault, &mut block[position].kind) {
                    (Fault::Twice, _) => block.insert(position, block[position].clone()),
                    (Fault::LostIteration, _) => block.clear(),
                    (Fault::StoppedDevice, StmtKind::Construct { directive, .. }) => {
                        (directive.leaves, directive.clauses) = (vec![Leaf::AccShutdown], Vec::new())
                    }
                    (Fault::LostStatement, StmtKind::Loop(inner)) => {
                        inner.last = inner.first.clone().plus(-inner.step)
                    }
                    // A procedure that nothing calls would make the tree ill-formed.
                    (Fault::LostStatement, kind) if calls && node.is_some() => {
                        let then = vec![Stmt { id: NodeId(u32::MAX), kind: kind.clone(), form: None }];
                        let condition = Expr::Literal(Scalar::Logical, 0);
                        *kind = StmtKind::If { condition, then, otherwise: Block::new() };
                    }
                    (Fault::LostStatement, _) => drop(block.remove(position)),
                    (_, StmtKind::Construct { directive, .. }) => {
                        break_clauses(&mut directive.clauses, fault, var)
                    }
                    _ => {}
                }
            }
        }
    };
    change_blocks(&mut program.body, false, &mut change);
    for procedure in program.procedures.values_mut() {
        change_blocks(&mut procedure.body, procedure.device.is_some(), &mut change);
    }
    program
}

/// Whether the output changes or is no longer defined. A tree that is merely ill-formed proves nothing.
fn shows(case: &Checked, broken: Program) -> bool {
    use Rule::*;
    match oracle::check(broken) {
        Ok(other) => {
            other.expected() != case.expected()
                || other.traits().difference(case.traits()).any(|shown| *shown == Trait::SeparateMemory)
        }
        Err(refusal) => matches!(
            refusal.rule,
            UndefinedRead
                | StaleRead
                | Race
                | RedundantWrite
                | ScheduleDependent
                | Unmapped
                | NotPresent
                | Attachment
                | StillMapped
                | Allocation
                | Unordered
                | DeviceState
        ),
    }
}

/// Removes from `hidden` the features that `case` shows.
fn reveal(catalog: &Catalog, case: &Checked, hidden: &mut BTreeSet<String>) {
    let (program, dialect) = (case.program(), case.program().dialect);
    for found in grammar::uses(program) {
        let Some(feature) =
            catalog.feature_of(dialect, &found).filter(|feature| hidden.contains(&feature.name))
        else {
            continue;
        };
        if shows(case, broken(program, fault(&found), found.node, found.var)) {
            hidden.remove(&feature.name);
        }
    }
    // Execution alone shows these, so they have no statement of their own.
    for feature in case.traits().iter().filter_map(|shown| catalog.meaning(dialect, Meaning::Trait(*shown))) {
        let matters = |stmt: &&Stmt| {
            let without = broken(program, Fault::LostStatement, Some(stmt.id), None);
            let lost = oracle::check(without.clone())
                .map_or(true, |other| other.traits().len() < case.traits().len());
            lost && shows(case, without)
        };
        if hidden.contains(&feature.name)
            && program.statements().iter().filter(|stmt| stmt.directive().is_some()).any(matters)
        {
            hidden.remove(&feature.name);
        }
    }
}

#[test]
fn every_feature_can_change_some_output() {
    let (catalog, populations) = (Catalog::builtin(), &*POPULATIONS);
    let hidden: Vec<(Dialect, BTreeSet<String>)> = Dialect::ALL
        .into_par_iter()
        .map(|dialect| {
            let menu = catalog.menu(catalog.stratum("all").unwrap(), dialect);
            let mut hidden: BTreeSet<String> = menu
                .entries()
                .filter(|(feature, _)| feature.meaning != Meaning::Form)
                .map(|(feature, _)| feature.name.clone())
                .collect();
            // Size has no meaning that could be broken.
            hidden.remove("large");
            for (_, population) in populations.iter().filter(|((_, own), _)| *own == dialect) {
                population.cases.iter().for_each(|case| reveal(&catalog, case, &mut hidden));
            }
            // The rarest need more cases, from the strata that favour them.
            for seed in 31..1500 {
                let favours = |name: &String| {
                    catalog.strata().iter().find(|stratum| {
                        stratum.speaks(dialect)
                            && catalog.menu(stratum, dialect).is_focus(catalog.feature(name).unwrap())
                    })
                };
                let Some(stratum) = hidden
                    .iter()
                    .nth(seed as usize % hidden.len().max(1))
                    .map(|name| favours(name).map_or("all", |stratum| &stratum.name))
                else {
                    break;
                };
                reveal(&catalog, &generate(&catalog, &case(stratum, dialect, seed)).unwrap(), &mut hidden);
            }
            (dialect, hidden)
        })
        .collect();
    assert!(hidden.iter().all(|(_, hidden)| hidden.is_empty()), "{hidden:?}");
}
