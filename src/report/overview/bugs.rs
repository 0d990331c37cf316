//! The findings of several folders, with the copies of each bug as one.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, HashSet},
};

use serde::Serialize;

use super::{Column, InputFolder, PriorArt, pool::SupportPool};
use crate::{
    base::{self, InputError},
    finding::{
        self, BugStatus, Corpus, Entry, FINDINGS, Finding, Likeness, Row, SET_ASIDE, SetAside, Standing,
        Tracking, Translation,
    },
    grammar::Catalog,
    ir::Dialect,
    run::Outcome,
};

/// Where a report keeps a page and a folder for each reproducer.
pub(crate) const PAGES: &str = "pages";

/// One distinct bug.
#[derive(Debug, Serialize)]
pub(crate) struct Bug {
    pub id: String,
    /// The ids of all its copies.
    pub ids: BTreeSet<String>,
    pub title: String,
    pub new: bool,
    pub outcome: Outcome,
    pub message: String,
    pub dialect: Dialect,
    pub status: BugStatus,
    pub ticket: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<SetAside>,
    /// When the first copy was found.
    pub found: String,
    pub family: String,
    /// The toolchains on which any of its reproducers fails.
    pub affected: BTreeSet<String>,
    /// The toolchains of other families that are correct on the first reproducer.
    pub witnesses: BTreeSet<String>,
    pub cells: usize,
    /// Never empty. A campaign's own come first: the best witnessed, and then the shortest.
    pub reproducers: Vec<Reproducer>,
}

/// One program that shows a bug. Rows are merged only among copies of the very same program.
#[derive(Debug, Serialize)]
pub(crate) struct Reproducer {
    /// The name of its page and folder in the report, which needs no quoting anywhere.
    pub page: String,
    /// The folders of its copies.
    pub copies: Vec<String>,
    /// What the case that it was reduced from did on each toolchain that ran the same variant.
    pub original: BTreeMap<String, Outcome>,
    #[serde(skip)]
    pub finding: Finding,
    /// The position of the campaign that `finding` came from, unless that is the corpus.
    #[serde(skip)]
    pub campaign: Option<usize>,
}

impl Bug {
    /// The reproducer that stands for it.
    pub(crate) fn finding(&self) -> &Finding {
        &self.reproducers[0].finding
    }

    /// Its place among bugs, the worst first: what nobody notices comes before what stops a build.
    pub(crate) fn gravity(&self) -> (bool, usize) {
        use Outcome::*;
        let order = [WrongAnswer, Hang, Crash, RunError, Ice, CompileTimeout, LinkError, Rejected];
        (
            self.status == BugStatus::Fixed,
            order.iter().position(|other| *other == self.outcome).unwrap_or(order.len()),
        )
    }

    /// Whether a campaign or a matrix has shown a toolchain to have it.
    pub(crate) fn strikes(&self, column: &Column) -> bool {
        let is_here = |row: &Row| {
            (&row.toolchain.name, &row.toolchain.release) == (&column.record.name, &column.record.release)
        };
        let mut rows = self.reproducers.iter().flat_map(|own| own.finding.rows(Standing::Incorrect));
        !column.bugs.is_disjoint(&self.ids) || rows.any(is_here)
    }

    /// Its page, from the top of the report.
    pub(crate) fn page(&self) -> String {
        self.reproducers[0].address()
    }

    /// The dialects in which it is known to show.
    pub(crate) fn dialects(&self) -> BTreeSet<Dialect> {
        self.reproducers.iter().flat_map(Reproducer::dialects).collect()
    }
}

impl Reproducer {
    /// Its page, from the top of the report.
    pub(crate) fn address(&self) -> String {
        format!("{PAGES}/{}.html", self.page)
    }

    /// Its own dialect, and that of its translation if that fails too.
    pub(crate) fn dialects(&self) -> impl Iterator<Item = Dialect> {
        let fails = |other: &&Translation| other.matrix.iter().any(|row| row.standing == Standing::Incorrect);
        let other = self.finding.translation.iter().filter(fails).map(|other| other.listing.dialect);
        [self.finding.reproducer.dialect].into_iter().chain(other)
    }
}

/// A finding's folder, and the position of the campaign that has it; none for the corpus.
struct Instance {
    entry: Entry,
    campaign: Option<usize>,
}

