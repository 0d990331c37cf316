//! What `replay` calls fixed, new or untested, and that all its outputs say the same.

use std::{fs, sync::Arc};

use offsmith::internal::{
    finding::{self, BugStatus, Corpus, Entry, Finding, Row, Standing},
    run::Outcome,
    toolchain::{Memory, Target, ToolchainRecord},
};
use serde_json::Value;

use crate::support::{self, Site};

/// A shell command that crashes the compiler on a program with `collapse`.
const ICE: &str = "grep -qs collapse *.c && { echo 'internal compiler error: in f, at x.cc:1' >&2; exit 1; }";
const PROGRAM: &str =
    "int main(void) {\n#pragma omp target simd collapse(1)\n  for (int i = 0; i < 2; i++) {}\n}\n";

/// A site where only the toolchains of [`compiler`] are known.
fn site() -> Option<Site> {
    support::toolchain("gcc-12-host")?;
    let site = Site::new();
    site.configure("discover = false");
    site.write("bug.c", PROGRAM);
    Some(site)
}

/// Configures GCC 12 under another release, with `fault` run before it.
fn compiler(site: &Site, name: &str, release: &str, fault: &str) {
    let banner = format!("[ \"$1\" = --version ] && {{ echo 'gcc (GCC) {release}'; exit; }}");
    let driver = site.script(name, &format!("{banner}\n{fault}\nexec gcc-12 \"$@\""));
    site.configure(&format!(
        "[[toolchain]]\nname = '{name}'\npreset = 'gcc'\nc = '{}'\ntarget = 'host'\ndialects = ['omp-c']",
        driver.display()
    ));
}

