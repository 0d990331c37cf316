//! Finds the cases that a failed build of a batch complains about.

use std::{collections::BTreeSet, sync::LazyLock};

use regex::Regex;

use crate::toolchain::{Class, Messages, Phase};

/// The files and lines of a log's errors. A message without a place has the last one before it, as
/// gfortran prints them.
pub(super) fn places<'a>(messages: &Messages, log: &'a str) -> BTreeSet<(&'a str, usize)> {
    errors(messages, log).into_iter().map(|(place, _)| place).collect()
}

/// The same, each with the line that reports it.
pub(super) fn errors<'a>(messages: &Messages, log: &'a str) -> Vec<((&'a str, usize), &'a str)> {
    static PLACE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"([\w.]+\.(?i:f90|f|cpp|c))"?(?:: ?|\(|, (?i:line) (?:= )?)(\d+)"#).expect("valid")
    });
    const LINES_READ: usize = 2000;
    let mut last = None;
    let mut places = Vec::new();
    for line in log.lines().take(LINES_READ) {
        let place =
            PLACE.captures(line).and_then(|found| Some((found.get(1)?.as_str(), found[2].parse().ok()?)));
        last = place.or(last);
        match messages.class_of(Phase::Build, line) {
            Some(Class::Ice | Class::Unsupported | Class::Ignored | Class::Rejected | Class::LinkError) => {
                places.extend(last.take().map(|place| (place, line)))
            }
            _ if line.to_ascii_lowercase().contains("warning: ") => last = None,
            _ => {}
        }
    }
    places
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::toolchain::Preset;

    #[test]
    fn reads_each_vendors_places_and_passes_over_warnings() {
        for (preset, log) in [
            (
                "gcc",
                "b.f90:3:1:\n\n 3 | x\nWarning: unused\nb.f90:27:9:\n\n 27 | y\nError: Syntax error at (1)",
            ),
            ("llvm", "b.f90:3:1: warning: w\nerror: loc(\"b.f90\":27:11): not yet implemented: x"),
            ("nvhpc", "NVFORTRAN-S-0034-Syntax error (b.f90: 27)"),
            ("cce", "ftn-7032 ftn: ERROR M, File = b.f90, Line = 27\n  Unsupported OpenMP construct X"),
            ("intel", "b.f90(27): error #5082: Syntax error"),
        ] {
            let preset = Preset::built_in(preset).unwrap();
            assert_eq!(places(preset.messages(), log), BTreeSet::from([("b.f90", 27)]), "{log}");
        }
    }
}
