//! A stratum's coverage of its features, for the terminal.

use std::{cmp::Reverse, collections::BTreeMap};

use super::numbers::percent;
use crate::generate::Coverage;

/// How many of the rarest features are named.
const RAREST: usize = 8;

/// The figures under `title`, then what is missing.
pub(crate) fn coverage_text(title: &str, coverage: &Coverage) -> String {
    let statistics = &coverage.statistics;
    let mut features: Vec<_> =
        coverage.features().map(|(feature, cases)| (cases, feature.name.as_str())).collect();
    features.sort_unstable();
    let (absent, present) = features.split_at(features.partition_point(|(cases, _)| *cases == 0));
    let absent: Vec<_> = absent.iter().map(|(_, name)| *name).collect();

    // A pair goes under its rarer feature, which is the likelier cause.
    let rank: BTreeMap<_, _> = features.iter().enumerate().map(|(rank, (_, name))| (*name, rank)).collect();
    let mut missing = BTreeMap::<usize, Vec<&str>>::new();
    let mut pairs = 0;
    for (pair, cases) in coverage.pairs() {
        pairs += 1;
        if cases == 0 {
            let mut names = pair.map(|feature| feature.name.as_str());
            names.sort_by_key(|name| rank[name]);
            missing.entry(rank[names[0]]).or_default().push(names[1]);
        }
    }
    let met = pairs - missing.values().map(|partners| partners.len() as u64).sum::<u64>();
    let (discards, rollbacks) = (&statistics.discards, &statistics.rollbacks);
    let rolled_back = rollbacks.values().sum();

    let mut lines = vec![
        format!("{title}: {} cases", coverage.cases),
        format!("  features     {}", share(present.len() as u64, features.len() as u64)),
        format!("  pairs        {}", share(met, pairs)),
        format!("  rarest       {}", counted(present.iter().take(RAREST).copied())),
        format!("  discarded    {}{}", share(discards.values().sum(), statistics.programs), causes(discards)),
        format!("  rolled back  {}{}", share(rolled_back, rolled_back + statistics.steps), causes(rollbacks)),
    ];
    if !absent.is_empty() {
        lines.push(format!("  missing, with all their pairs: {}", absent.join(" ")));
    }
    for (rank, partners) in missing.range(absent.len()..) {
        lines.push(format!("  missing with {}: {}", features[*rank].1, partners.join(" ")));
    }
    lines.join("\n") + "\n"
}

fn share(part: u64, whole: u64) -> String {
    format!("{part} of {whole} ({})", percent(part, whole.max(1)))
}

fn counted<'a>(counts: impl Iterator<Item = (u64, &'a str)>) -> String {
    counts.map(|(count, name)| format!("{name} {count}")).collect::<Vec<_>>().join(", ")
}

/// The commonest first.
fn causes(counts: &BTreeMap<String, u64>) -> String {
    let mut counts: Vec<_> = counts.iter().map(|(cause, count)| (*count, cause.as_str())).collect();
    counts.sort_by_key(|(count, _)| Reverse(*count));
    if counts.is_empty() { String::new() } else { format!(": {}", counted(counts.into_iter())) }
}
