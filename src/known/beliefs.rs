//! Which hazards hold on which toolchain. One holds while its witness fails there, so a bug that is
//! fixed switches itself off.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
    time::{Duration, Instant},
};

use parking_lot::Mutex;

use super::{HazardStore, advice::Advice, study::Study};
use crate::{
    base::{InputError, process::Cancelled},
    grammar::Catalog,
    hazard::{Avoidance, Experience, Hazard, HazardKind, Outline, Pattern, Review},
    ir::Dialect,
    oracle::Checked,
    run::{Outcome, Rig, Runner, Signature, hang_wait, run_limits},
    toolchain::Toolchain,
};

/// With one seed in this many, one of the hazards that match is left in the case.
const SPARED_SEEDS: u64 = 10;
/// The same for hazards whose patterns have proved right: the built-in ones, and those whose latest
/// [`PROOFS`] spared cases all failed.
const RARELY_SPARED_SEEDS: u64 = 60;
const PROOFS: u32 = 4;
/// A hang costs seconds, and stalls every other program on its GPU. So it is spared, and checked, this many times more rarely.
const RARER_FOR_HANGS: u64 = 10;
/// A result on record is checked once this many cases have relied on it.
const TRUSTED_USES: u64 = 64;
/// How long a witness's result answers a doubt.
const FRESH: Duration = Duration::from_secs(300);

/// By a toolchain's name and a key, each with a lock of its own.
type PerToolchain<K, V> = Mutex<HashMap<(String, K), Arc<Mutex<V>>>>;

/// A store, with what this run has seen of its hazards on each toolchain.
#[derive(Debug)]
pub struct Known<'a> {
    /// The hazards.
    pub store: HazardStore,
    /// The features that patterns name.
    pub catalog: &'a Catalog,
    /// By toolchain and hazard. Each is locked while its witness runs, which others then wait for.
    beliefs: PerToolchain<String, Belief>,
    experience: PerToolchain<Dialect, Experience>,
    /// Those whose findings are still being made, each with its toolchain.
    pending: Mutex<Vec<(String, Weak<Hazard>)>>,
}

/// What is known of one hazard on one toolchain.
#[derive(Debug)]
struct Belief {
    /// Whether it holds, by its record or its witness.
    holds: Option<bool>,
    /// When its witness last ran, and how that failed.
    tried: Option<(Instant, Option<Signature>)>,
    uses: u64,
    /// How many of its latest spared cases in a row have failed as it does.
    proofs: u32,
    /// Whether so few of its programs fail that they are better left as they are.
    is_useless: bool,
}

/// A case as one toolchain is to run it.
#[derive(Debug)]
pub struct Steered {
    /// The case after the cures.
    pub avoidance: Avoidance,
    /// A hazard that was left in it, to see whether its pattern is too wide or hides another bug.
    pub spared: Option<Arc<Hazard>>,
}

impl<'a> Known<'a> {
    /// Nothing has been seen yet.
    pub fn new(store: HazardStore, catalog: &'a Catalog) -> Self {
        Self {
            store,
            catalog,
            beliefs: Mutex::default(),
            experience: Mutex::default(),
            pending: Mutex::default(),
        }
    }

    /// Those that may concern a dialect on a toolchain.
    pub fn candidates(&self, toolchain: &Toolchain, dialect: Dialect) -> Vec<Arc<Hazard>> {
        let mut hazards = self.store.of_family(&toolchain.family);
        hazards.retain(|hazard| hazard.dialect() == dialect && hazard.is_avoidable(self.catalog));
        hazards
    }

