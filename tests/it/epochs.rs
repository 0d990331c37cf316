//! Campaigns that outlive their generator, their toolchains and outages; and how `fuzz` ends.

use std::{collections::BTreeSet, fs};

use offsmith::internal::{
    campaign::Archive,
    emit,
    finding::{Decision, Entry},
    grammar::Catalog,
    journal::{CELLS, DECISIONS, Manifest, Ruling, read_journals},
    run::{Cell, Outcome},
};
use serde_json::{Value, json};

use crate::{
    campaign::{assert_refused, run, start, succeed},
    support::{self, Effect, Fault, Site, wait_until},
};

const FUZZ: &str = "fuzz mine --dialect omp-c --jobs 2 --seeds 1..4 --out out";
const CRASH: &str = "echo 'x.c:1:1: internal compiler error: in planted, at omp.cc:1' >&2; exit 1";
/// Matches the cases, and no trivial program.
const CASES: &str = "omp.* (teams|parallel|simd)";

/// The stratum `mine` of tiny cases, and one toolchain, `gcc`, which runs `commands` before it builds one.
fn site(commands: &str) -> Option<Site> {
    let (gcc, site) = (support::toolchain("gcc-12-host")?, Site::new());
    site.configure("grammars = ['.']\ndiscover = false");
    site.plant("gcc", &gcc, &[Fault { when: &[CASES], effect: Effect::Compiler(commands) }]);
    let like = fs::read_to_string(site.path().join("offsmith.toml")).unwrap();
    let own = "preset = 'gcc'\ntarget = 'host'\noptimize = '-O0'\ndialects = ['omp-c']";
    site.write("offsmith.toml", like.replace("like = 'gcc-12-host'", own));
    write_stratum(&site, "mine", 10);
    Some(site)
}

fn write_stratum(site: &Site, name: &str, weight: u32) {
    let sizes =
        "host_statements = [1, 1]\nvariables = [1, 2]\nkernel_statements = [1, 1]\ntrip_counts = [[3, 1]]";
    let features = "features = ['omp.teams', 'omp.distribute', 'omp.parallel', 'omp.for', 'omp.combined']";
    let text = format!(
        "version = 1\n{features}\nmain_share = 0.0\n[weights]\n'omp.for' = {weight}\n[sizes]\n{sizes}\n"
    );
    site.write(&format!("strata/{name}.toml"), text);
}

fn lines<T: serde::de::DeserializeOwned>(site: &Site, stem: &str) -> Vec<T> {
    let mut lines = Vec::new();
    assert_eq!(read_journals(&site.path().join("out"), stem, |line| lines.push(line)).unwrap(), []);
    lines
}

/// Every line of cells, of which none may be there twice.
fn cells(site: &Site) -> Vec<Cell> {
    let cells: Vec<Cell> = lines(site, CELLS);
    assert_eq!(cells.iter().map(Cell::key).collect::<BTreeSet<_>>().len(), cells.len());
    cells
}

fn failing(site: &Site) -> Vec<Cell> {
    let failing: Vec<_> = cells(site).into_iter().filter(|cell| cell.outcome.is_failure()).collect();
    assert!(!failing.is_empty());
    failing
}

fn findings(site: &Site) -> Vec<Entry> {
    Entry::read_all(&site.path().join("out/findings")).unwrap()
}

fn report(site: &Site) -> Value {
    serde_json::from_str(&succeed(site, "report out --json")).unwrap()
}

/// What a run that succeeds says on standard error.
fn remarks(site: &Site, line: &str) -> String {
    let output = run(site, line);
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{line}: {stderr}");
    stderr
}

/// Rewrites the campaign as format version 1, whose toolchains had other identities.
fn downgrade(site: &Site) {
    let without = |mut record: Value, fields: &[&str]| {
        fields.iter().for_each(|field| drop(record.as_object_mut().unwrap().remove(*field)));
        record["version"] = 1.into();
        record
    };
    let epoch = &Manifest::read(&site.path().join("out")).unwrap().unwrap().epochs[0];
    let mut manifest = without(json!(epoch), &["id", "sources"]);
    manifest["toolchains"][0]["identity"] = "earlier".into();
    manifest["toolchains"][0]["environment"] = json!({"LICENCE": "SECRET"});
    site.write("out/campaign.json", manifest.to_string());
    let old = cells(site)
        .into_iter()
        .map(|cell| format!("{}\n", without(json!(cell), &["epoch", "program", "tree"])));
    site.write("out/cells.jsonl", old.collect::<String>());
    fs::remove_dir_all(site.path().join("out/programs")).unwrap();
}

