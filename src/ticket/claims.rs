//! What a ticket says for and against its finding.

use std::collections::BTreeSet;

use super::{Ticket, subject::uses_device};
use crate::{
    finding::{
        BugStatus, Citation, Row, SetAside, Standing,
        pages::words::{self, CATALOG},
        release_order,
    },
    ir::{Meaning, Trait},
    run::Outcome,
    toolchain::{Memory, Target, ToolchainRecord},
};

/// How much a rule has to do with a failure, the most first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Relevance {
    /// The control that the ticket shows takes its clause away.
    CuredClause,
    BlamedClause,
    BlamedConstruct,
    /// It says what is mapped or attached when the program runs.
    State,
    BlamedData,
    Slight,
}

/// Such as `LLVM 22.1.8`.
fn compiler(toolchain: &ToolchainRecord) -> String {
    format!("{} {}", words::vendor(&toolchain.family), toolchain.release)
}

impl Ticket {
    /// The releases of its family with one standing, in order.
    pub(super) fn releases(&self, standing: Standing) -> Vec<&str> {
        let all = self.finding.standing_by_release().into_iter();
        all.filter(|(_, own)| *own == standing).map(|(release, _)| release).collect()
    }

    /// The rule that most likely decides and, for a failure at run time, a second one about the state of the data.
    pub(crate) fn rules(&self) -> Vec<&Citation> {
        let finding = &self.finding;
        let control = words::best_control(finding, &self.row).map(|(_, control)| control);
        let change = control.map(|control| words::changed_lines(finding, control)).unwrap_or_default();
        let has = |sign: char, word: &str| {
            let mut lines = change.iter().filter(|line| line.starts_with(sign));
            lines.any(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_').any(|own| own == word))
        };
        let is_cured_by_a_clause = finding.controls.iter().any(|control| control.kind.starts_with("add "));
        let cited = finding.legality.rules.iter().filter(|rule| rule.section.starts_with("Open"));
        let mut ranked = Vec::from_iter(cited.map(|rule| {
            let is_cause = finding.causes.iter().any(|causes| causes.contains(&rule.feature));
            let is_changed =
                rule.feature.rsplit(['.', '-']).next().is_some_and(|word| has('-', word) && !has('+', word));
            let relevance = match CATALOG.feature(&rule.feature).map(|feature| (feature, feature.meaning)) {
                Some((_, Meaning::Trait(Trait::Combined | Trait::SeparateMemory))) => Relevance::Slight,
                Some((_, Meaning::Trait(Trait::ImplicitData | Trait::ImpliedMap)))
                    if !is_cured_by_a_clause =>
                {
                    Relevance::Slight
                }
                Some((_, Meaning::Trait(shown)))
                    if shown > Trait::SeparateMemory && !self.shows_in_build() =>
                {
                    Relevance::State
                }
                Some((feature, _)) if feature.is_clause() && is_changed => Relevance::CuredClause,
                Some((feature, _)) if feature.is_clause() && is_cause => Relevance::BlamedClause,
                Some((_, Meaning::Construct(_))) if is_cause => Relevance::BlamedConstruct,
                None if is_cause => Relevance::BlamedClause,
                _ if is_cause => Relevance::BlamedData,
                _ => Relevance::Slight,
            };
            let is_general = CATALOG.feature(&rule.feature).is_some_and(|feature| feature.essential);
            (relevance, !is_changed, is_general, rule)
        }));
        // Of equals the first counts, as triage has put the causes in front.
        ranked.sort_by_key(|&(relevance, is_kept, is_general, _)| (relevance, is_kept, is_general));
        let Some((first, rest)) = ranked.split_first() else { return Vec::new() };
        let with = |wanted| rest.iter().find(|(relevance, ..)| *relevance == wanted);
        let second =
            with(Relevance::State).or(with(Relevance::BlamedClause)).filter(|_| !self.shows_in_build());
        [first].into_iter().chain(second).map(|(.., rule)| *rule).collect()
    }

    /// What other code bases, and other levels of optimisation, make of the program.
    pub(super) fn support(&self) -> Vec<String> {
        let mut sentences = Vec::new();
        let witnesses = || self.finding.witnesses().chain(self.finding.routine_witnesses());
        let merit = |row: &&Row| {
            (row.outcome == Outcome::Correct, row.toolchain.target, release_order(&row.toolchain.release))
        };
        let families = BTreeSet::from_iter(witnesses().map(|row| &row.toolchain.family));
        for family in families {
            let Some(row) = witnesses().filter(|row| row.toolchain.family == *family).max_by_key(merit)
            else {
                continue;
            };
            let how = match row.toolchain.target {
                _ if self.shows_in_build() || row.outcome != Outcome::Correct => "compiles it".to_owned(),
                Target::Host => "runs it correctly on the host".to_owned(),
                Target::Cpu => "runs it correctly on a CPU with separate memory".to_owned(),
                _ => format!("runs it correctly on {}", gpu(&row.toolchain)),
            };
            let is_direct = self.finding.witnesses().any(|other| other == row);
            let form =
                if is_direct { "" } else { ", with routines in place of `init`, `set` and `shutdown`" };
            sentences.push(format!("{} {how}{form}.", compiler(&row.toolchain)));
        }
        if let Some(optimisation) = &self.finding.optimisation {
            let list = |standing| {
                words::and(optimisation.levels_with(standing).iter().map(|level| format!("`{level}`")))
            };
            let (fails, passes) = (list(Standing::Incorrect), list(Standing::Correct));
            let passes = if passes.is_empty() { passes } else { format!(", and not at {passes}") };
            sentences.extend((!fails.is_empty()).then(|| format!("It fails at {fails}{passes}.")));
            sentences.extend(optimisation.culprit_sentence());
        }
        sentences
    }

    /// What a reader should know before trusting it.
    pub(crate) fn weaknesses(&self) -> Vec<String> {
        let finding = &self.finding;
        let (dialect, needs) = (finding.reproducer.dialect, &finding.reproducer.needs);
        let called = |name: &str| {
            CATALOG
                .feature(name)
                .and_then(|feature| feature.in_words(dialect))
                .unwrap_or("something".to_owned())
        };
        let claimed = self.compiler().and_then(|compiler| compiler.claimed);
        let too_new = needs.version.as_ref().zip(claimed).filter(|((version, _), claimed)| version > claimed);
        let reproduction = &finding.reproduction;
        let model = dialect.model();
        let lack = finding.set_aside.iter().find_map(|reason| match reason {
            SetAside::Unsupported(lack) => {
                Some(format!("This is a request for a feature rather than a bug: {lack}."))
            }
            _ => None,
        });
        let weaknesses = [
            lack,
            needs.extension.as_ref().map(|name| format!("It uses {}, which is an extension of the language.", called(name))),
            too_new.map(|((version, name), claimed)| {
                format!("It relies on {}, which came with {model} {version}; this compiler claims {claimed}.", called(name))
            }),
            reproduction.is_flaky().then(|| {
                format!("It does not fail every time: {} of {} runs did.", reproduction.failures, reproduction.runs)
            }),
            (!finding.legality.oracle)
                .then(|| "The program was reduced from an application, and tests rather than a proof say that it is legal.".to_owned()),
            (finding.witnesses().chain(finding.routine_witnesses()).next().is_none())
                .then(|| "No independent compiler has confirmed that the program is valid.".to_owned()),
            finding.controls.is_empty().then(|| "No small change was found that makes it pass.".to_owned()),
            self.gpu_result(),
            self.shared_library(),
            finding.tracking.fixed_in.as_ref().map(|_| "It is already fixed in a later release, so this asks for a backport.".to_owned()),
            (finding.tracking.status == BugStatus::Disputed).then(|| "An earlier report of it was disputed.".to_owned()),
        ];
        weaknesses.into_iter().flatten().collect()
    }

    /// For a failure that only the CPU device has shown, what a GPU does.
    fn gpu_result(&self) -> Option<String> {
        let is_kin =
            |row: &&Row| row.toolchain.target.is_gpu() && row.toolchain.family == self.row.toolchain.family;
        let mut gpus = self.finding.matrix.iter().filter(is_kin);
        Some(match gpus.rfind(|row| row.outcome.executed()) {
            _ if !self.needs_cpu_device() => return None,
            None => "It has not been run on a real GPU.".to_owned(),
            Some(row) if row.standing == Standing::Incorrect => return None,
            Some(row) if row.standing == Standing::Correct => {
                format!("On {} it passed.", gpu(&row.toolchain))
            }
            Some(row) => format!(
                "On {} it fails in another way: `{}`.",
                gpu(&row.toolchain),
                row.message.replace('`', "'")
            ),
        })
    }

    /// Distributions give all their releases the newest run-time library, so an older one may be blamed for its bug.
    fn shared_library(&self) -> Option<String> {
        let libgomp = |row: &Row| {
            Some(row.toolchain.libraries.iter().find(|(path, _)| path.contains("libgomp.so"))?.1.clone())
        };
        let sharing = |row: &Row| {
            let has_it = |release: &&str| {
                self.affected()
                    .any(|other| other.toolchain.release == *release && libgomp(other) == libgomp(row))
            };
            Vec::from_iter(self.releases(Standing::Incorrect).into_iter().filter(has_it))
        };
        let most = self.affected().filter(|row| libgomp(row).is_some()).map(sharing).max_by_key(Vec::len)?;
        let [first, .., last] = most[..] else { return None };
        let is_regression = self.finding.tracking.last_good.is_some();
        (!self.shows_in_build() && (is_regression || self.row.message.starts_with("libgomp:")))
            .then(|| format!("Releases {first} to {last} were run with one and the same libgomp."))
    }

    /// Where the failure was seen, for a sentence that starts with the compiler.
    pub(super) fn place(&self) -> String {
        let toolchain = &self.row.toolchain;
        match toolchain.target {
            _ if self.shows_in_compilation() => String::new(),
            Target::Host => "; no offload device is needed".to_owned(),
            _ if !self.may_offload() => ", although it offloads nothing".to_owned(),
            _ if self.finding.outcome.is_build_failure() => {
                " while it builds for an offload device".to_owned()
            }
            _ if uses_device(&self.row) => " on a device with separate memory".to_owned(),
            Target::Cpu => " when it offloads to the CPU".to_owned(),
            _ => format!(" on {}", gpu(toolchain)),
        }
    }
}

fn gpu(toolchain: &ToolchainRecord) -> String {
    let memory = Some(toolchain.memory).filter(|memory| *memory != Memory::Separate);
    let memory = memory.map(|memory| format!(" with {memory} memory")).unwrap_or_default();
    toolchain
        .gpu
        .as_ref()
        .map_or(format!("a GPU ({}){memory}", toolchain.target), |model| format!("an {model}{memory}"))
}