/// The campaigns' bugs in the order of a report, and then the corpus's other entries. `pool` takes their support files.
pub(super) fn gather(
    campaigns: &[InputFolder],
    known: PriorArt<'_>,
    pool: &mut SupportPool,
    warnings: &mut Vec<String>,
) -> Result<[Vec<Bug>; 2], InputError> {
    let mut copies = read(campaigns, known, pool, warnings)?;
    share_rows(&mut copies);
    copies.sort_by_cached_key(|Instance { entry: Entry { finding, .. }, campaign }| {
        let evidence =
            (finding.set_aside.is_some(), campaign.is_none(), Reverse(finding.witnesses().count()));
        (evidence, finding.reproducer.lines(), finding.found.clone())
    });
    let mut pages = HashSet::new();
    let groups = twins(&copies);
    // Each copy moves into its bug, so that no finding is in memory twice.
    let mut copies = Vec::from_iter(copies.into_iter().map(Some));
    let mut take = |group: BTreeSet<usize>| group.into_iter().filter_map(|at| copies[at].take()).collect();
    let mut bugs: Vec<_> = groups.into_iter().map(|group| bug(take(group), known, &mut pages)).collect();
    bugs.sort_by_cached_key(|bug| (!bug.new, bug.gravity(), Reverse(bug.found.clone()), bug.id.clone()));
    let ids: HashSet<_> = bugs.iter().flat_map(|bug| &bug.ids).collect();
    let others = copies.into_iter().flatten().filter(|copy| !ids.contains(&copy.entry.finding.id));
    let others = others.map(|copy| bug(vec![copy], known, &mut pages)).collect();
    Ok([bugs, others])
}

