//! The search for a smallest program that keeps a property.
//!
//! Tests are dear and edits are cheap, so each test carries as many edits as is worth the risk.
//! Every edit has an estimated chance of losing the property. A group is grown while its expected
//! gain rises, and a failed test raises its members' estimates by Bayes' rule until the guilty edit
//! stands alone. Estimates outlive successes, so the search never starts over.

use std::{
    collections::{HashMap, HashSet},
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash},
};

use super::Stop;
use crate::base::process::side_by_side;

/// A kind of program that can be made smaller.
pub(crate) trait Shrink: Sync {
    /// A program that has passed the checks that cost no compiler run.
    type Program: Clone + Send + Sync;
    /// One change to a program.
    type Edit;
    /// A group of edits.
    type Pass: Copy;
    /// An order without infinite descents.
    type Size: Ord;

    /// What the search lowers.
    fn size(&self, program: &Self::Program) -> Self::Size;

    /// The same for two programs only if no test can tell them apart.
    fn fingerprint(&self, program: &Self::Program) -> String;

    /// The groups of edits for `program`, coarsest first.
    fn passes(&self, program: &Self::Program) -> Vec<Self::Pass>;

    /// The same program with further edits on offer, which are worth a try only when all others have had theirs.
    fn widened(&self, _: &Self::Program) -> Option<Self::Program> {
        None
    }

    /// The edits of one pass that may make `program` smaller, the most rewarding first. Passes are
    /// listed apart because a large program has thousands of fine edits that it will never need.
    fn reductions(&self, program: &Self::Program, pass: Self::Pass) -> Vec<Reduction<Self::Edit>>;

    /// Applies `edits`, all from one list of `reductions`, in order, passing over each that is illegal
    /// or collides with an earlier one. It calls `took` with the index of each that it applies, and
    /// stops when that returns false. `None` if it applied none.
    fn apply(
        &self,
        program: &Self::Program,
        edits: &[&Self::Edit],
        took: &mut dyn FnMut(usize) -> bool,
    ) -> Option<Self::Program>;
}

/// An edit on offer.
#[derive(Clone, Debug)]
pub(crate) struct Reduction<E> {
    /// Should be the same when the edit is offered again after other edits. A poor key costs tests
    /// and never changes the guarantee.
    pub key: u64,
    /// The edit.
    pub edit: E,
}

impl<E: Hash> Reduction<E> {
    /// For an edit that is equal whenever it is offered.
    pub(super) fn keyed_by_itself(edit: E) -> Self {
        Self { key: BuildHasherDefault::<DefaultHasher>::default().hash_one(&edit), edit }
    }
}

impl<E> Reduction<E> {
    pub(super) fn map<T>(self, wrap: impl FnOnce(E) -> T) -> Reduction<T> {
        Reduction { key: self.key, edit: wrap(self.edit) }
    }
}

/// Tells which candidates keep the property.
pub(crate) trait Test<P> {
    /// How many candidates, made from `best`, it takes at once.
    fn width(&self, best: &P) -> usize;

    /// For each candidate: itself, perhaps completed, if it keeps the property.
    fn keep(&self, candidates: Vec<P>) -> Result<Vec<Option<P>>, Stop>;
}

/// A test of one candidate, of which this many run side by side.
pub(super) struct Singly<F>(pub(super) usize, pub(super) F);

impl<P: Send, F: Fn(P) -> Result<Option<P>, Stop> + Sync> Test<P> for Singly<F> {
    fn width(&self, _: &P) -> usize {
        self.0
    }

    fn keep(&self, candidates: Vec<P>) -> Result<Vec<Option<P>>, Stop> {
        side_by_side(candidates, &self.1).into_iter().collect()
    }
}

/// Is shown each new best, with the fingerprints of the candidates that lost the property.
type Improved<'a, P> = dyn Fn(&P, &HashSet<String>) + 'a;

/// How many of a pass's edits are expected to lose the property, before anything is known.
const ESSENTIAL_PER_PASS: f64 = 2.0;
/// The estimate for an edit that passed a test whose result another's displaced.
const PROVEN: f64 = 0.01;
/// From this estimate on, an edit is tested alone.
const ALONE: f64 = 0.5;