    /// The variant of a case for a toolchain. `seed` decides whether a hazard is spared, and which.
    pub fn steer(
        &self,
        runner: &Runner,
        toolchain: &Toolchain,
        case: &Checked,
        outline: &Outline,
        seed: Option<u64>,
    ) -> Result<Steered, Cancelled> {
        let (mut active, mut doubtful) = (Vec::new(), Vec::new());
        for hazard in self.candidates(toolchain, case.program().dialect) {
            let (belief, matches) = (self.belief(toolchain, &hazard), hazard.pattern.matches(outline));
            // A cure may bring in a pattern that the case lacked, but that is not worth a wait.
            let Some(mut belief) = (if matches { Some(belief.lock()) } else { belief.try_lock() }) else {
                continue;
            };
            belief.uses += u64::from(matches);
            let rarity = if hazard.outcome == Outcome::Hang { RARER_FOR_HANGS } else { 1 };
            let is_due = belief.holds.is_none_or(|holds| holds && belief.uses >= TRUSTED_USES * rarity);
            if matches && is_due && belief.tried.is_none() {
                self.try_witness(runner, toolchain, &hazard, &mut belief)?;
            }
            if belief.holds == Some(true) && !belief.is_useless {
                // A missing feature has no narrower pattern, and nothing runs behind it.
                let is_plain = hazard.kind == HazardKind::Missing && hazard.pattern.feature().is_some();
                let share = if belief.proofs >= PROOFS { RARELY_SPARED_SEEDS } else { SPARED_SEEDS };
                let has_turn =
                    matches && !is_plain && seed.is_some_and(|seed| seed.is_multiple_of(share * rarity));
                doubtful.extend(has_turn.then(|| hazard.clone()));
                active.push(hazard);
            }
        }
        let pending = self
            .pending
            .lock()
            .iter()
            .filter(|(name, _)| *name == toolchain.name)
            .filter_map(|(_, hazard)| hazard.upgrade())
            .collect::<Vec<_>>();
        active.extend(
            pending.into_iter().filter(|hazard| seed.is_some() && hazard.dialect() == case.program().dialect),
        );
        let turn = seed.filter(|_| !doubtful.is_empty());
        let spared = turn.map(|seed| doubtful.swap_remove((seed / SPARED_SEEDS) as usize % doubtful.len()));
        let avoided: Vec<&Hazard> =
            active.iter().filter(|hazard| spared.as_ref() != Some(hazard)).map(|hazard| &**hazard).collect();
        let avoidance = Avoidance::new(case, outline, &avoided, self.catalog);
        Ok(Steered { spared: spared.filter(|hazard| hazard.pattern.matches(&avoidance.outline)), avoidance })
    }

    /// The variant of a case for a toolchain and its baseline. It is changed only for hazards whose witnesses have failed
    /// on both: a patched compiler has its release's number, so nothing on record speaks for it.
    pub(crate) fn steer_both(
        &self,
        runner: &Runner,
        [toolchain, baseline]: [&Toolchain; 2],
        case: &Checked,
        outline: &Outline,
    ) -> Result<Steered, Cancelled> {
        let (mut open, mut shared) = (self.candidates(toolchain, case.program().dialect), Vec::new());
        let mut avoidance = Avoidance::new(case, outline, &[], self.catalog);
        // A cure may bring in a pattern that the case lacked.
        loop {
            let before = shared.len();
            for hazard in open.extract_if(.., |hazard| hazard.pattern.matches(&avoidance.outline)) {
                if self.presumed(baseline, &hazard) != Some(false)
                    && self.measure(runner, baseline, &hazard)?
                    && self.measure(runner, toolchain, &hazard)?
                {
                    shared.push(hazard);
                }
            }
            if shared.len() == before {
                return Ok(Steered { avoidance, spared: None });
            }
            avoidance = Avoidance::new(
                case,
                outline,
                &Vec::from_iter(shared.iter().map(|hazard| &**hazard)),
                self.catalog,
            );
        }
    }

    /// Takes what is known of a toolchain to hold at another `level` too, until a witness says otherwise. Few bugs depend
    /// on the level, and every witness would cost a build at each.
    pub(crate) fn presume_alike(&self, level: &Toolchain, usual: &Toolchain, dialect: Dialect) {
        for hazard in self.candidates(usual, dialect) {
            let holds = self.belief(usual, &hazard).try_lock().and_then(|belief| belief.holds);
            if let Some(mut belief) = self.belief(level, &hazard).try_lock() {
                belief.holds = belief.holds.or(holds);
            }
        }
    }

    /// Steers cases around `hazards` for as long as the result is kept. The evidence for a hang takes minutes to gather.
    pub fn avoid_meanwhile(&self, toolchain: &Toolchain, hazards: &[Hazard]) -> Vec<Arc<Hazard>> {
        let held: Vec<_> = hazards
            .iter()
            .filter(|hazard| hazard.is_avoidable(self.catalog))
            .cloned()
            .map(Arc::new)
            .collect();
        let mut pending = self.pending.lock();
        pending.retain(|(_, hazard)| hazard.strong_count() > 0);
        pending.extend(held.iter().map(|hazard| (toolchain.name.clone(), Arc::downgrade(hazard))));
        held
    }