#[test]
fn failing_cells_are_reduced_from_their_own_programs_after_their_stratum_changes() {
    // Only the programs that fail in the first run, and what is made of them, fail later.
    let once = format!("[[ -e $OFFSMITH_TEST_SITE/spare ]] && has @@offsmith || {{ {CRASH}; }}");
    let Some(site) = site(&once) else { return };
    succeed(&site, &format!("{FUZZ} --no-reduce"));
    let old = failing(&site);
    let lines_of = |cell: &Cell| {
        offsmith::internal::base::non_blank_lines(succeed(&site, &format!("gen {}", cell.case)))
    };
    let lengths: Vec<_> = old.iter().map(|cell| (cell.case.clone(), lines_of(cell))).collect();

    write_stratum(&site, "mine", 1000);
    site.write("spare", "");
    assert!(remarks(&site, FUZZ).contains("the stratum mine has changed"));
    let (all, rulings) = (cells(&site), lines::<Ruling>(&site, DECISIONS));
    assert!(all.len() == 8 && all.iter().map(|cell| &cell.program).collect::<BTreeSet<_>>().len() > 4);
    let [entry] = &findings(&site)[..] else { panic!("one bug is one finding") };
    assert!(lengths.contains(&(entry.finding.origin.case.clone(), entry.finding.origin.lines)));
    assert!(old.iter().all(|cell| Entry::has_cell(&entry.folder, cell)));
    assert!(rulings.len() == old.len() && rulings.iter().all(|ruling| ruling.epoch == old[0].epoch));
    let namesake = all.iter().find(|cell| cell.case == old[0].case && cell.epoch != old[0].epoch).unwrap();
    assert!(!Entry::has_cell(&entry.folder, namesake));

    let report = report(&site);
    assert_eq!([&report["campaigns"][0]["cells"], &report["warnings"]], [&json!(8), &json!([])]);
    assert_eq!(report["findings"][0]["reproducers"][0]["original"], json!({"gcc": "ice"}));
}

#[test]
fn a_change_runs_again_only_the_cells_that_it_affects() {
    let Some(site) = site(":") else { return };
    write_stratum(&site, "other", 10);
    let line = "fuzz mine other --dialect omp-c --jobs 1 --seeds 1..2 --out out --no-reduce";
    let step = |change: &str| {
        assert!(remarks(&site, line).contains(change), "{change}");
        cells(&site).len()
    };
    assert_eq!(step(""), 4);
    write_stratum(&site, "mine", 1000);
    assert_eq!(step("the stratum mine has changed"), 6);
    let grammar = site.write("grammars/mine.toml", "version = 1\n[feature.\"omp.teams\"]\nweight = 7\n");
    assert_eq!(step("the grammar has changed"), 10);
    fs::remove_file(grammar).unwrap();
    assert_eq!(step(""), 10);

    site.configure("flags = ['-g']");
    let shards = [1, 2].map(|shard| start(&site, &format!("{line} --shard {shard}/2")));
    assert!(shards.into_iter().all(|shard| shard.wait_with_output().unwrap().status.success()));
    assert_eq!(step(""), 14);
    assert_eq!(Manifest::read(&site.path().join("out")).unwrap().unwrap().epochs.len(), 4);
    let columns = &report(&site)["toolchains"];
    assert_eq!([&columns[0]["executed"], &columns[1]["executed"]], [10, 4]);

    let like = "fuzz --like out --jobs 1 --no-reduce --out copy";
    assert!(remarks(&site, like).contains("some cases of out cannot be made here"));
    assert_eq!(fs::read_to_string(site.path().join("copy/cells.jsonl")).unwrap().lines().count(), 4);
}

