//! Generated programs that fail, alone or as a batch.

use std::sync::Arc;

use crate::{
    edit::{self, Edit},
    emit::{self, MARKER},
    finding::Tree,
    grammar::Catalog,
    ir::{NodeId, Program},
    oracle::{self, Checked},
    run::{Needs, Sample},
};

/// One program, or those of a batch in which a failure shows that none has alone.
#[derive(Clone)]
pub struct Cases {
    pub(super) members: Vec<CaseInBatch>,
    pub(super) is_batch: bool,
    /// The observation that no edit may take away.
    pub(super) pinned: Option<String>,
}

#[derive(Clone)]
pub(super) struct CaseInBatch {
    /// Its place in the batch as that first was.
    pub(super) number: usize,
    pub(super) checked: Arc<Checked>,
}

impl Cases {
    /// A program that fails by itself.
    pub fn one(checked: Checked) -> Self {
        Self { is_batch: false, ..Self::batch([checked]) }
    }

    /// The members of a batch, in order.
    pub fn batch(programs: impl IntoIterator<Item = Checked>) -> Self {
        let member = |(number, checked)| CaseInBatch { number, checked: Arc::new(checked) };
        Self { members: programs.into_iter().enumerate().map(member).collect(), is_batch: true, pinned: None }
    }

    /// Those of a stored tree, which is trusted no more than any other file; or why it will not do.
    pub fn of_tree(tree: Tree) -> Result<Self, String> {
        let check = |program| {
            oracle::check(program)
                .map_err(|refusal| format!("the oracle now refuses its program: {}", refusal.rule))
        };
        match tree {
            Tree::One(program) => check(*program).map(Self::one),
            Tree::Batch(programs) => {
                Self::fitting(programs.into_iter().map(check).collect::<Result<_, _>>()?)
                    .ok_or_else(|| "its stored programs cannot share an executable".to_owned())
            }
        }
    }

    /// The same for someone else's tree, whose hints a grammar must know too.
    pub(crate) fn vouched_for(tree: Tree, catalog: &Catalog) -> Option<Self> {
        tree.programs()
            .iter()
            .all(|program| catalog.has_hints_of(program))
            .then(|| Self::of_tree(tree).ok())?
    }

    /// The batch of `members`, if they can share an executable.
    pub(crate) fn fitting(members: Vec<Checked>) -> Option<Self> {
        let writing = |member: &Checked| (member.program().dialect, member.source_kind());
        let first = writing(members.first()?);
        let fits = |member: &Checked| {
            writing(member) == first && (members.len() == 1 || !member.program().runs_alone())
        };
        members.iter().all(fits).then(|| Self::batch(members))
    }

    /// Its programs, in order.
    pub fn programs(&self) -> impl Iterator<Item = &Checked> {
        self.members.iter().map(|member| &*member.checked)
    }

    /// Its only program, or the last of its batch.
    pub(crate) fn last(&self) -> &Checked {
        &self.members.last().expect("a batch has a case").checked
    }

    /// Its trees, as findings and campaigns store them.
    pub fn tree(&self) -> Tree {
        let mut programs: Vec<_> = self.programs().map(|checked| checked.program().clone()).collect();
        if self.is_batch { Tree::Batch(programs) } else { Tree::One(Box::new(programs.remove(0))) }
    }

    pub(crate) fn sample(&self, catalog: &Catalog) -> Sample {
        let needs = self.programs().map(|checked| Needs::of(catalog, checked.program(), checked.traits()));
        Sample { needs: needs.fold(Needs::default(), Needs::and), ..self.text() }
    }

