//! The commands and links in the README and under `docs/` work as they are written.

use std::{
    fs,
    path::{Path, PathBuf},
};

use offsmith::internal::finding::{self, Entry};
use regex::Regex;

use crate::support::{self, Effect, Fault, Site};

/// Every compute region crashes the compiler, so each example has a failure to work on.
const FAULT: Fault<'_> = Fault {
    when: &["omp target|acc (parallel|serial|kernels)"],
    effect: Effect::Compiler("echo 'internal compiler error: in planted' >&2; exit 4"),
};
const FORTRAN: &str = "program p\n  integer :: s\n  !$omp target map(from: s)\n  s = 42\n  !$omp end target\n  print *, 'sum', s\nend\n";
const C: &str = "int main(void) {\n  int s;\n#pragma omp target map(from: s)\n  s = 0;\n  return s;\n}\n";
/// The toolchain that has the fault is this one's wrapper.
const REAL: &str = "gcc-12-host";
/// The only case of each campaign.
const CASE: &str = "core:omp-f:1052";

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn readme() -> PathBuf {
    root().join("README.md")
}

fn manual() -> Vec<PathBuf> {
    let mut pages: Vec<_> =
        fs::read_dir(root().join("docs")).unwrap().map(|page| page.unwrap().path()).collect();
    pages.sort();
    pages
}

/// A page's prose, and its code blocks.
fn prose_and_code(page: &Path) -> [String; 2] {
    let text = fs::read_to_string(page).unwrap().replace("\\\n", " ");
    [0, 1].map(|first| text.split("```").skip(first).step_by(2).collect())
}

/// The lines of a page's code blocks that are `offsmith` commands, as words.
fn commands(page: &Path) -> Vec<Vec<String>> {
    let [_, code] = prose_and_code(page);
    let lines = code.lines().filter_map(|line| line.strip_prefix("offsmith "));
    lines.map(|line| shlex::split(line).unwrap()).collect()
}

/// A folder with the toolchains and sources that the examples take for granted.
fn users_folder() -> Option<Site> {
    let (site, real) = (Site::new(), support::toolchain(REAL)?);
    site.configure("default = ['faulty']");
    site.plant("faulty", &real, &[FAULT]);
    for (name, text) in
        [("bug.f90", FORTRAN), ("solver.f90", FORTRAN), ("main.F90", FORTRAN), ("kernel.c", C)]
    {
        site.write(name, text);
    }
    site.write("mod.F90", "module m\nend module\n");
    site.script("interesting.sh", "grep -q 'omp target' kernel.c");
    Some(site)
}

/// What takes the place of a word that an example leaves open, or that names what is not here.
fn stand_in(site: &Site, word: &str) -> String {
    match word {
        "ID" => {
            Entry::read_all(&site.path().join("night").join(finding::FINDINGS)).unwrap().remove(0).finding.id
        }
        "CASE" => CASE.into(),
        "$I" => "4".into(),
        "1..10000" => "1..5".into(),
        // Some case must be correct on a baseline.
        "trunk" | "patched" => REAL.into(),
        _ if word == "nvhpc" || word.starts_with("gcc-1") || word.starts_with("llvm-2") => "faulty".into(),
        _ => word.into(),
    }
}

/// What makes an example quick, or keeps it off a real cluster.
fn shortened(mut words: Vec<String>) -> Vec<String> {
    let further = match (words[0].as_str(), words.len()) {
        ("fuzz", _) if words.iter().any(|word| word == "trunk") => {
            "core --dialect omp-c --seeds 1..3 --rediscover"
        }
        ("fuzz", _) => "core --dialect omp-f --seeds 1052..1052",
        ("submit", _) => "--dry-run",
        ("probe", 1) => "omp.teams",
        _ => "",
    };
    words.retain(|word| !(further.is_empty() && word == "core"));
    words.splice(1..1, further.split_whitespace().map(str::to_owned));
    words
}

