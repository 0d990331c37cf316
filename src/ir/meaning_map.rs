//! A table by meaning.

use super::Meaning;

/// A value for each meaning, at first the default. It is indexed and not searched, since a generator
/// looks up thousands of weights for one program.
#[derive(Default)]
pub(crate) struct MeaningMap<T>(Vec<Vec<T>>);

impl<T: Copy + Default> MeaningMap<T> {
    #[inline]
    pub(crate) fn get(&self, meaning: Meaning) -> T {
        let (row, column) = position(meaning);
        self.0.get(row).and_then(|row| row.get(column)).copied().unwrap_or_default()
    }

    /// Sets a value, and gives the old one.
    pub(crate) fn replace(&mut self, meaning: Meaning, value: T) -> T {
        let (row, column) = position(meaning);
        std::mem::replace(entry(entry(&mut self.0, row), column), value)
    }
}

fn entry<T: Default>(table: &mut Vec<T>, index: usize) -> &mut T {
    if index >= table.len() {
        table.resize_with(index + 1, T::default);
    }
    &mut table[index]
}

#[inline]
fn position(meaning: Meaning) -> (usize, usize) {
    match meaning {
        Meaning::Hint => (0, 0),
        Meaning::Form => (1, 0),
        Meaning::Construct(leaf) => (2, leaf as usize),
        Meaning::List(kind) => (3, kind as usize),
        Meaning::Modifier(modifier) => (4, modifier as usize),
        Meaning::Flag(flag) => (5, flag as usize),
        Meaning::Setting(setting) => (6, setting as usize),
        Meaning::Level(level) => (7, level as usize),
        Meaning::Routine(level) => (8, level as usize),
        Meaning::Defaultmap(behaviour) => (9, behaviour as usize),
        Meaning::Reduction(combiner) => (10, combiner as usize),
        Meaning::Type(ty) => (11, ty as usize),
        Meaning::Unary(op) => (12, op as usize),
        Meaning::Binary(op) => (13, op as usize),
        Meaning::Trait(shown) => (14, shown as usize),
    }
}
