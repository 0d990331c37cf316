//! The other ways to make a choice that a reproducer could not do without.
//!
//! A clause needs some construct to stand on, a hint some argument, and data some clause.
//! If a failure survives every other choice, the one that the reproducer happens to have says
//! nothing about the bug.

use super::apply::{Edit, distinct};
use super::change::{ClauseSite, Rewrite};
use super::{controls, query};
use crate::grammar::Catalog;
use crate::ir::{Clause, Directive, Leaf, Level, ListKind, Meaning, NodeId, Program, Trait, Version};
use crate::oracle::Checked;

/// Clauses that stand in for each other, the plainest first.
const KINDRED_CLAUSES: [&[ListKind]; 3] = {
    use ListKind::*;
    [&[MapTofrom, MapTo, MapFrom, MapAlloc], &[Copy, Copyin, Copyout, Create], &[UpdateHost, UpdateDevice]]
};

/// The edits that make one choice in another way and lose no clause. The oracle has yet to see them.
pub(crate) struct Choice {
    /// To ways that are plainer than the program's, the plainest first.
    pub(crate) plainer: Vec<Edit>,
    /// To the rest.
    pub(crate) others: Vec<Edit>,
}

/// Each choice in `checked`.
pub(crate) fn alternatives(checked: &Checked, catalog: &Catalog) -> Vec<Choice> {
    let program = checked.program();
    let hints = controls::hint_forms(program, catalog);
    // More releases understand the older spellings.
    let older = Rewrite::Version(Version::new(5, 1).min(program.version));
    let respells = catalog
        .features(program, checked.traits())
        .iter()
        .filter_map(|name| catalog.feature(name))
        .any(|feature| feature.meaning == Meaning::Trait(Trait::EnterSpelling));
    let mut choices = Vec::from_iter(respells.then_some((vec![older], None)));
    for stmt in program.statements() {
        let (node, Some(directive)) = (stmt.id, stmt.directive()) else { continue };
        choices.push(constructs(node, directive));
        for from in &directive.clauses {
            let ways: Vec<_> = match from {
                Clause::Hint(own) => (hints.iter().filter_map(|forms| forms.first()))
                    .filter(|other| other.keyword() == own.keyword())
                    .map(|other| Clause::Hint(if other.feature == own.feature { own } else { other }.clone()))
                    .collect(),
                Clause::Level(_, size) => [Level::Gang, Level::Worker, Level::Vector, Level::Seq]
                    .map(|level| Clause::Level(level, size.filter(|_| level != Level::Seq)))
                    .into(),
                Clause::List { kind, modifiers, items } => {
                    let kinds = KINDRED_CLAUSES.into_iter().filter(|kinds| kinds.contains(kind)).flatten();
                    let with =
                        |kind| Clause::List { kind, modifiers: modifiers.clone(), items: items.clone() };
                    kinds.copied().map(with).collect()
                }
                _ => continue,
            };
            let own = ways.iter().position(|way| way == from);
            let replace =
                |to| Rewrite::ReplaceClause { site: ClauseSite::Node(node), from: from.clone(), to };
            choices.push((ways.into_iter().map(replace).collect(), own));
        }
    }
    let edits = |changes| distinct(program, changes, |result| clause_count(result) >= clause_count(program));
    let choice = |(mut ways, own): Ways| {
        let others = ways.split_off(own.unwrap_or(ways.len()));
        Choice { plainer: edits(ways), others: edits(others) }
    };
    choices.into_iter().map(choice).collect()
}

/// The ways to make a choice, the plainest first, and which of them the program has.
type Ways = (Vec<Rewrite>, Option<usize>);

fn constructs(node: NodeId, directive: &Directive) -> Ways {
    use Leaf::{AccKernels, AccParallel, AccSerial, Distribute, For, Loop, Parallel, Simd, Target, Teams};
    let (from, ways): (&[Leaf], &[&[Leaf]]) = match &directive.leaves[..] {
        [first @ (AccParallel | AccKernels | AccSerial), ..] => {
            (std::slice::from_ref(first), &[&[AccParallel], &[AccSerial], &[AccKernels]])
        }
        leaves => match leaves.strip_prefix(&[Target]).unwrap_or(leaves) {
            own @ [.., Distribute | For | Simd | Loop] => {
                (own, &[&[Parallel, For], &[Simd], &[Teams, Distribute], &[Teams, Distribute, Parallel, For]])
            }
            own @ [Teams | Parallel] => (own, &[&[Parallel], &[Teams]]),
            _ => return Ways::default(),
        },
    };
    let replace = |to: &&[Leaf]| Rewrite::Leaves { node, from: from.to_vec(), to: to.to_vec() };
    (ways.iter().map(replace).collect(), ways.iter().position(|way| *way == from))
}

fn clause_count(program: &Program) -> usize {
    program.statements().into_iter().flat_map(query::clauses).count()
}