    /// Takes note of how a variant ended. If it passed with a hazard left in, that is looked at again.
    pub fn observe(
        &self,
        runner: &Runner,
        toolchain: &Toolchain,
        steered: &Steered,
        ending: &Signature,
    ) -> Result<(), InputError> {
        let (passed, dialect) =
            (ending.outcome == Outcome::Correct, steered.avoidance.program.program().dialect);
        if passed || is_trouble(ending.outcome) {
            self.experience(toolchain, dialect)
                .lock()
                .add(steered.avoidance.outline.clone(), (!passed).then(|| ending.clone()));
        }
        let Some(hazard) = &steered.spared else { return Ok(()) };
        let is_proof = self.believed(toolchain, hazard).as_ref() == Some(ending);
        let belief = self.belief(toolchain, hazard);
        let mut belief = belief.lock();
        belief.proofs = if passed { 0 } else { belief.proofs + u32::from(is_proof) };
        drop(belief);
        // A run that is being stopped has no use for the answer.
        let signature = passed.then(|| self.witness(runner, toolchain, hazard).ok()?).flatten();
        signature.map_or(Ok(()), |signature| self.review(toolchain, hazard, &signature))
    }

    /// The hazards that are taken to hold on a toolchain.
    pub fn holding(&self, toolchain: &Toolchain) -> Vec<Arc<Hazard>> {
        let mut hazards = self.store.of_family(&toolchain.family);
        // A witness that is running must not hold up the end of a campaign.
        hazards.retain(|hazard| {
            self.belief(toolchain, hazard).try_lock().is_some_and(|belief| belief.holds == Some(true))
        });
        hazards
    }

    /// How a hazard's witness fails on a toolchain now, if it does.
    pub fn witness(
        &self,
        runner: &Runner,
        toolchain: &Toolchain,
        hazard: &Hazard,
    ) -> Result<Option<Signature>, Cancelled> {
        let belief = self.belief(toolchain, hazard);
        let mut belief = belief.lock();
        if belief.tried.as_ref().is_none_or(|(when, _)| when.elapsed() > FRESH) {
            self.try_witness(runner, toolchain, hazard, &mut belief)?;
        }
        Ok(belief.tried.clone().and_then(|(_, signature)| signature))
    }

    /// Whether a hazard holds on a toolchain, if that is known without running anything.
    pub(crate) fn presumed(&self, toolchain: &Toolchain, hazard: &Hazard) -> Option<bool> {
        self.belief(toolchain, hazard).lock().holds
    }

    /// Whether its witness fails on this very toolchain, whatever is on record. The answer is cached.
    pub(crate) fn measure(
        &self,
        runner: &Runner,
        toolchain: &Toolchain,
        hazard: &Hazard,
    ) -> Result<bool, Cancelled> {
        let key = toolchain.cache_key("witness", &[&hazard.id, &toolchain.can_run().to_string()]);
        if let Some(holds) = runner.cache().get(&key) {
            return Ok(holds);
        }
        let holds = self.witness(runner, toolchain, hazard)?.is_some();
        // Where the machine got in the way, it has not been tried.
        if self.belief(toolchain, hazard).lock().tried.is_some() {
            runner.cache().put(&key, &holds);
        }
        Ok(holds)
    }

    /// What to tell a user of `hazards`: once for each finding, bugs first.
    pub(crate) fn advice(&self, hazards: &[Arc<Hazard>]) -> Vec<Advice> {
        let findings = if hazards.is_empty() { Default::default() } else { self.store.findings(hazards) };
        let mut advice: Vec<_> = hazards.iter().map(|hazard| Advice::of(hazard, &findings)).collect();
        advice.sort_by_key(|one| (one.kind != HazardKind::Bug, one.id.clone(), one.pattern.len()));
        advice.dedup_by(|a, b| a.id == b.id);
        advice
    }

    /// How a hazard is taken to fail on a toolchain, without running anything; `None` where it is off.
    pub fn believed(&self, toolchain: &Toolchain, hazard: &Hazard) -> Option<Signature> {
        let belief = self.belief(toolchain, hazard);
        let belief = belief.lock();
        let seen = belief.tried.clone().and_then(|(_, signature)| signature);
        seen.or_else(|| (belief.holds == Some(true)).then(|| hazard.signature()))
    }

    /// The hazard that a failure is, as far as can be told without running anything.
    pub fn explanation(
        &self,
        toolchain: &Toolchain,
        dialect: Dialect,
        outline: &Outline,
        signature: &Signature,
    ) -> Option<Arc<Hazard>> {
        let fits = |hazard: &Arc<Hazard>| {
            hazard.pattern.matches(outline) && self.believed(toolchain, hazard).as_ref() == Some(signature)
        };
        self.candidates(toolchain, dialect)
            .into_iter()
            .filter(fits)
            .max_by_key(|hazard| hazard.pattern.terms().len())
    }