#[test]
fn reduce_uses_the_stored_program_or_refuses() {
    let Some(site) = site(CRASH) else { return };
    succeed(&site, &format!("{FUZZ} --no-reduce"));
    let cell = &failing(&site)[0];
    let line = format!("reduce {} --from out --jobs 2", cell.case);
    let stored = site.path().join(format!("out/programs/{}.json.gz", cell.tree.as_ref().unwrap()));
    let bytes = fs::read(&stored).unwrap();

    site.write("strata/mine.toml", "version = 1\ninclude = ['core']\n[sizes]\nvariables = [1, 1000000]\n");
    fs::write(&stored, &bytes[..bytes.len() / 2]).unwrap();
    assert_refused(&site, &line, "its stored program is lost");
    assert!(findings(&site).is_empty());
    fs::write(&stored, bytes).unwrap();
    assert!(succeed(&site, &line).contains("new finding"));
    assert_eq!(report(&site)["findings"][0]["cells"], 1);
}

#[test]
fn a_version_1_cell_is_generated_again_only_while_it_is_the_same_program() {
    let Some(site) = site(CRASH) else { return };
    succeed(&site, &format!("{FUZZ} --no-reduce"));
    downgrade(&site);
    let old = failing(&site);
    write_stratum(&site, "mine", 1000);
    let reason = "an earlier generator, which stored no program: the stratum mine has changed";
    assert_refused(&site, &format!("reduce {} --from out", old[0].case), reason);
    succeed(&site, &format!("{FUZZ} --no-reduce"));
    assert_eq!(
        report(&site)["undecided"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|kind| kind["earlier_generator"] == true)
            .count(),
        1
    );
    assert!(!fs::read_to_string(site.path().join("out/campaign.json")).unwrap().contains("SECRET"));

    write_stratum(&site, "mine", 10);
    succeed(&site, FUZZ);
    let rulings: Vec<Ruling> = lines(&site, DECISIONS);
    assert_eq!(rulings.len(), failing(&site).len());
    assert_eq!(
        rulings.iter().filter(|ruling| ruling.epoch.is_empty() && ruling.decided_on.is_some()).count(),
        old.len()
    );
}

#[test]
fn a_version_1_cell_without_its_program_resumes_from_its_reduction() {
    let stall = format!(
        "[[ -d $OFFSMITH_TEST_SITE/out/reducing && ! -e $OFFSMITH_TEST_SITE/go ]] && sleep 100; {CRASH}"
    );
    let Some(site) = site(&stall) else { return };
    succeed(&site, &format!("{FUZZ} --no-reduce"));
    let line = format!("reduce {} --from out --jobs 1", failing(&site)[0].case);
    let mut child = start(&site, &line);
    let reductions = || fs::read_dir(site.path().join("out/reducing")).into_iter().flatten().flatten();
    wait_until(|| reductions().any(|folder| folder.path().join("state.json").exists()));
    child.kill().unwrap();
    child.wait().unwrap();

    downgrade(&site);
    site.write("go", "");
    write_stratum(&site, "mine", 1000);
    assert!(succeed(&site, &line).contains("new finding"));
    assert_eq!(reductions().count(), 0);
}

#[test]
fn a_failure_of_a_replaced_compiler_is_not_held_against_the_new_one() {
    let Some(site) = site(&format!("[[ \" $* \" == *' -g '* ]] || {{ {CRASH}; }}")) else { return };
    succeed(&site, &format!("{FUZZ} --no-reduce"));
    let failures = failing(&site).len();
    site.configure("flags = ['-g']");
    assert!(
        remarks(&site, &format!("{FUZZ} --fail-on-new")).contains("the toolchain gcc has changed (flags")
    );
    assert!(findings(&site).is_empty());
    let columns = &report(&site)["toolchains"];
    assert_eq!(columns[0]["decisions"], json!({"not-on-later-build": failures}));
    assert_eq!(columns[1]["outcomes"], json!({"correct": 4}));
}