/// The positions of the copies of each bug that a campaign has.
fn twins(copies: &[Instance]) -> Vec<BTreeSet<usize>> {
    let catalog = Catalog::builtin();
    let mut groups: BTreeMap<_, Vec<Vec<(usize, Likeness<'_>)>>> = BTreeMap::new();
    // The corpus's entries come last and start no group, so that they are not compared among themselves.
    let (own, kept): (Vec<_>, Vec<_>) =
        copies.iter().enumerate().partition(|(_, copy)| copy.campaign.is_some());
    for (at, Instance { entry: Entry { finding, .. }, campaign }) in own.into_iter().chain(kept) {
        let (kin, likeness) =
            (groups.entry(finding::kinship(finding)).or_default(), Likeness::of(finding, &catalog));
        match kin.iter_mut().find(|group| group.iter().any(|(_, other)| other.is_same_bug(&likeness))) {
            Some(group) => group.push((at, likeness)),
            None if campaign.is_some() => kin.push(vec![(at, likeness)]),
            None => {}
        }
    }
    groups.into_values().flatten().map(|group| group.into_iter().map(|(at, _)| at).collect()).collect()
}

/// A damaged finding is left out with a warning, unless its folder then has nothing to show.
fn read(
    campaigns: &[InputFolder],
    known: PriorArt<'_>,
    pool: &mut SupportPool,
    warnings: &mut Vec<String>,
) -> Result<Vec<Instance>, InputError> {
    let mut copies = Vec::new();
    let mut read_all = |entries: &mut dyn Iterator<Item = Result<Entry, InputError>>, campaign| {
        let mut damage = Vec::new();
        let before = copies.len();
        for entry in entries {
            match entry {
                Ok(mut entry) => {
                    pool.take_from(&mut entry.finding);
                    copies.push(Instance { entry, campaign });
                }
                Err(error) => damage.push(error),
            }
        }
        warnings.extend(damage.iter().map(|error| format!("{error}; this finding is left out")));
        (copies.len() - before, damage)
    };
    for (position, InputFolder { path, manifest, is_built_in, .. }) in campaigns.iter().enumerate() {
        let mut entries = Vec::from_iter(Entry::is_folder(path).then(|| Entry::read(path)));
        if *is_built_in {
            entries.extend(Corpus::built_in(path).each()?);
        }
        let parents = [path.clone(), path.join(FINDINGS), path.join(SET_ASIDE)];
        let stored = parents.iter().map(|parent| Entry::one_by_one(parent)).collect::<Result<Vec<_>, _>>()?;
        let (count, damage) =
            read_all(&mut entries.into_iter().chain(stored.into_iter().flatten()), Some(position));
        if count == 0 && manifest.is_none() {
            let empty = || InputError::new(path, "this folder holds no campaign and no finding");
            return Err(damage.into_iter().next().unwrap_or_else(empty));
        }
    }
    if let Some(corpus) = known.corpus {
        read_all(&mut corpus.each()?.into_iter(), None);
    }
    Ok(copies)
}

/// Gives each copy the rows of all with its program, whichever bug those are about.
fn share_rows(copies: &mut [Instance]) {
    let mut by_text: BTreeMap<String, Vec<&mut Finding>> = BTreeMap::new();
    for Instance { entry: Entry { finding, .. }, .. } in copies {
        let text = base::digest(finding.reproducer.files().map(|file| &file.text));
        by_text.entry(text).or_default().push(finding);
    }
    for alike in by_text.into_values().filter(|alike| alike.len() > 1) {
        let originals: Vec<Finding> = alike.iter().map(|finding| (**finding).clone()).collect();
        for finding in alike {
            *finding = finding::with_rows_of(finding, &originals);
        }
    }
}

fn bug(copies: Vec<Instance>, known: PriorArt<'_>, pages: &mut HashSet<String>) -> Bug {
    let findings = || copies.iter().map(|copy| &copy.entry.finding);
    // The corpus is where a user keeps a bug's status.
    let is_tracked = |tracking: &Tracking| tracking.status != BugStatus::Open || tracking.note.is_some();
    let tracked = copies.iter().filter(|copy| is_tracked(&copy.entry.finding.tracking));
    let tracked = tracked
        .min_by_key(|copy| {
            (copy.entry.finding.tracking.status == BugStatus::Open, copy.entry.is_built_in(), copy.campaign)
        })
        .unwrap_or(&copies[0]);
    let tracking = &tracked.entry.finding.tracking.clone();
    let name = |row: &Row| row.toolchain.name.clone();
    let found = findings().map(|finding| finding.found.clone()).min().unwrap_or_default();
    let ids = findings().map(|finding| finding.id.clone()).collect();
    let affected = findings().flat_map(|finding| finding.rows(Standing::Incorrect)).map(name).collect();
    let cells = copies.iter().flat_map(|copy| copy.entry.cell_names()).collect::<HashSet<_>>().len();
    let is_kept = copies.iter().any(|copy| copy.campaign.is_none());

    let mut reproducers: Vec<Reproducer> = Vec::new();
    for Instance { entry: Entry { folder, mut finding }, campaign } in copies {
        let folder = folder.display().to_string();
        if let Some(same) =
            reproducers.iter_mut().find(|known| finding::is_same_program(&known.finding, &finding))
        {
            same.copies.push(folder);
            // One machine's doubt about a program holds on all.
            same.finding.set_aside = same.finding.set_aside.take().or(finding.set_aside);
        } else {
            finding.tracking.follow(tracking);
            let page = page_name(&finding.id, pages);
            reproducers.push(Reproducer {
                page,
                copies: vec![folder],
                original: BTreeMap::new(),
                finding,
                campaign,
            });
        }
    }
    reproducers.sort_by_key(|reproducer| reproducer.finding.set_aside.is_some());

    let first = &reproducers[0].finding;
    let is_old = humantime::parse_rfc3339(&found).is_ok_and(|found| Some(found) < known.before);
    Bug {
        id: first.id.clone(),
        ids,
        title: first.title.clone(),
        new: !is_old && !is_kept && tracking.status == BugStatus::Open && first.set_aside.is_none(),
        outcome: first.outcome,
        message: first.message.clone(),
        dialect: first.reproducer.dialect,
        status: tracking.status,
        ticket: first.tracking.ticket.clone(),
        reason: first.set_aside.clone(),
        found,
        family: first.family().to_owned(),
        affected,
        witnesses: first.witnesses().chain(first.routine_witnesses()).map(name).collect(),
        cells,
        reproducers,
    }
}

fn page_name(id: &str, taken: &mut HashSet<String>) -> String {
    let plain = |c: char| if c.is_ascii_alphanumeric() || c == '-' { c.to_ascii_lowercase() } else { '_' };
    let stem: String = id.chars().map(plain).take(120).collect();
    let (mut name, mut number) = (stem.clone(), 1);
    while !taken.insert(name.clone()) {
        number += 1;
        name = format!("{stem}.{number}");
    }
    name
}