/// An edit's key, and how many with that key are listed before it.
type Key = (u64, usize);
type Offer<E> = (Key, E);

#[derive(Clone, Copy)]
struct EditRisk {
    /// The chance that the edit loses the property.
    risk: f64,
    /// The generation in which it was tested alone, and lost it.
    failed: Option<usize>,
    /// The generation in which it could not be applied alone.
    refused: Option<usize>,
}

/// A candidate and the edits that made it.
struct Candidate<P> {
    program: P,
    fingerprint: String,
    members: Vec<Key>,
}

/// A reduction in progress.
pub(super) struct Search<'a, S: Shrink> {
    subject: &'a S,
    test: &'a dyn Test<S::Program>,
    improved: &'a Improved<'a, S::Program>,
    best: S::Program,
    /// How many times `best` has changed.
    generation: usize,
    beliefs: HashMap<Key, EditRisk>,
    /// The fingerprints of candidates that lost the property.
    lost: &'a mut HashSet<String>,
}

impl<'a, S: Shrink> Search<'a, S> {
    /// It tests no candidate whose fingerprint is in `lost`.
    pub(super) fn new(
        subject: &'a S,
        start: S::Program,
        test: &'a dyn Test<S::Program>,
        lost: &'a mut HashSet<String>,
        improved: &'a Improved<'a, S::Program>,
    ) -> Self {
        let beliefs = HashMap::new();
        Self { subject, test, improved, best: start, generation: 0, beliefs, lost }
    }

    /// Takes the first of some guesses that keeps the property.
    pub(super) fn guess(&mut self, guesses: Vec<S::Program>) -> Result<(), Stop> {
        let (start, mut guesses) = (self.generation, guesses.into_iter().peekable());
        while let Some(next) = guesses.peek().filter(|_| self.generation == start) {
            let width = self.test.width(next).max(1);
            let groups = guesses.by_ref().take(width).map(|guess| self.group(guess, Vec::new())).collect();
            self.try_groups(groups)?;
        }
        Ok(())
    }

    /// Reduces until no single edit keeps the property.
    pub(super) fn run(&mut self) -> Result<(), Stop> {
        loop {
            let (start, passes) = (self.generation, self.subject.passes(&self.best));
            self.drain(&passes)?;
            if self.generation == start && !self.reopen() {
                let Some(wider) = self.subject.widened(&self.best) else { return Ok(()) };
                self.best = wider;
            }
        }
    }

    pub(super) fn into_best(self) -> S::Program {
        self.best
    }

    /// The best program's edits in one pass.
    fn offers(&self, pass: S::Pass) -> Vec<Offer<S::Edit>> {
        let mut seen = HashMap::new();
        let keyed = |Reduction { key, edit }| {
            ((key, *seen.entry(key).and_modify(|count| *count += 1).or_insert(0)), edit)
        };
        self.subject.reductions(&self.best, pass).into_iter().map(keyed).collect()
    }

    /// Gives another chance to edits that failed on a larger program. Whether there were any.
    fn reopen(&mut self) -> bool {
        let stale = |belief: &&mut EditRisk| belief.failed.is_some_and(|failed| failed < self.generation);
        self.beliefs.values_mut().filter(stale).map(|belief| belief.failed = None).count() > 0
    }

    /// Works on each pass until its edits are applied, refused or have failed alone. Later passes fill the room
    /// that one leaves in a test.
    fn drain(&mut self, passes: &[S::Pass]) -> Result<(), Stop> {
        let (mut current, mut listed, mut offers) = (0, self.generation, HashMap::new());
        loop {
            if listed != self.generation {
                (listed, offers) = (self.generation, HashMap::new());
            }
            let (width, mut groups) = (self.test.width(&self.best).max(1), Vec::new());
            for (at, pass) in passes.iter().enumerate().skip(current) {
                let mut open = self.open_edits(offers.entry(at).or_insert_with(|| self.offers(*pass)));
                while groups.len() < width
                    && let Some(group) = self.form_group(&mut open)
                {
                    groups.push(group);
                }
                current += usize::from(groups.is_empty());
                if groups.len() == width {
                    break;
                }
            }
            if groups.is_empty() {
                return Ok(());
            }
            self.try_groups(groups)?;
        }
    }