/// The exit status, and all that was printed.
fn offsmith(site: &Site, arguments: &str) -> (i32, String) {
    let output = site.offsmith().args(arguments.split(' ')).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

/// The exit status and the last line's `status`, once JSON and JUnit are seen to agree with them.
fn replay(site: &Site, arguments: &str) -> (i32, String) {
    let (status, said) = offsmith(site, &format!("replay --json --junit j.xml {arguments}"));
    let lines: Vec<Value> = said.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
    let xml = fs::read_to_string(site.path().join("j.xml")).unwrap();
    assert_eq!(xml.contains("<error"), status == 2, "{said}{xml}");
    assert_eq!(xml.contains("<failure"), said.contains("\"unexpected\":true"), "{said}{xml}");
    assert!(status == 2 || xml.contains("<failure") == (status == 1), "{said}{xml}");
    (status, lines.last().unwrap_or_else(|| panic!("{said}"))["status"].as_str().unwrap().to_owned())
}

fn keep_bug(site: &Site, toolchain: &str) -> impl Fn() -> Finding {
    let (status, said) = offsmith(site, &format!("reduce bug.c -t {toolchain} --out out"));
    assert_eq!(status, 0, "{said}");
    assert_eq!(offsmith(site, "corpus add out --status confirmed").0, 0);
    || Entry::read_all(&site.path().join("corpus")).unwrap().remove(0).finding
}

#[test]
fn a_fix_needs_the_flags_of_the_failure_and_keeps_the_status_that_was_set() {
    let Some(site) = site() else { return };
    let at_o2 = format!("[[ $* == *-O2* ]] && {ICE}");
    compiler(&site, "old", "12.1.0", &at_o2);
    let kept = keep_bug(&site, "old");
    compiler(&site, "same", "13.1.0", &at_o2);
    compiler(&site, "good", "14.1.0", "");
    compiler(&site, "again", "15.1.0", &at_o2);

    assert_eq!(replay(&site, "-t same-O0 --record"), (0, "correct".into()));
    assert_eq!(replay(&site, "-t same-O0 --baseline old"), (0, "correct".into()));
    assert!(offsmith(&site, "replay -t same-O0").1.contains("showed on old, with other flags"));
    assert_eq!((kept().tracking.status, kept().tracking.fixed_in), (BugStatus::Confirmed, None));

    assert_eq!(replay(&site, "-t good --record"), (0, "fixed".into()));
    assert_eq!(
        (kept().tracking.status, kept().tracking.fixed_in),
        (BugStatus::Fixed, Some("gcc 14.1.0".into()))
    );
    assert_eq!(replay(&site, "-t same"), (0, "still-fails".into()));
    assert_eq!(replay(&site, "-t again --record"), (1, "fails-again".into()));
    assert_eq!((kept().tracking.status, kept().tracking.fixed_in), (BugStatus::Confirmed, None));

    // A failure on record is still a regression from a baseline that is correct.
    assert_eq!(replay(&site, "-t again --baseline good"), (1, "newly-fails".into()));
    assert_eq!(offsmith(&site, "corpus add out --status fixed").0, 0);
    assert_eq!(replay(&site, "-t again --record"), (1, "fails-again".into()));
    assert_eq!(kept().tracking.status, BugStatus::Fixed);
}

#[test]
fn several_baselines_give_the_history_of_a_failure() {
    let Some(site) = site() else { return };
    for (major, fault) in [(11, ""), (12, ""), (13, ICE), (14, ICE), (15, ""), (16, "")] {
        compiler(&site, &format!("v{major}"), &format!("{major}.1.0"), fault);
    }
    let earlier = "--baseline v13 --baseline v11 --baseline v12";
    let history = "A regression: last good gcc 12.1.0, first bad gcc 13.1.0; fixed in gcc 15.1.0\n";
    let (status, said) = offsmith(&site, &format!("replay bug.c -t v14 -t v15 -t v16 {earlier}"));
    assert!(status == 0 && said.ends_with(history), "{said}");
    // Each is compared with the latest release before it, whatever their order.
    assert_eq!(replay(&site, &format!("bug.c -t v14 {earlier}")), (0, "still-fails".into()));
    assert_eq!(replay(&site, "bug.c -t v13 --baseline v12 --baseline v14"), (1, "newly-fails".into()));

    site.write("plain.c", "int main(void) {\n#pragma omp target\n  {}\n}\n");
    let (_, said) = offsmith(&site, "replay bug.c plain.c -t v13 --baseline v12 --changes");
    assert!(said.contains("bug.c") && !said.contains("plain.c"), "{said}");
    assert!(said.contains("v13  0 fixed, 0 still failing, 1 newly failing; runs to its end: 1"), "{said}");

    let kept = keep_bug(&site, "v14");
    assert_eq!(replay(&site, "-t v13"), (0, "still-fails".into()));
    let (_, said) = offsmith(&site, &format!("replay -t v15 {earlier} --record"));
    assert!(said.ends_with(history), "{said}");
    assert_eq!(kept().tracking.last_good.as_deref(), Some("gcc 12.1.0"));
    assert!(offsmith(&site, "corpus list").1.trim_end().ends_with("gcc 12.1.0"));
}

#[test]
fn recording_brings_the_cpu_device_up_to_date_and_loses_no_edit() {
    let Some(_) = support::toolchain("gcc-12-cpu") else { return };
    let site = Site::new();
    let corpus = site.path().join("corpus");
    let (folder, _) = Corpus::new(&corpus).add(&Corpus::built_in(&corpus).entry("0809f2").unwrap()).unwrap();
    let file = |name: &str| folder.join("cpu-device").join(name);
    let shared = fs::canonicalize(file("plugin.c")).unwrap();
    fs::write(&shared, "/* edited for all */").unwrap();
    fs::remove_file(file("queue.c")).unwrap();
    fs::write(file("queue.c"), "/* edited here */").unwrap();

    assert_eq!(replay(&site, "-t gcc-12-cpu --record"), (0, "still-fails".into()));
    for name in ["plugin.c", "queue.c"] {
        assert!(fs::read_to_string(file(name)).unwrap().contains("#include"), "{name}");
    }
    assert_eq!(fs::read_to_string(shared).unwrap(), "/* edited for all */");
    assert_eq!(fs::read_to_string(folder.join("earlier/cpu-device/queue.c")).unwrap(), "/* edited here */");
}

#[test]
fn an_entry_runs_on_the_variant_that_it_needs_and_is_untested_without_its_compiler() {
    let Some(site) = site() else { return };
    compiler(&site, "old", "12.1.0", &format!("[[ $* == *-O0* ]] && {ICE}"));
    let _ = keep_bug(&site, "old-O0");
    assert_eq!(replay(&site, "-j1"), (0, "still-fails".into()));

    site.write("offsmith.toml", "version = 1\ndiscover = false\n");
    compiler(&site, "other", "11.1.0", "");
    assert_eq!(replay(&site, "-j1"), (2, "not-available".into()));
    assert_eq!(replay(&site, "-t other"), (0, "correct".into()));
}

#[test]
fn a_merged_matrix_shows_a_fix_only_in_the_circumstances_of_the_failure() {
    let mut bug = finding::built_in().iter().find(|finding| finding.id.ends_with("38bf52")).unwrap().clone();
    bug.tracking.update(Some(BugStatus::Confirmed), None);
    let status_with = |change: fn(&mut ToolchainRecord)| {
        let mut row =
            Row { standing: Standing::Correct, outcome: Outcome::Correct, ..bug.home().unwrap().clone() };
        (row.toolchain.name, row.toolchain.release) = ("next".into(), "99.1.0".into());
        change(&mut row.toolchain);
        finding::with_rows_of(&bug, [&Finding { matrix: vec![row], ..bug.clone() }]).tracking.status
    };
    fn add_flag(toolchain: &mut ToolchainRecord, flag: &str) {
        Arc::make_mut(&mut toolchain.compilers)
            .values_mut()
            .for_each(|compiler| compiler.flags.push(flag.into()));
    }
    assert_eq!(status_with(|toolchain| add_flag(toolchain, "-L/opt/next/lib")), BugStatus::Fixed);
    let changes: [fn(&mut ToolchainRecord); 5] = [
        |toolchain| add_flag(toolchain, "-fno-inline"),
        |toolchain| toolchain.memory = Memory::Unified,
        |toolchain| toolchain.target = Target::Cpu,
        |toolchain| toolchain.gpu = Some("another".into()),
        |toolchain| drop(toolchain.environment.insert("ACC_DEVICE_TYPE".into(), "host".into())),
    ];
    assert_eq!(changes.map(status_with), [BugStatus::Confirmed; 5]);
}

#[test]
fn a_baseline_decides_only_where_it_has_a_result() {
    let Some(site) = site() else { return };
    let refusing = |words| format!("grep -qs collapse *.c && {{ echo '{words}' >&2; exit 1; }}");
    compiler(&site, "good", "12.1.0", "");
    compiler(&site, "crashing", "13.1.0", ICE);
    compiler(&site, "lacking", "11.1.0", &refusing("sorry, unimplemented: collapse"));
    compiler(&site, "unlicensed", "11.2.0", &refusing("no valid licence"));
    for (arguments, status, word) in [
        ("-t crashing", 1, "fails"),
        ("-t crashing --baseline good", 1, "newly-fails"),
        ("-t crashing --baseline lacking", 0, "fails-beyond-baseline"),
        ("-t good --baseline crashing", 0, "ran"),
        ("-t good --baseline unlicensed", 2, "ran"),
        ("-t lacking --baseline good", 2, "no-verdict"),
        ("-t lacking", 2, "no-verdict"),
        ("-t good -t unlicensed", 2, "no-verdict"),
    ] {
        assert_eq!(replay(&site, &format!("bug.c {arguments}")), (status, word.into()), "{arguments}");
    }
    assert!(offsmith(&site, "replay bug.c -t good").1.contains("by its exit status alone"));
}

#[test]
fn a_regression_counts_even_in_a_feature_that_is_not_claimed() {
    let Some(site) = site() else { return };
    let mut bug = finding::built_in().iter().find(|finding| finding.id.ends_with("61c3d7")).unwrap().clone();
    bug.controls.clear();
    bug.reproducer.needs.extension = Some("type.f16".into());
    Entry::create(&site.path().join("corpus"), bug).unwrap();
    compiler(&site, "good", "12.1.0", "");
    compiler(&site, "wrong", "13.1.0", "[ -f repro.c ] && sed -i 's/%d/%d1/' repro.c");
    assert_eq!(replay(&site, "-t wrong"), (2, "no-verdict".into()));
    assert_eq!(replay(&site, "-t wrong --baseline good"), (1, "newly-fails".into()));
}

#[test]
fn junit_has_the_reason_as_text_without_forbidden_characters_or_private_paths() {
    let Some(site) = site() else { return };
    let folder = site.path().display();
    let message = format!("internal compiler error: <\u{ffff}\u{fffe}> in {folder}/x.h");
    compiler(
        &site,
        "odd",
        "12.1.0",
        &format!("grep -qs collapse *.c && {{ echo '{message}' >&2; exit 1; }}"),
    );
    assert_eq!(replay(&site, &format!("{folder}/bug.c")), (1, "fails".into()));
    let xml = fs::read_to_string(site.path().join("j.xml")).unwrap();
    assert!(xml.contains(">fails, ice: internal compiler error: &lt;\u{fffd}\u{fffd}&gt;"), "{xml}");
    assert!(!xml.contains(['\u{ffff}', '\u{fffe}']) && !xml.contains(&folder.to_string()), "{xml}");
}

#[test]
fn a_huge_range_gives_results_as_it_goes() {
    use std::io::{BufRead, BufReader};
    let Some(site) = site() else { return };
    compiler(&site, "good", "12.1.0", "");
    let range = "core:omp-c:1..1000000000000";
    let (status, said) = offsmith(&site, &format!("replay {range} --junit j.xml"));
    assert!(status == 2 && said.contains("at most 100000 programs"), "{said}");

    let mut command = site.command();
    let mut child =
        command.args(["replay", range, "-j1"]).stdout(std::process::Stdio::piped()).spawn().unwrap();
    let mut output = BufReader::new(child.stdout.take().unwrap()).lines();
    assert_eq!(output.next().unwrap().unwrap(), "core:omp-c:1");
    let pid = rustix::process::Pid::from_child(&child);
    rustix::process::kill_process(pid, rustix::process::Signal::TERM).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(2));
}

