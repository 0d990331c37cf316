//! The other ways to make a choice that a reproducer could not do without.
//!
//! A clause needs some construct to stand on, a hint some argument, and data some clause.
//! If a failure survives every other choice, the one that the reproducer happens to have says
//! nothing about the bug.

use super::apply::{Edit, distinct};
use super::change::{ClauseSite, Rewrite};
use super::{controls, query};
use crate::grammar::Catalog;
use crate::ir::{Clause, Directive, Leaf, ListKind, NodeId, Program};
use crate::oracle::Checked;

/// The clauses that put data on the device, in each model.
const DATA_CLAUSES: [[ListKind; 4]; 2] = {
    use ListKind::{Copy, Copyin, Copyout, Create, MapAlloc, MapFrom, MapTo, MapTofrom};
    [[MapTofrom, MapTo, MapFrom, MapAlloc], [Copy, Copyin, Copyout, Create]]
};

/// For each choice in `checked`, the edits that make it in another way and lose no clause. The
/// oracle has yet to see them.
pub(crate) fn alternatives(checked: &Checked, catalog: &Catalog) -> Vec<Vec<Edit>> {
    let program = checked.program();
    let hints = controls::hint_forms(program, catalog);
    let mut choices = Vec::new();
    for stmt in program.statements() {
        let (node, Some(directive)) = (stmt.id, stmt.directive()) else { continue };
        choices.push(other_constructs(node, directive));
        for from in &directive.clauses {
            let others = match from {
                Clause::Hint(own) => (hints.iter().filter_map(|forms| forms.first()))
                    .filter(|other| other.keyword() == own.keyword() && other.feature != own.feature)
                    .map(|other| Clause::Hint(other.clone()))
                    .collect(),
                Clause::Level(..) => controls::other_clauses(from),
                Clause::List { kind, modifiers, items } => {
                    let kinds = DATA_CLAUSES.iter().filter(|kinds| kinds.contains(kind)).flatten();
                    let with =
                        |kind| Clause::List { kind, modifiers: modifiers.clone(), items: items.clone() };
                    kinds.copied().map(with).collect()
                }
                _ => continue,
            };
            let replace =
                |to| Rewrite::ReplaceClause { site: ClauseSite::Node(node), from: from.clone(), to };
            choices.push(others.into_iter().map(replace).collect());
        }
    }
    let keeps_clauses = |result: &Program| clause_count(result) >= clause_count(program);
    choices.into_iter().map(|changes| distinct(program, changes, keeps_clauses)).collect()
}

fn other_constructs(node: NodeId, directive: &Directive) -> Vec<Rewrite> {
    use Leaf::{AccKernels, AccParallel, AccSerial, Distribute, For, Loop, Parallel, Simd, Target, Teams};
    let (from, others): (&[Leaf], &[&[Leaf]]) = match &directive.leaves[..] {
        [first @ (AccParallel | AccKernels | AccSerial), ..] => {
            (std::slice::from_ref(first), &[&[AccParallel], &[AccKernels], &[AccSerial]])
        }
        leaves => match leaves.strip_prefix(&[Target]).unwrap_or(leaves) {
            own @ [.., Distribute | For | Simd | Loop] => {
                (own, &[&[Teams, Distribute], &[Parallel, For], &[Simd], &[Teams, Distribute, Parallel, For]])
            }
            own @ [Teams | Parallel] => (own, &[&[Teams], &[Parallel]]),
            _ => return Vec::new(),
        },
    };
    others.iter().map(|to| Rewrite::Leaves { node, from: from.to_vec(), to: to.to_vec() }).collect()
}

fn clause_count(program: &Program) -> usize {
    program.statements().into_iter().flat_map(query::clauses).count()
}