    /// The edits of a pass that are still worth a try, safest first.
    fn open_edits<'o>(&mut self, offers: &'o [Offer<S::Edit>]) -> Vec<(Key, &'o S::Edit)> {
        let mut open: Vec<_> = offers.iter().map(|(key, edit)| (*key, edit)).collect();
        let risk = (ESSENTIAL_PER_PASS / open.len() as f64).min(ALONE);
        open.retain(|(key, _)| {
            let belief = self.beliefs.entry(*key).or_insert(EditRisk { risk, failed: None, refused: None });
            belief.failed.is_none() && belief.refused != Some(self.generation)
        });
        open.sort_by(|(a, _), (b, _)| self.beliefs[a].risk.total_cmp(&self.beliefs[b].risk));
        open
    }

    /// Applies the safest edits of `open` for as long as the expected gain rises, and takes them out.
    fn form_group(&mut self, open: &mut Vec<(Key, &S::Edit)>) -> Option<Candidate<S::Program>> {
        let sociable = open.partition_point(|(key, _)| self.beliefs[key].risk < ALONE);
        self.form_group_among(open, sociable).or_else(|| self.form_group_among(open, open.len()))
    }

    fn form_group_among(
        &mut self,
        open: &mut Vec<(Key, &S::Edit)>,
        count: usize,
    ) -> Option<Candidate<S::Program>> {
        let edits: Vec<_> = open[..count].iter().map(|(_, edit)| *edit).collect();
        let mut taken = Vec::new();
        let program = self.subject.apply(&self.best, &edits, &mut |index| {
            taken.push(index);
            // One more edit of risk r multiplies the expected gain of n by (1 - r) (n + 1) / n.
            open.get(index + 1)
                .is_some_and(|(next, _)| self.beliefs[next].risk * ((taken.len() + 1) as f64) < 1.0)
        });
        let first = taken.first().copied().filter(|_| program.is_some()).unwrap_or(count);
        let members: Vec<_> = taken.iter().map(|&index| open[index].0).collect();
        for (key, _) in open.drain(..first) {
            self.beliefs.entry(key).and_modify(|belief| belief.refused = Some(self.generation));
        }
        let taken: HashSet<_> = members.iter().collect();
        open.retain(|(key, _)| !taken.contains(key));
        Some(self.group(program?, members))
    }

    fn group(&self, program: S::Program, members: Vec<Key>) -> Candidate<S::Program> {
        Candidate { fingerprint: self.subject.fingerprint(&program), program, members }
    }

    /// Tests groups side by side, learns from each, and adopts the smallest that passes.
    fn try_groups(&mut self, groups: Vec<Candidate<S::Program>>) -> Result<(), Stop> {
        let (size, mut seen) = (self.subject.size(&self.best), HashSet::new());
        let is_worth_a_test = |group: &Candidate<S::Program>| {
            !self.lost.contains(&group.fingerprint) && self.subject.size(&group.program) < size
        };
        let (mut groups, hopeless): (Vec<_>, Vec<_>) = groups.into_iter().partition(is_worth_a_test);
        hopeless.into_iter().for_each(|group| self.blame(group));
        // A twin comes up again, when its result is known.
        groups.retain(|group| seen.insert(group.fingerprint.clone()));
        let results = self.test.keep(groups.iter().map(|group| group.program.clone()).collect())?;
        let mut kept = Vec::new();
        for (group, result) in groups.into_iter().zip(results) {
            match result {
                Some(program) => kept.push((program, group.members)),
                None => self.blame(group),
            }
        }
        kept.sort_by_cached_key(|(program, _)| self.subject.size(program));
        let mut kept = kept.into_iter();
        if let Some((program, _)) = kept.next() {
            self.best = program;
            self.generation += 1;
            (self.improved)(&self.best, self.lost);
        }
        for key in kept.flat_map(|(_, members)| members) {
            self.beliefs.entry(key).and_modify(|belief| belief.risk = PROVEN);
        }
        Ok(())
    }

    fn blame(&mut self, group: Candidate<S::Program>) {
        let all_safe: f64 = group.members.iter().map(|key| 1.0 - self.beliefs[key].risk).product();
        for key in &group.members {
            self.beliefs.entry(*key).and_modify(|belief| {
                belief.risk = (belief.risk / (1.0 - all_safe)).min(1.0);
                belief.failed = (group.members.len() == 1).then_some(self.generation);
            });
        }
        self.lost.insert(group.fingerprint);
    }
}

