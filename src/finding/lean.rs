//! A lean corpus stores only what is each entry's own. Pages and the CPU device are made when an entry is written out.

use std::{path::Path, sync::LazyLock};

use regex::Regex;

use super::{Attachment, Finding};
use crate::{
    base::{self, InputError},
    toolchain::cpu_device,
};

/// The file in which a corpus says so.
const SETTINGS: &str = "offsmith-corpus.json";
/// Where the commands of a matrix expect the CPU device's sources.
pub(crate) const DEVICE: &str = "cpu-device/";

#[derive(serde::Deserialize)]
struct CorpusSettings {
    #[serde(default)]
    lean: bool,
}

/// Whether the entry in this folder belongs to a lean corpus.
pub(super) fn is_lean(entry: &Path) -> Result<bool, InputError> {
    let path = entry.join("..").join(SETTINGS);
    Ok(path.is_file() && base::read_json::<CorpusSettings>(&path, 1)?.lean)
}

/// Gives a finding that stores no device today's, if its commands build one.
pub(super) fn add_device(finding: &mut Finding) {
    static PLUGIN_SOURCES: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"( cpu-device/\w+\.c){2,}").expect("a valid pattern"));
    if !finding.support.is_empty() {
        return;
    }
    let plugin = &cpu_device::recipe(Path::new("gcc"), 0, Path::new(DEVICE)).steps[0];
    let today: String =
        plugin.iter().filter(|word| word.ends_with(".c")).flat_map(|word| [" ", word]).collect();
    let lines = finding.all_rows_mut().flat_map(|row| &mut row.commands.setup);
    let mut is_needed = false;
    for line in lines.filter(|line| line.contains(DEVICE)) {
        *line = PLUGIN_SOURCES.replace(line, &today).into_owned();
        is_needed = true;
    }
    if is_needed {
        let file = |(name, text): &(&str, &str)| Attachment::new(format!("{DEVICE}{name}"), text);
        finding.support = cpu_device::sources().iter().map(file).collect();
    }
}
