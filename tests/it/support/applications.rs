//! The programs under `tests/applications`, and the bugs that can be put into them.

use std::{collections::BTreeMap, fs, path::Path};

use serde::Deserialize;

use super::Site;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/applications");

/// An entry of `applications.toml`, which explains the fields.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
#[allow(dead_code, reason = "the benchmark reads the rest")]
pub struct Application {
    pub arguments: String,
    pub bug: Option<PlantedBug>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
#[allow(dead_code, reason = "the benchmark reads the rest")]
pub struct PlantedBug {
    pub entry: String,
    pub toolchain: String,
    pub keeps: Vec<String>,
    file: String,
    edits: Vec<(String, String)>,
}

/// By name.
pub fn all() -> BTreeMap<String, Application> {
    toml::from_str(&fs::read_to_string(Path::new(FOLDER).join("applications.toml")).unwrap()).unwrap()
}

/// Copies an application's files to `folder` of `site`, with any `bug` in them.
pub fn install(site: &Site, folder: &str, name: &str, bug: Option<&PlantedBug>) {
    for file in fs::read_dir(Path::new(FOLDER).join(name)).unwrap().map(Result::unwrap) {
        let mut text = fs::read_to_string(file.path()).unwrap();
        for (old, new) in bug.iter().filter(|bug| file.file_name() == *bug.file).flat_map(|bug| &bug.edits) {
            assert_eq!(text.matches(old).count(), 1, "{name}: `{old}`");
            text = text.replace(old, new);
        }
        site.write(&format!("{folder}/{}", file.file_name().display()), text);
    }
}
