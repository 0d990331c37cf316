//! The project's corpus, which `build.rs` puts into the binary.

use std::{collections::BTreeMap, sync::LazyLock};

use super::{FINDING_FILE, Finding, lean};

/// The contents of each file, by its path under `corpus/`.
static FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/corpus.rs"));

/// The built-in findings, by id. They are read on first use.
pub fn built_in() -> &'static [Finding] {
    static FINDINGS: LazyLock<Vec<Finding>> = LazyLock::new(|| {
        let files: BTreeMap<_, _> = FILES.iter().copied().collect();
        let read = |(path, record): (&&str, &&[u8])| {
            let folder = path.strip_suffix(FINDING_FILE)?;
            let mut finding: Finding = serde_json::from_slice(record).expect("the tests read the corpus");
            for file in finding.attachments_mut() {
                file.text = files[&*format!("{folder}{}", file.name)].into();
            }
            lean::add_device(&mut finding);
            Some(finding)
        };
        files.iter().filter_map(read).collect()
    });
    &FINDINGS
}
