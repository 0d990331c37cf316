//! Every toolchain that has a name: the discovered ones and those of `offsmith.toml`.

use super::{
    ToolchainRecord,
    added_flags::label,
    config::Config,
    config_file::ToolchainEntry,
    definition::Definition,
    discover::{self, Discovery},
};
use crate::base::{self, InputError, process::Cancel};

/// The toolchains that can be named.
#[derive(Debug)]
pub struct Registry {
    definitions: Vec<Definition>,
    default: Option<Vec<Definition>>,
    broken: Vec<String>,
}

impl Registry {
    /// Discovers compilers, asking `jobs` at once, unless `config` forbids it, and adds its entries. One with the name of
    /// a discovered toolchain changes that toolchain.
    pub fn new(config: &Config, jobs: usize, cancel: &Cancel) -> Result<Self, InputError> {
        let (file, document) = (&config.file, &config.document);
        let keeps_discovered = file.discover != Some(false);
        let needs_discovered = keeps_discovered || file.toolchain.iter().any(|entry| entry.like.is_some());
        let Discovery { entries, broken } =
            if needs_discovered { discover::discover(jobs, cancel) } else { Discovery::default() };
        let definitions = entries.into_iter().map(|entry| config.define(entry, false));
        let mut registry =
            Self { definitions: definitions.collect::<Result<_, _>>()?, default: None, broken };
        for entry in &file.toolchain {
            registry.add(config, entry.clone())?;
        }
        registry.definitions.retain(|definition| definition.configured || keeps_discovered);
        if let Some(names) = &file.default {
            let found = names
                .iter()
                .map(|name| registry.find(name.get_ref()).map_err(|e| document.error_at(name.span(), e)));
            registry.default = Some(found.collect::<Result<_, _>>()?);
        }
        Ok(registry)
    }

    fn add(&mut self, config: &Config, mut entry: ToolchainEntry) -> Result<(), InputError> {
        let document = &config.document;
        if let Some(like) = entry.like.take() {
            entry.inherit(
                &self.find(like.get_ref()).map_err(|error| document.error_at(like.span(), error))?.entry,
            );
        } else if entry.preset.is_none() && entry.family.is_none() {
            let hint = |error| {
                document.error_at(
                    entry.name.span(),
                    format!("{error} A new one needs `preset`, `like` or `family`."),
                )
            };
            let base = self.find(entry.name.get_ref()).map_err(hint)?;
            entry.inherit(&base.entry);
        }
        let mut entries = vec![entry.clone()];
        for suffix in entry.variants.iter().flatten() {
            let wrong = || {
                document
                    .error_at(suffix.span(), format!("`{suffix}` is not a variant such as O0, O3, g or O3-g"))
            };
            entries.push(entry.variant(suffix.get_ref().trim_start_matches('-')).ok_or_else(wrong)?);
        }
        for entry in entries {
            let span = entry.name.span();
            let definition = config.define(entry, true)?;
            match self
                .definitions
                .iter_mut()
                .find(|known| known.name().eq_ignore_ascii_case(definition.name()))
            {
                Some(known) if known.configured => {
                    return Err(
                        document.error_at(span, format!("toolchain `{}` is defined twice", known.name()))
                    );
                }
                Some(known) => *known = definition,
                None => self.definitions.push(definition),
            }
        }
        Ok(())
    }

    /// Every toolchain: discovered ones by family, release and target, then the file's in order.
    pub fn definitions(&self) -> &[Definition] {
        &self.definitions
    }

    /// A line on each compiler on `PATH` that gives no toolchain.
    pub(crate) fn passed_over(&self) -> Vec<String> {
        let is_used = |preset| {
            self.definitions.iter().any(|known| {
                known.entry.preset.as_ref().is_some_and(|own| own.get_ref().eq_ignore_ascii_case(preset))
            })
        };
        let vendors = discover::vendors_at_hand().filter(|&(preset, _)| !is_used(preset));
        let vendors = vendors.map(|(preset, driver)| {
            format!("`{driver}` is on PATH: `offsmith init --preset {preset}` adds it.")
        });
        self.broken.iter().cloned().chain(vendors).collect()
    }

    /// The toolchains that the file makes the default.
    pub fn default_choice(&self) -> Option<&[Definition]> {
        self.default.as_deref()
    }

    /// The toolchain that has a record's name here, with the flags that were added to it.
    pub(crate) fn recorded(&self, record: &ToolchainRecord) -> Option<Definition> {
        match &record.added_flags[..] {
            [] => self.find(&record.name).ok(),
            flags => {
                let base = record.name.strip_suffix(&format!("+{}", label(flags)))?;
                Some(self.find(base).ok()?.with_flags(flags))
            }
        }
    }

    /// A toolchain by its name in any letter case, which may end in a variant such as `-O3-g`.
    pub fn find(&self, name: &str) -> Result<Definition, String> {
        let named =
            |name: &str| self.definitions.iter().find(|known| known.name().eq_ignore_ascii_case(name));
        let variant = |(at, _): (usize, &str)| named(&name[..at])?.variant(&name[at + 1..]);
        let found = named(name).cloned().or_else(|| name.rmatch_indices('-').find_map(variant));
        found.ok_or_else(|| base::unknown("toolchain", name, self.definitions.iter().map(Definition::name)))
    }
}
