//! Counts the places of one hazard in a program that is being reduced.

use std::{path::Path, sync::Arc};

use super::{reading::outlines, signs::signs, text::Codebase};
use crate::{
    grammar::Catalog,
    hazard::{Hazard, Outline, Resemblance},
    known::Known,
    run::{Runner, Sample, write_files},
    source,
};

/// A hazard that text can show.
pub(crate) struct Lookout<'a> {
    pub(crate) hazard: Arc<Hazard>,
    resemblance: Resemblance,
    runner: &'a Runner,
    catalog: &'a Catalog,
}

impl<'a> Lookout<'a> {
    /// Those of `hazards` that `sample` has, each with the number of its places.
    pub(crate) fn sighting(
        runner: &'a Runner,
        known: &Known<'a>,
        hazards: &[Arc<Hazard>],
        sample: &Sample,
    ) -> Vec<(Self, usize)> {
        let (catalog, findings) = (known.catalog, known.store.findings(hazards));
        let findings = Vec::from_iter(findings.values().map(AsRef::as_ref));
        let read = read(runner, catalog, sample);
        let sighted = |(hazard, resemblance): (_, Option<_>)| {
            let lookout = Self { hazard, resemblance: resemblance?, runner, catalog };
            let places = lookout.places_in(&read);
            (places > 0).then_some((lookout, places))
        };
        signs(hazards, &findings, sample.dialect, catalog).into_iter().filter_map(sighted).collect()
    }

    pub(crate) fn places(&self, sample: &Sample) -> usize {
        self.places_in(&read(self.runner, self.catalog, sample))
    }

    fn places_in(&self, outlines: &[Outline]) -> usize {
        outlines.iter().map(|outline| self.resemblance.occurrences(outline).len()).sum()
    }
}

/// The outlines of those sources that can be read. They are laid out in a folder, where they find their headers.
fn read(runner: &Runner, catalog: &Catalog, sample: &Sample) -> Vec<Outline> {
    let read_in = |folder: &Path| {
        write_files(folder, sample.sources.iter().chain(&sample.includes)).ok()?;
        let placed = |flag: &String| {
            source::include_folder(flag)
                .map_or(flag.clone(), |own| format!("-I{}", folder.join(own).display()))
        };
        let paths = Vec::from_iter(sample.sources.iter().map(|file| folder.join(&file.name)));
        let codebase = Codebase::find(&paths, &Vec::from_iter(sample.flags.iter().map(placed))).ok()?;
        Some(outlines(&codebase, sample.dialect, catalog).into_iter().flatten().collect())
    };
    runner.folder().ok().and_then(|folder| read_in(folder.path())).unwrap_or_default()
}
