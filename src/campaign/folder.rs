//! Opens a campaign's folder, and works out from it what is left to do.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    path::Path,
    time::SystemTime,
};

use super::{
    Campaign, CampaignError, Tally,
    backlog::{Backlog, Waiting},
    masks::{MASKS, Masks},
    plan::{Plan, Stream},
    seeds::Seeds,
};
use crate::{
    base::{self, InputError},
    emit,
    generate::{CaseId, generate},
    grammar::Catalog,
    ir::Dialect,
    journal::{CELLS, DECISIONS, Journal, Lock, Manifest, Ruling, StratumRecord, read_cells, read_journals},
    run::{Cell, Outcome},
    toolchain::Toolchain,
};

const DEFAULT_STRATUM: &str = "all";
/// The built-in stratum whose cases stand for the generator.
const SAMPLED_STRATUM: &str = "core";
/// A stratum with this share of large cases takes too long to sample.
const MOSTLY_LARGE: f64 = 0.25;

/// The files of one shard, open for writing.
pub(super) struct Folder {
    pub cells: Journal,
    pub decisions: Journal,
    pub masks: Journal,
    pub lock: Lock,
}

/// Where a campaign stands.
pub(super) struct Standing {
    pub manifest: Manifest,
    pub plan: Plan,
    pub tally: Tally,
    pub backlog: Backlog,
    pub masks: Masks,
    /// The probes whose failures have been decided, each with its toolchain.
    pub decided_probes: HashSet<(String, String)>,
}

/// The seeds that a campaign is to run, by stratum and dialect.
type Wanted = BTreeMap<(String, Dialect), Seeds>;

/// What earlier runs did with the seeds of one stratum and dialect, by toolchain.
struct History {
    wanted: Seeds,
    done: Vec<Seeds>,
    decided: Vec<Seeds>,
}

impl Folder {
    pub fn open(campaign: Campaign<'_>) -> Result<(Self, Standing), CampaignError> {
        let (out, shard) = (&campaign.options.out, campaign.options.shard);
        let (manifest, wanted) = campaign.selection()?;
        let lock = Lock::take(out, shard, campaign.runner.cancel())?;
        let extended = |manifest: Manifest| match Manifest::read(out)? {
            Some(known) => known.extend(manifest).map_err(|changes| changed(out, changes)),
            None => Ok(manifest),
        };
        extended(manifest.clone())?.write(out, shard)?;
        // Of two shards that began at once with different compilers, at least one now sees it.
        extended(manifest.clone())?;

        let open = |stem| Journal::open(out, stem, shard);
        let mut folder = Self { cells: open(CELLS)?, decisions: open(DECISIONS)?, masks: open(MASKS)?, lock };
        let standing = folder.read(campaign, manifest, wanted)?;
        Ok((folder, standing))
    }

    fn read(
        &mut self,
        campaign: Campaign<'_>,
        manifest: Manifest,
        wanted: Wanted,
    ) -> Result<Standing, InputError> {
        let (out, shard) = (&campaign.options.out, campaign.options.shard);
        let names: Vec<_> = campaign.toolchains.iter().map(|toolchain| toolchain.name.clone()).collect();
        let none = || vec![Seeds::default(); names.len()];
        let mut histories: HashMap<_, _> = wanted
            .into_iter()
            .map(|(key, wanted)| (key, History { wanted, done: none(), decided: none() }))
            .collect();
        let locate = |case: &str, toolchain: &str| {
            let CaseId { stratum, dialect, seed } = case.parse().ok()?;
            let toolchain = names.iter().position(|name| name == toolchain)?;
            shard.owns(seed).then_some(((stratum, dialect), seed, toolchain))
        };

        let (mut masks, mut decided_probes) = (Masks::default(), HashSet::new());
        warn(read_journals(out, MASKS, |mask| masks.add(mask))?);
        warn(read_journals(out, DECISIONS, |ruling: Ruling| {
            if let Some((key, seed, toolchain)) = locate(&ruling.case, &ruling.toolchain)
                && let Some(history) = histories.get_mut(&key)
            {
                history.decided[toolchain].insert(seed);
                masks.count(&ruling.decision, &ruling.toolchain, key.1);
            } else if ruling.case.parse::<CaseId>().is_err() {
                decided_probes.insert((ruling.case, ruling.toolchain));
            }
        })?);
        let (mut tally, mut backlog, mut has_spoilt_cells) =
            (Tally::new(names.clone()), Backlog::default(), false);
        warn(read_journals(out, CELLS, |cell: Cell| {
            let Some((key, seed, toolchain)) = locate(&cell.case, &cell.toolchain) else { return };
            if cell.outcome == Outcome::Environment {
                has_spoilt_cells = true;
            } else if let Some(history) = histories.get_mut(&key)
                && history.wanted.contains(seed)
                && history.done[toolchain].insert(seed)
            {
                tally.add(&key.0, toolchain, &cell);
                masks.observe(toolchain, key.1, &cell);
                if cell.outcome.is_failure() && !history.decided[toolchain].contains(seed) {
                    backlog.push(Waiting { cell, dialect: key.1, toolchain, probe: None });
                }
            }
        })?);
        if has_spoilt_cells {
            self.cells.remove(|cell: Cell| cell.outcome == Outcome::Environment)?;
        }

        let mut streams: BTreeMap<Dialect, Vec<Stream>> = BTreeMap::new();
        for ((stratum, dialect), history) in BTreeMap::from_iter(histories) {
            let weight = manifest.strata[&stratum].weight;
            streams.entry(dialect).or_default().push(Stream::new(
                stratum,
                weight,
                history.wanted,
                history.done,
                shard,
            ));
        }
        Ok(Standing { manifest, plan: Plan::new(streams, shard), tally, backlog, masks, decided_probes })
    }
}