#[test]
fn cells_that_an_outage_spoilt_run_again_in_the_same_run() {
    // One build has no room, and one is refused in words that no list has.
    let blink = "mkdir $OFFSMITH_TEST_SITE/1 2>&- && { echo 'cc1: No space left on device' >&2; exit 1; }
        mkdir $OFFSMITH_TEST_SITE/2 2>&- && { kill -SEGV $$; }";
    let Some(site) = site(blink) else { return };
    succeed(&site, &format!("{FUZZ} --batch 1 --fail-on-new"));
    assert!(site.path().join("2").exists() && findings(&site).is_empty());
    assert_eq!(cells(&site).iter().map(|cell| cell.outcome).collect::<Vec<_>>(), [Outcome::Correct; 4]);
    assert!(
        lines::<Ruling>(&site, DECISIONS).iter().all(|ruling| ruling.decision != Decision::NotReproduced)
    );
}

#[test]
fn a_run_that_tests_nothing_fails() {
    let Some(site) = site("echo 'x.c:1:1: sorry, unimplemented: teams' >&2; exit 1") else { return };
    // This seed always runs unmodified.
    assert_refused(&site, &FUZZ.replace("1..4", "20"), "nothing was tested");
    assert_eq!(cells(&site)[0].outcome, Outcome::Unsupported);
}

#[test]
fn fail_on_new_counts_undecided_failures_and_agrees_with_the_report() {
    // Triage is the first to build in a folder of this name, and then ends the run as a scheduler would.
    let stop = "[[ $PWD == *another-build-folder* && -e $OFFSMITH_TEST_SITE/stop ]] && \
        { mv $OFFSMITH_TEST_SITE/stop{,ped}; sleep 100; }";
    let Some(site) = site(&format!("{stop}; {CRASH}")) else { return };
    let line = format!("{FUZZ} --fail-on-new");
    site.write("stop", "");
    let child = start(&site, &line);
    wait_until(|| site.path().join("stopped").exists());
    rustix::process::kill_process(rustix::process::Pid::from_child(&child), rustix::process::Signal::TERM)
        .unwrap();
    let output = child.wait_with_output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.code() == Some(1) && text.contains(" like mine:omp-c:"), "{text}");

    let output = run(&site, &line);
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.code() == Some(1) && text.contains("1 finding (1 new)"), "{text}");
    succeed(&site, "corpus add out");
    assert!(succeed(&site, &line).contains("1 finding (0 new)"));
    assert!(succeed(&site, "report out").contains("1 finding (0 new)"));
}

#[test]
fn gen_replaces_no_edited_file() {
    let site = Site::new();
    let line = "gen core:omp-c:1 --out cases";
    succeed(&site, line);
    succeed(&site, line);
    let edited = site.write("cases/core-omp-c-1/repro.c", "my edit");
    assert_refused(&site, line, "repro.c holds something else");
    assert_eq!(fs::read_to_string(edited).unwrap(), "my edit");
}

#[test]
fn a_failure_that_needs_a_batch_keeps_the_whole_batch() {
    let Some(site) = site(&format!("has @@offsmith && {{ {CRASH}; }}")) else { return };
    succeed(&site, &format!("{FUZZ} --batch 4 --no-reduce"));
    let (out, catalog) = (site.path().join("out"), Catalog::builtin());
    let manifest = Manifest::read(&out).unwrap().unwrap();
    let cell = &failing(&site)[0];
    let stored = Archive::new(&out, &manifest, &catalog).programs(cell).unwrap();
    let texts: Vec<_> =
        stored.programs().map(|program| emit::standalone(program)[0].text.to_string()).collect();
    let ran: Vec<_> =
        cell.batch.iter().map(|member| succeed(&site, &format!("gen {}", member.case))).collect();
    assert!(cell.batch_only() && texts == ran);
}

#[test]
fn a_banner_from_sbatch_is_not_taken_for_the_job() {
    let site = Site::new();
    site.script("bin/sbatch", "echo \"$*\" >>calls; echo 'Welcome; mind the quota'; echo '41;cluster'");
    let path = format!("{}/bin:{}", site.path().display(), std::env::var("PATH").unwrap());
    site.offsmith().args(["submit", "--seeds", "1"]).env("PATH", path).assert().success();
    assert!(fs::read_to_string(site.path().join("calls")).unwrap().contains("--dependency=afterany:41 "));
}
