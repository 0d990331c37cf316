//! What written sources carry with them, and the parts of it that a reproducer may do without.

use serde::{Deserialize, Serialize};

use crate::{
    run::{Sample, Usage},
    source,
};

/// All of a written program but its text.
#[derive(Clone, Default)]
pub(super) struct Baggage {
    pub(super) flags: Vec<String>,
    pub(super) usage: Usage,
    pub(super) expected: Option<String>,
}

/// One thing that can be left behind.
#[derive(Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Spare {
    /// An option with the words that belong to it, of one family or of all.
    Option(Option<String>, Vec<String>),
    Input(String),
    Stdin,
}

impl Baggage {
    pub(super) fn of(Sample { flags, usage, expected, .. }: &Sample) -> Self {
        Self { flags: flags.clone(), usage: usage.clone().unwrap_or_default(), expected: expected.clone() }
    }

    pub(super) fn spares(&self) -> Vec<Spare> {
        let for_some = self.usage.flags_for.iter().map(|(family, flags)| (Some(family), flags));
        let options = [(None, &self.flags)].into_iter().chain(for_some).flat_map(|(family, flags)| {
            source::options(flags).map(move |option| Spare::Option(family.cloned(), option.to_vec()))
        });
        let inputs = self.usage.inputs.iter().map(|file| Spare::Input(file.name.clone()));
        options.chain(inputs).chain(self.usage.stdin.as_ref().map(|_| Spare::Stdin)).collect()
    }

    pub(super) fn without(&self, spare: &Spare) -> Self {
        let mut rest = self.clone();
        match spare {
            Spare::Option(family, gone) => {
                let flags = match family {
                    Some(family) => rest.usage.flags_for.entry(family.clone()).or_default(),
                    None => &mut rest.flags,
                };
                *flags = Vec::from_iter(source::options(flags).filter(|option| option != gone)).concat();
                rest.usage.flags_for.retain(|_, flags| !flags.is_empty());
            }
            Spare::Input(name) => rest.usage.inputs.retain(|file| file.name != *name),
            Spare::Stdin => rest.usage.stdin = None,
        }
        rest
    }
}
