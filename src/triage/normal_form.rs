//! Moves a reproducer sideways, so that one cause gives one program.

use super::{judge::Conduct, sieve::Sieve};
use crate::{
    edit::{self, Edit},
    ir::Trait,
    reduce::{Stop, Subject},
};

impl<S: Subject> Sieve<'_, '_, S> {
    /// `program` with one choice made in a plainer way, if the failure does not depend on that choice. It does
    /// once any other way passes: a plainer way that fails too may then have a bug of its own.
    pub(super) fn plainer(&self, program: &S::Program) -> Result<Option<S::Program>, Stop> {
        let (subject, catalog) = (self.judge.reducer.subject, self.judge.reducer.bench.catalog);
        let Some(tree) = subject.tree(program) else { return Ok(None) };
        let made = |edits: &[Edit]| -> Vec<_> {
            edits.iter().filter_map(|edit| subject.with_tree(program, edit.apply(tree.program())?)).collect()
        };
        let choices = edit::alternatives(tree, catalog)
            .into_iter()
            .map(|choice| (made(&choice.plainer), made(&choice.others)));
        let choices: Vec<_> = choices.filter(|(plainer, _)| !plainer.is_empty()).collect();
        // All at once, so that they share a batch.
        let all: Vec<_> =
            choices.iter().flat_map(|(plainer, others)| plainer.iter().chain(others)).cloned().collect();
        self.judge.conduct(&all)?;
        for (plainer, others) in choices {
            if !self.judge.conduct(&[&plainer[..], &others].concat())?.contains(&Conduct::Passes)
                && let Some(moved) = self.first(plainer)?
            {
                return Ok(Some(moved));
            }
        }
        Ok(None)
    }

    /// `program` with small sizes throughout, if its loops are long and the failure does not need that.
    pub(super) fn shorter(&self, program: &S::Program) -> Result<Option<S::Program>, Stop> {
        let subject = self.judge.reducer.subject;
        let large = subject.tree(program).filter(|tree| tree.traits().contains(&Trait::Large));
        let miniatures = large.into_iter().flat_map(|tree| edit::miniatures(tree.program()));
        self.first(miniatures.filter_map(|tree| subject.with_tree(program, tree)))
    }

    /// `program` with other stored values, if it expects one that memory may hold by chance.
    pub(super) fn brighter(&self, program: &S::Program) -> Result<Option<S::Program>, Stop> {
        let subject = self.judge.reducer.subject;
        let Some((tree, now)) =
            subject.tree(program).zip(self.expected_value(program).filter(|value| value.abs() <= 1))
        else {
            return Ok(None);
        };
        let variants =
            edit::brightened(tree.program()).into_iter().filter_map(|tree| subject.with_tree(program, tree));
        self.first(
            variants
                .filter(|variant| self.expected_value(variant).is_some_and(|value| value.abs() > now.abs())),
        )
    }
}