#[cfg(test)]
mod tests {
    use std::{cell::RefCell, sync::Mutex};

    use super::*;

    /// Lists of numbers, in which a multiple of ten needs the number after it.
    struct Numbers;

    impl Shrink for Numbers {
        type Program = Vec<u64>;
        type Edit = u64;
        type Pass = ();
        type Size = usize;

        fn size(&self, list: &Vec<u64>) -> usize {
            list.len()
        }

        fn fingerprint(&self, list: &Vec<u64>) -> String {
            format!("{list:?}")
        }

        fn passes(&self, _: &Vec<u64>) -> Vec<()> {
            vec![()]
        }

        fn reductions(&self, list: &Vec<u64>, (): ()) -> Vec<Reduction<u64>> {
            list.iter().map(|&number| Reduction { key: number, edit: number }).collect()
        }

        fn apply(
            &self,
            list: &Vec<u64>,
            edits: &[&u64],
            took: &mut dyn FnMut(usize) -> bool,
        ) -> Option<Vec<u64>> {
            let mut rest = list.clone();
            for (index, &&number) in edits.iter().enumerate() {
                if number % 10 != 1 || !rest.contains(&(number - 1)) {
                    rest.retain(|&other| other != number);
                    if !took(index) {
                        break;
                    }
                }
            }
            (rest.len() < list.len()).then_some(rest)
        }
    }

    /// The result, and every candidate that was tested.
    fn reduce(width: usize, keeps: impl Fn(&[u64]) -> bool + Sync) -> (Vec<u64>, Vec<Vec<u64>>) {
        let tested = Mutex::new(Vec::new());
        let test = |list: Vec<u64>| {
            tested.lock().unwrap().push(list.clone());
            Ok(keeps(&list).then_some(list))
        };
        let mut lost = HashSet::new();
        let test = Singly(width, test);
        let mut search = Search::new(&Numbers, (0..300).collect(), &test, &mut lost, &|_, _| ());
        search.run().unwrap();
        (search.into_best(), tested.into_inner().unwrap())
    }

    #[test]
    fn finds_three_needed_items_among_300_in_few_tests() {
        let (best, tested) = reduce(1, |list| [17, 140, 288].iter().all(|needed| list.contains(needed)));
        assert_eq!(best, [17, 140, 141, 288]);
        assert!(tested.len() < 50, "{} tests", tested.len());
        assert_eq!(tested.iter().collect::<HashSet<_>>().len(), tested.len(), "a candidate was tested twice");
    }

    #[test]
    fn retries_an_edit_that_failed_on_a_larger_program() {
        for width in [1, 4] {
            let needs = |list: &[u64], user, used| !list.contains(&user) || list.contains(&used);
            let keeps = |list: &[u64]| list.contains(&55) && needs(list, 299, 8) && needs(list, 8, 3);
            assert_eq!(reduce(width, keeps).0, [55]);
        }
    }

    #[test]
    fn an_interruption_leaves_the_best_so_far() {
        let test =
            |list: Vec<u64>| if list.len() < 100 { Err(Stop::Interrupted(None)) } else { Ok(Some(list)) };
        let sizes = RefCell::new(Vec::new());
        let improved = |list: &Vec<u64>, _: &HashSet<String>| sizes.borrow_mut().push(list.len());
        assert!(matches!(
            Search::new(&Numbers, (0..300).collect(), &Singly(1, test), &mut HashSet::new(), &improved).run(),
            Err(Stop::Interrupted(None))
        ));
        assert!(sizes.borrow().last().is_some_and(|size| (100..300).contains(size)));
    }
}
