//! Random choices among the features that one seed has switched on.

use std::ops::RangeInclusive;

use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};
use sha2::{Digest, Sha256};

use super::CaseId;
use crate::{
    grammar::{Feature, FeatureMenu},
    ir::{
        BinaryOp, Combiner, CompatibleHints, Flag, Hint, Implicit, Language, Leaf, Level, ListKind, Meaning,
        MeaningMap, Modifier, Scalar, Setting, Trait, UnaryOp, Version,
    },
};

/// The weight of a feature that is neither favoured nor rare.
pub(super) const NORMAL: u32 = 100;

/// The source of every random decision. It draws on the cipher's stream alone, with integer
/// arithmetic, so that no library's release or machine's rounding changes a case.
pub(crate) struct Choices<'c> {
    rng: ChaCha8Rng,
    /// The features that are on.
    weights: MeaningMap<u32>,
    /// Those of the stratum, on or off.
    allowed: MeaningMap<bool>,
    hints: Vec<(&'c Feature, u32)>,
    language: Language,
    pub version: Version,
}

impl<'c> Choices<'c> {
    /// Switches a random part of the features off, so that the rest are used densely.
    pub(crate) fn new(menu: &FeatureMenu<'c>, stratum: &str, case: &CaseId, attempt: u32) -> Self {
        let mut choices = Self::bare(menu, stratum, case, attempt);
        let off = choices.among(&[0, 10, 20, 30, 40, 50]);
        for (feature, weight) in menu.entries().filter(|(feature, _)| feature.meaning != Meaning::Form) {
            let off = if menu.is_focus(feature) { off / 2 } else { off };
            if choices.chance(off) && !menu.is_always_on(feature) {
                continue;
            }
            match feature.meaning {
                Meaning::Hint => choices.hints.push((feature, weight)),
                meaning => _ = choices.weights.replace(meaning, weight),
            }
        }
        choices
    }

    /// The stream that `name` and the case give, with no feature on.
    pub(super) fn bare(menu: &FeatureMenu<'c>, name: &str, case: &CaseId, attempt: u32) -> Self {
        let seed = Sha256::digest(format!("{name}:{}:{}:{attempt}", case.dialect, case.seed));
        let mut allowed = MeaningMap::default();
        for (feature, _) in menu.entries() {
            allowed.replace(feature.meaning, true);
        }
        Self {
            rng: ChaCha8Rng::from_seed(seed.into()),
            weights: MeaningMap::default(),
            allowed,
            hints: Vec::new(),
            language: case.dialect.language(),
            version: menu.version(),
        }
    }

    pub(crate) fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.rng.next_u64()) * bound as u128) >> 64) as usize
    }

    pub(crate) fn between(&mut self, least: i64, most: i64) -> i64 {
        least + self.below((most - least + 1).max(1) as usize) as i64
    }

    pub(crate) fn within(&mut self, range: &RangeInclusive<u32>) -> u32 {
        self.between((*range.start()).into(), (*range.end()).into()) as u32
    }

    pub(crate) fn chance(&mut self, percent: u32) -> bool {
        self.below(100) < percent as usize
    }

    pub(crate) fn share(&mut self, share: f64) -> bool {
        self.below(1_000_000) < (share * 1e6) as usize
    }

    /// One of some values; there must be one.
    pub(crate) fn among<T: Clone>(&mut self, values: &[T]) -> T {
        values[self.below(values.len())].clone()
    }

    pub(crate) fn weighted<T>(&mut self, options: impl IntoIterator<Item = (T, u32)>) -> Option<T> {
        let options: Vec<(T, u32)> = options.into_iter().collect();
        let mut ticket = self.below(options.iter().map(|(_, weight)| *weight as usize).sum());
        options.into_iter().find_map(|(option, weight)| match ticket.checked_sub(weight as usize) {
            Some(rest) => {
                ticket = rest;
                None
            }
            None => Some(option),
        })
    }

    /// One of some features, by weight.
    pub(crate) fn feature<T: Copy + Into<Meaning>>(
        &mut self,
        options: impl IntoIterator<Item = T>,
    ) -> Option<T> {
        let weighted: Vec<_> = options.into_iter().map(|option| (option, self.weight(option))).collect();
        self.weighted(weighted)
    }

    pub(crate) fn shuffle<T>(&mut self, values: &mut [T]) {
        for last in (1..values.len()).rev() {
            values.swap(last, self.below(last + 1));
        }
    }

    /// A feature's weight; 0 if it is off.
    pub(crate) fn weight(&self, feature: impl Into<Meaning>) -> u32 {
        self.weights.get(feature.into())
    }

    /// `base`, scaled by a feature's weight.
    pub(crate) fn scaled(&self, feature: impl Into<Meaning>, base: u32) -> u32 {
        self.weight(feature).saturating_mul(base).div_ceil(NORMAL)
    }

    pub(crate) fn on(&self, feature: impl Into<Meaning>) -> bool {
        self.weight(feature) > 0
    }

    /// Whether the stratum has a feature, so that it may be used where nothing else will do.
    pub(crate) fn allows(&self, feature: impl Into<Meaning>) -> bool {
        self.allowed.get(feature.into())
    }

    /// Whether to use a feature here: at normal weight, `percent` times in a hundred.
    pub(crate) fn wants(&mut self, feature: impl Into<Meaning>, percent: u32) -> bool {
        let percent = self.scaled(feature, percent).min(percent.max(85));
        percent > 0 && self.chance(percent)
    }

    /// Some hints that go together on a directive with these leaves.
    pub(crate) fn hints(&mut self, leaves: &[Leaf], percent: u32) -> Vec<Hint> {
        let (mut chosen, mut together) = (Vec::new(), CompatibleHints::default());
        let mut features = self.hints.clone();
        self.shuffle(&mut features);
        for (feature, weight) in features {
            if !self.chance(weight.saturating_mul(percent) / NORMAL) {
                continue;
            }
            let spellings = feature.hints(self.language, self.version);
            let hint = self.among(&spellings);
            if hint.on.iter().any(|leaf| leaves.contains(leaf)) && together.admit(&hint) {
                chosen.push(hint);
            }
        }
        chosen
    }
}

macro_rules! names_a_feature {
    ($($ty:ty => $variant:ident),* $(,)?) => {
        $(impl From<$ty> for Meaning {
            fn from(value: $ty) -> Self {
                Self::$variant(value)
            }
        })*
    };
}

names_a_feature! {
    Leaf => Construct, ListKind => List, Modifier => Modifier, Flag => Flag, Setting => Setting, Level => Level,
    Implicit => Defaultmap, Combiner => Reduction, Scalar => Type, UnaryOp => Unary, BinaryOp => Binary, Trait => Trait,
}