fn run(site: &Site, example: Vec<String>) {
    let needs_vendor = example[0] == "init";
    let fill = |word: String| Vec::from_iter(word.split('/').map(|part| stand_in(site, part))).join("/");
    let words = if needs_vendor { example } else { shortened(example).into_iter().map(fill).collect() };
    let output = site.offsmith().args(&words).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    let is_fine = match output.status.code() {
        Some(0) => true,
        Some(1) => ["replay", "check"].contains(&&*words[0]),
        // The arguments are understood, and the compiler is not installed.
        _ => needs_vendor && !said.contains("--help"),
    };
    assert!(is_fine, "offsmith {}: {}\n{said}", words.join(" "), output.status);
}

#[test]
fn the_readmes_commands_run_in_order_in_a_new_folder() {
    let Some(site) = users_folder() else { return };
    commands(&readme()).into_iter().for_each(|example| run(&site, example));
    for made in ["night/report/index.html", "corpus", "offsmith-out/junit.xml", "offsmith-out/findings"] {
        assert!(site.path().join(made).exists(), "{made} was not made");
    }
}

#[test]
fn the_manuals_commands_run() {
    let Some(site) = users_folder() else { return };
    let campaign = "fuzz core --dialect omp-f --seeds 1052..1052 --rediscover --out";
    for folder in ["night", "cray", "nvidia"] {
        site.offsmith().args(campaign.split(' ')).arg(folder).assert().success();
    }
    let examples: Vec<_> = manual().iter().flat_map(|page| commands(page)).collect();
    assert!(examples.len() > 25, "{examples:?}");
    examples.into_iter().for_each(|example| run(&site, example));
}

/// Those in sentences, in tables and inside other commands cannot be run as they stand.
#[test]
fn the_other_commands_are_understood() {
    let site = Site::new();
    // `--help` ends a command once the arguments before it have been read. A sentence may name an option without its value.
    let is_understood = |command: &str| {
        let output = site.offsmith().args(shlex::split(command).unwrap()).arg("--help").output().unwrap();
        output.status.success() || String::from_utf8_lossy(&output.stderr).contains("a value is required")
    };
    assert!(["nonesuch", "fuzz --nonesuch", "fuzz --time soon"].iter().all(|slip| !is_understood(slip)));
    let patterns =
        [r"`offsmith ([a-z-][^`]*)`", r"(?m)^ +offsmith ([^'\n]+)"].map(|text| Regex::new(text).unwrap());
    for page in manual().into_iter().chain([readme()]) {
        for (pattern, text) in patterns.iter().zip(prose_and_code(&page)) {
            for found in pattern.captures_iter(&text) {
                assert!(is_understood(&found[1]), "{}: offsmith {}", page.display(), &found[1]);
            }
        }
    }
}

#[test]
fn the_readmes_finding_is_the_corpuss() {
    let text = fs::read_to_string(readme()).unwrap();
    let id = &Regex::new(r"`offsmith ticket (\w+)`").unwrap().captures(&text).unwrap()[1];
    let finding = finding::built_in().iter().find(|finding| finding.id.ends_with(id)).unwrap();
    assert!(text.contains(&finding.reproducer.sources[0].text.to_string()));
}

#[test]
fn every_link_leads_somewhere() {
    let link = Regex::new(r"\]\(([\w./-]*)(?:#([\w-]+))?\)").unwrap();
    let anchor_of = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
    };
    let others = ["README.md", "CHANGELOG.md", "corpus/README.md"].map(|name| root().join(name));
    for page in manual().into_iter().chain(others) {
        for found in link.captures_iter(&prose_and_code(&page)[0]) {
            let target = if found[1].is_empty() { page.clone() } else { page.with_file_name(&found[1]) };
            let has = |anchor: &str| {
                let [prose, _] = prose_and_code(&target);
                prose.lines().any(|line| line.starts_with('#') && anchor_of(line) == anchor)
            };
            let is_there = target.exists() && found.get(2).is_none_or(|anchor| has(anchor.as_str()));
            assert!(is_there, "{}: {}", page.display(), &found[0]);
        }
    }
}