    /// Keeps a new or wider hazard whose witness has just failed on a toolchain.
    pub fn learn(&self, toolchain: &Toolchain, hazard: Hazard) -> Result<(), InputError> {
        let signature = self.believed(toolchain, &hazard).unwrap_or_else(|| hazard.signature());
        let tried = Some((Instant::now(), Some(signature.clone())));
        *self.belief(toolchain, &hazard).lock() =
            Belief { holds: Some(true), tried, uses: 0, proofs: 0, is_useless: false };
        self.store.learn(hazard.clone())?;
        if hazard.is_avoidable(self.catalog) { self.review(toolchain, &hazard, &signature) } else { Ok(()) }
    }

    /// Narrows a hazard that fails with `signature` on a toolchain, if most of its programs pass there.
    fn review(
        &self,
        toolchain: &Toolchain,
        hazard: &Hazard,
        signature: &Signature,
    ) -> Result<(), InputError> {
        let review =
            self.experience(toolchain, hazard.dialect()).lock().review(hazard, signature, self.catalog);
        self.belief(toolchain, hazard).lock().is_useless = matches!(review, Review::Useless);
        match review {
            Review::Narrowed(narrower) => self.store.learn(*narrower),
            Review::Fair | Review::Useless => Ok(()),
        }
    }

    /// Whether `wider` would take in too many of the programs that have passed on a toolchain.
    pub fn is_too_wide(
        &self,
        toolchain: &Toolchain,
        dialect: Dialect,
        wider: &Pattern,
        signature: &Signature,
    ) -> bool {
        self.experience(toolchain, dialect).lock().is_too_wide(wider, signature)
    }

    fn experience(&self, toolchain: &Toolchain, dialect: Dialect) -> Arc<Mutex<Experience>> {
        self.experience.lock().entry((toolchain.name.clone(), dialect)).or_default().clone()
    }

    fn belief(&self, toolchain: &Toolchain, hazard: &Hazard) -> Arc<Mutex<Belief>> {
        // Anyone's wrapper may share a release's number, so only the project's own hazards are trusted.
        let is_built_in = self.store.is_built_in(hazard);
        let on_record = || is_built_in.then(|| hazard.on_record(&toolchain.record())).flatten();
        let new = || {
            Arc::new(Mutex::new(Belief {
                holds: on_record(),
                tried: None,
                uses: 0,
                proofs: if is_built_in { PROOFS } else { 0 },
                is_useless: false,
            }))
        };
        self.beliefs.lock().entry((toolchain.name.clone(), hazard.id.clone())).or_insert_with(new).clone()
    }

    fn try_witness(
        &self,
        runner: &Runner,
        toolchain: &Toolchain,
        hazard: &Hazard,
        belief: &mut Belief,
    ) -> Result<(), Cancelled> {
        let (mut failure, mut recorded) = (None, hazard.clone());
        if let Some(witness) = hazard.witness(self.catalog) {
            let usual = run_limits(toolchain, &[&witness]).start;
            let run_limit =
                Some(if hazard.outcome == Outcome::Hang { usual.min(hang_wait(toolchain)) } else { usual });
            // A witness is small, so a compiler that is still at it by then is stuck.
            let build_limit =
                (hazard.outcome == Outcome::CompileTimeout).then(|| toolchain.limits().compile / 12);
            let rig = Rig { run_limit, build_limit, ..Rig::watching_for(runner, toolchain, hazard.outcome) };
            let study =
                Study { rig, catalog: self.catalog, signature: &hazard.signature(), runs: hazard.runs };
            let ending = study.ending(&witness)?;
            if matches!(ending.outcome, Outcome::Environment | Outcome::HostFallback) {
                return Ok(());
            }
            // Nobody should wait for this at each start, so the project does it for its own.
            if hazard.provisional
                && ending == *study.signature
                && !self.store.is_built_in(hazard)
                && let Some(lesson) = study.lesson(&witness)?
            {
                recorded = hazard.relearnt(lesson);
            }
            failure = Some(ending).filter(|ending| is_alike(ending.outcome, hazard.outcome));
        }
        let holds = failure.is_some();
        (belief.holds, belief.tried) = (Some(holds), Some((Instant::now(), failure)));
        recorded.record(&toolchain.record(), holds);
        if recorded != *hazard {
            self.store.remember(&recorded);
            self.store.take_in(recorded, true);
        }
        Ok(())
    }
}

fn is_trouble(outcome: Outcome) -> bool {
    outcome.is_failure() || outcome.is_refusal()
}

/// Whether two outcomes are trouble of one sort: a refusal, a compiler that breaks down, or a run
/// that goes wrong. A witness that fails in another sort shows another bug, which must be found.
fn is_alike(a: Outcome, b: Outcome) -> bool {
    is_trouble(a) && (a.is_refusal(), a.executed()) == (b.is_refusal(), b.executed())
}