    /// A sample without its needs.
    pub(super) fn text(&self) -> Sample {
        let programs: Vec<_> = self.programs().collect();
        let dialect = programs[0].program().dialect;
        if !self.is_batch {
            return Sample::new(
                dialect,
                emit::standalone(programs[0]),
                Some(programs[0].expected().to_owned()),
            );
        }
        let framed = |(index, checked): (usize, &&Checked)| {
            format!("{MARKER}begin {index}\n{}{MARKER}end {index}\n", checked.expected())
        };
        let expected = programs.iter().enumerate().map(framed).collect();
        Sample::new(dialect, emit::quiet_batch(&programs).files, Some(expected))
    }

    pub(crate) fn is_batch(&self) -> bool {
        self.is_batch
    }

    /// Each member's number with each of the edits that `list` gives for it.
    pub(crate) fn edits(&self, list: impl Fn(&Checked) -> Vec<Edit>) -> Vec<(usize, Edit)> {
        let numbered = |member: &CaseInBatch| -> Vec<_> {
            list(&member.checked).into_iter().map(|edit| (member.number, edit)).collect()
        };
        self.members.iter().flat_map(numbered).collect()
    }

    pub(crate) fn program(&self, number: usize) -> Option<&Program> {
        self.member(number).map(Checked::program)
    }

    pub(super) fn member(&self, number: usize) -> Option<&Checked> {
        self.members.iter().find(|member| member.number == number).map(|member| &*member.checked)
    }

    /// These with one member edited, if the oracle accepts that.
    pub(crate) fn edited(&self, number: usize, edit: &Edit) -> Option<Self> {
        self.replaced(number, edit.apply(self.program(number)?)?)
    }

    pub(super) fn replaced(&self, number: usize, program: Program) -> Option<Self> {
        let drops_pin = |old: &Program| self.holds_pin(number, old) && !self.holds_pin(number, &program);
        if (self.is_batch && program.runs_alone()) || self.program(number).is_some_and(drops_pin) {
            return None;
        }
        let mut cases = self.clone();
        cases.members.iter_mut().find(|member| member.number == number)?.checked =
            Arc::new(oracle::check(program).ok()?);
        let kind = cases.member(number)?.source_kind();
        // A batch stops being C++ or fixed form as a whole.
        if cases.programs().any(|member| member.source_kind() != kind) {
            cases = cases
                .map(|member| edit::in_plain_source(member).filter(|plain| plain.source_kind() == kind))?;
        }
        cases.keeps_pin().then_some(cases)
    }

    pub(super) fn map(&self, change: impl Fn(&Checked) -> Option<Checked>) -> Option<Self> {
        let changed = |member: &CaseInBatch| {
            Some(CaseInBatch { checked: Arc::new(change(&member.checked)?), ..*member })
        };
        Some(Self { members: self.members.iter().map(changed).collect::<Option<_>>()?, ..self.clone() })
    }

    /// Whether a member's text has the pinned statement, which is cheaper to tell than whether it runs.
    fn holds_pin(&self, number: usize, program: &Program) -> bool {
        let is_in =
            |pinned: &String| program.statements().iter().any(|stmt| observation(number, stmt.id) == *pinned);
        self.pinned.as_ref().is_some_and(is_in)
    }

    pub(super) fn keeps_pin(&self) -> bool {
        self.pinned.as_ref().is_none_or(|pinned| self.observations().contains(pinned))
    }

    pub(crate) fn uses_device(&self) -> bool {
        self.programs().any(|checked| checked.device_regions() > 0)
    }

    pub(super) fn has_directive(&self) -> bool {
        self.programs()
            .any(|checked| checked.program().statements().iter().any(|stmt| stmt.directive().is_some()))
    }

    /// For each line of output, the member and statement that print it.
    pub(super) fn observations(&self) -> Vec<String> {
        let marker = || self.is_batch.then(|| "marker".to_owned());
        let lines = self.members.iter().flat_map(|member| {
            let own = member.checked.observations().iter().map(|node| observation(member.number, *node));
            marker().into_iter().chain(own).chain(marker())
        });
        lines.collect()
    }
}

fn observation(member: usize, node: NodeId) -> String {
    format!("{member}:{}", node.0)
}