#[test]
fn the_built_in_corpus_is_the_folder_and_serves_an_empty_one() {
    let stored = Corpus::new(concat!(env!("CARGO_MANIFEST_DIR"), "/corpus")).entries().unwrap();
    assert!(stored.iter().map(|entry| &entry.finding).eq(finding::built_in()));

    let (Some(_), site) = (support::toolchain("gcc-12-host"), Site::new()) else { return };
    assert_eq!(offsmith(&site, "corpus list").1.lines().count(), stored.len() + 1);
    assert_eq!(replay(&site, "9cea05 -t gcc-12-host"), (0, "still-fails".into()));
    assert_eq!(offsmith(&site, "report --bundle 9cea05").0, 0);
    for change in ["replay 9cea05 --record", "corpus add 9cea05 --ticket 1"] {
        let (status, said) = offsmith(&site, change);
        assert!(status == 2 && said.contains("corpus add built-in"), "{said}");
    }
    Entry::create(&site.path().join("mine"), stored[0].finding.clone()).unwrap();
    assert!(offsmith(&site, "report mine --json").1.contains("\"new\": false"));
    assert!(offsmith(&site, "report mine --json --corpus none").1.contains("\"new\": true"));

    assert_eq!(offsmith(&site, "corpus add built-in").0, 0);
    assert_eq!(Entry::read_all(&site.path().join("corpus")).unwrap().len(), stored.len());
}