impl Campaign<'_> {
    /// The manifest and the cases that the options ask for.
    fn selection(self) -> Result<(Manifest, Wanted), CampaignError> {
        let options = self.options;
        let model = options.like.as_deref().map(read_model).transpose()?;
        let named = match &model {
            _ if !options.strata.is_empty() => options.strata.clone(),
            Some((manifest, _)) => manifest.strata.iter().map(|(name, s)| (name.clone(), s.weight)).collect(),
            None => vec![(DEFAULT_STRATUM.to_owned(), 1)],
        };
        let mut strata = BTreeMap::new();
        for (name, weight) in named {
            let stratum = self.catalog.stratum(&name).map_err(CampaignError::Options)?;
            let is_quick = stratum.sizes.large_share < MOSTLY_LARGE;
            let samples = is_quick.then(|| sample_digest(self.catalog, &stratum.name));
            let digest = base::digest([stratum.digest()].into_iter().chain(samples));
            strata.insert(stratum.name.clone(), StratumRecord { digest, weight });
        }
        let dialects = self.dialects()?;
        let manifest = Manifest {
            version: Manifest::VERSION,
            offsmith: env!("CARGO_PKG_VERSION").to_owned(),
            started: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
            generator: sample_digest(&Catalog::builtin(), SAMPLED_STRATUM),
            grammar: self.catalog.digest(),
            strata,
            toolchains: self.toolchains.iter().map(Toolchain::record).collect(),
            features: self.catalog.all_features().iter().map(|feature| feature.name.clone()).collect(),
        };

        let keys = manifest.strata.keys().flat_map(|stratum| dialects.iter().map(|d| (stratum.clone(), *d)));
        let (Some((theirs, cases)), Some(like)) = (model, &options.like) else {
            let seeds = Seeds::from(options.seeds.clone().unwrap_or(1..=u64::MAX));
            let wanted = keys.map(|key| (key, seeds.clone())).collect();
            return Ok((manifest, wanted));
        };
        // Another machine's compilers may differ under the same names; its cases may not.
        Manifest { toolchains: Vec::new(), ..theirs }.extend(manifest.clone()).map_err(|changes| {
            CampaignError::Options(format!("the cases of {} cannot be made here: {changes}", like.display()))
        })?;
        let range = options.seeds.clone().unwrap_or(0..=u64::MAX);
        let wanted: Wanted =
            keys.filter_map(|key| Some((key.clone(), cases.get(&key)?.within(&range)))).collect();
        if wanted.values().all(|seeds| seeds.first_from(0).is_none()) {
            return Err(CampaignError::Options(format!("{} has no such cases", like.display())));
        }
        Ok((manifest, wanted))
    }

    /// Those asked for that some toolchain has.
    fn dialects(self) -> Result<Vec<Dialect>, CampaignError> {
        let asked = if self.options.dialects.is_empty() { &Dialect::ALL[..] } else { &self.options.dialects };
        let (had, lacking): (Vec<_>, Vec<_>) = asked
            .iter()
            .partition(|dialect| self.toolchains.iter().any(|toolchain| toolchain.supports(**dialect)));
        let names: Vec<_> = lacking.iter().map(Dialect::to_string).collect();
        let complaint = format!("no toolchain in use builds {}", names.join(" or "));
        if had.is_empty() {
            return Err(CampaignError::Options(complaint));
        }
        if !lacking.is_empty() && !self.options.dialects.is_empty() {
            eprintln!("warning: {complaint}");
        }
        Ok(had)
    }
}

/// The manifest and cases of the campaign that `--like` names.
fn read_model(folder: &Path) -> Result<(Manifest, Wanted), InputError> {
    let manifest = Manifest::read(folder)?.ok_or_else(|| InputError::new(folder, "it holds no campaign"))?;
    let mut cases = Wanted::new();
    warn(read_cells(folder, |cell| {
        if let Ok(CaseId { stratum, dialect, seed }) = cell.case.parse() {
            cases.entry((stratum, dialect)).or_default().insert(seed);
        }
    })?);
    Ok((manifest, cases))
}

/// A digest of sample cases, which tells generators apart when their release numbers do not.
fn sample_digest(catalog: &Catalog, stratum: &str) -> String {
    let case = |dialect, seed| generate(catalog, &CaseId { stratum: stratum.to_owned(), dialect, seed });
    let samples = Dialect::ALL.into_iter().flat_map(|dialect| [case(dialect, 1), case(dialect, 2)]);
    base::digest(samples.flatten().flat_map(|case| emit::standalone(&case)).map(|file| file.text))
}

fn changed(folder: &Path, changes: String) -> CampaignError {
    CampaignError::Changed { folder: folder.to_owned(), changes }
}

fn warn(damage: Vec<InputError>) {
    damage.iter().for_each(|error| eprintln!("warning: {error}"));
}
