//! `offsmith submit`: on a real Slurm, and on a stand-in for Flux.

mod slurm;

use std::{
    collections::BTreeSet,
    env, fs,
    path::{Path, PathBuf},
    process::Stdio,
    time::Duration,
};

use offsmith::internal::{
    base::{non_blank_lines, process::shell_quote},
    finding::{Entry, FINDINGS},
    ir::Dialect,
    journal::read_cells,
    run::{Cell, Launch, Outcome},
};
use slurm::Slurm;

use crate::{
    run::sum,
    support::{self, Effect, Fault, Site},
};

/// A folder that a shell or Slurm would take apart if it were not quoted.
const OUT: &str = r#"night's "50%a" $HOME; run"#;

/// A folder's cells in order, without the node that ran them.
fn cells(folder: &Path) -> Vec<Cell> {
    let mut cells = Vec::new();
    assert_eq!(read_cells(folder, |cell| cells.push(Cell { node: None, ..cell })).unwrap(), []);
    cells.sort_by(|a, b| a.case.cmp(&b.case));
    cells
}

fn read(file: PathBuf) -> String {
    fs::read_to_string(file).unwrap_or_default()
}

/// One of the seeds 5 to 8, a number that only its case has of the first eight, and its length.
fn marked_case(site: &Site) -> (usize, String, usize) {
    site.offsmith().args(["gen", "core:omp-c:1..8", "--out", "cases"]).assert().success();
    let source = |seed| read(site.path().join(format!("cases/core-omp-c-{seed}/repro.c")));
    let numbers = |seed| -> BTreeSet<_> {
        let text = source(seed);
        let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
        words.filter(|word| word.parse().is_ok_and(|number: u64| number > 9)).map(str::to_owned).collect()
    };
    let marked = (5..=8).filter_map(|seed| {
        let others: BTreeSet<_> = (1..=8).filter(|other| *other != seed).flat_map(numbers).collect();
        Some((seed, numbers(seed).difference(&others).next()?.clone(), non_blank_lines(source(seed))))
    });
    marked.min_by_key(|(_, _, lines)| *lines).unwrap()
}

#[test]
fn slurm_gives_a_local_runs_cells_through_a_requeue_and_a_chain() {
    let Some((gcc, slurm)) = support::toolchain("gcc-12-host").zip(Slurm::start()) else { return };
    let site = Site::new();
    let (out, signs) = (site.path().join(OUT), site.path().join("signs"));
    let (seed, number, lines) = marked_case(&site);
    let (reducing, requeued) = (seed - 4, seed % 4 + 1);

    // While `signs/hold` exists, one shard stalls after its first cell, and one in mid-reduction.
    let places = format!(
        "out={}; signs={}; stall() {{ [[ -e $signs/hold ]] && touch \"$signs/$1\" && sleep 600; }}",
        shell_quote(out.to_str().unwrap()),
        shell_quote(signs.to_str().unwrap())
    );
    let everywhere = format!(
        r#"{places}
        echo "$SLURMD_NODENAME" >>"$signs/nodes"
        cells=$out/cells-{requeued}-of-4.jsonl
        # The second case may be built while the first still runs.
        [[ $SLURM_ARRAY_TASK_ID == {requeued} ]] && for _ in {{1..30}}; do [[ -s $cells ]] || sleep 0.1; done
        if [[ $SLURM_ARRAY_TASK_ID == {requeued} && -s $cells ]]; then
          if [[ $SLURM_RESTART_COUNT ]]; then touch "$signs/restarted"; else stall requeue; fi
        fi"#
    );
    let crash = format!(
        r#"grep -c . <<<"$sources" >>"$signs/lines-$SLURM_ARRAY_JOB_ID"
        best=$(cat "$out"/reducing/*/repro.c 2>/dev/null | grep -c .)
        ((best > 0 && best < {lines} / 2)) && stall reduction
        echo 'repro.c:1:1: internal compiler error: in planted, at fault.cc:1' >&2; exit 4"#
    );
    let pattern = format!(r"\b{number}\b");
    let faults = [
        Fault { when: &[], effect: Effect::Compiler(&everywhere) },
        Fault { when: &[&pattern], effect: Effect::Compiler(&crash) },
    ];
    site.plant("faulty", &gcc, &faults);
    site.write("signs/hold", "");
    let campaign = "core --dialect omp-c --seeds 1..8 --batch 1 --jobs 1 -t faulty".split(' ');
    site.offsmith()
        .arg("fuzz")
        .args(campaign.clone())
        .args(["--no-reduce", "--out", "local"])
        .assert()
        .success();

    let mut submit = site.offsmith();
    submit.env("SLURM_CONF", slurm.configuration()).arg("submit").args(campaign).args(["--out", OUT]);
    // The partition is not a default one, and allows an hour.
    submit.args("--shards 4 --time 2h --walltime 1h -- --partition test".split(' '));
    let said = String::from_utf8(submit.assert().success().get_output().stdout.clone()).unwrap();
    let jobs: Vec<_> =
        said.lines().filter_map(|line| Some(line.strip_prefix("job ")?.split_once(':')?.0)).collect();
    let [first, second, _report] = jobs[..] else { panic!("{said}") };

    slurm.wait_for("a shard to requeue", || signs.join("requeue").exists());
    slurm.ask(&format!("scontrol requeue {first}_{requeued}")).unwrap();
    slurm.wait_for("the restart and the reduction", || {
        ["restarted", "reduction"].iter().all(|sign| signs.join(sign).exists())
    });
    slurm.wait_for("the other shards' cells", || cells(&out).len() == 8);
    assert!(!out.join(FINDINGS).exists());
    fs::remove_file(signs.join("hold")).unwrap();
    // As at the end of its time.
    slurm.ask(&format!("scancel --batch --signal=TERM {first}_{reducing}")).unwrap();
    slurm.wait_for("the second link and the report", || slurm.is_empty());

    assert_eq!(cells(&out), cells(&site.path().join("local")));
    assert_eq!(cells(&out).iter().filter(|cell| cell.outcome == Outcome::Ice).count(), 1);
    assert_eq!(BTreeSet::from_iter(read(signs.join("nodes")).split_whitespace()), ["1", "2"].into());
    let log = read(out.join(format!("logs/shard-{reducing}.log")));
    let [Entry { finding, .. }] = &Entry::read_all(&out.join(FINDINGS)).unwrap()[..] else { panic!("{log}") };
    let resumed = read(signs.join(format!("lines-{second}")));
    let longest = resumed.lines().map(|lines| lines.parse::<usize>().unwrap()).max();
    assert!(longest.is_some_and(|longest| longest < lines * 3 / 4), "{longest:?} of {lines} lines");
    assert!(read(out.join("report/index.html")).contains(&finding.id));
    assert!(read(out.join("logs/report.log")).starts_with("1 finding (1 new) from 8 cells"));
    site.assert_no_process_is_left();
}

#[test]
fn a_node_that_is_lost_under_a_launcher_costs_no_cell_and_makes_no_finding() {
    let Some((gcc, mut slurm)) = support::toolchain("gcc-12-host").zip(Slurm::start()) else { return };
    let site = Site::new();
    let signs = site.write("signs/runs", "").parent().unwrap().to_owned();
    // Only a batch has an argument. The third one's node goes, and it says something wrong before that.
    let program = format!(
        r#"signs={}; (($#)) && echo >>$signs/runs
        [[ $FAULT == crash ]] && kill -SEGV $$
        [[ $FAULT == hang ]] && exec sleep 600
        (($# && $(wc -l <$signs/runs) == 3)) || exec "$0.real" "$@"
        "$0.real" "$@" | head -n 3; echo $SLURMD_NODENAME >$signs/node
        until [[ -e $signs/lost ]]; do sleep 0.1; done; exit 1"#,
        signs.display()
    );
    site.plant("launched", &gcc, &[Fault { when: &[], effect: Effect::Program(&program) }]);
    site.configure(&format!(
        "dialects = ['omp-c']\nlauncher = ['srun', '-n1', '-p', 'test']\nenv = {{ SLURM_CONF = '{}' }}",
        slurm.configuration().display()
    ));
    let toolchain = site.toolchain("launched");
    let build = support::runner().build(&toolchain, &sum(Dialect::OmpC)).unwrap();
    for (fault, message) in [("crash", "killed by SIGSEGV"), ("hang", "stopped at the time limit")] {
        let env = vec![("FAULT".into(), fault.into())];
        let result =
            build.run(&Launch { env, limit: Some(Duration::from_secs(2)), ..Launch::default() }).unwrap();
        assert_eq!((&*result.outcome.to_string(), &*result.message), (fault, message), "{result:?}");
    }

    let line = "fuzz core --dialect omp-c --seeds 1..4 --batch 1 --jobs 1 -t launched --out night";
    let mut campaign = site.command().args(line.split(' ')).stdout(Stdio::null()).spawn().unwrap();
    slurm.wait_for("the third run", || read(signs.join("node")).ends_with('\n'));
    slurm.lose(read(signs.join("node")).trim().parse().unwrap());
    site.write("signs/lost", "");
    assert!(campaign.wait().unwrap().success());

    let night = site.path().join("night");
    assert_eq!(Vec::from_iter(cells(&night).iter().map(|cell| cell.outcome)), [Outcome::Correct; 4]);
    assert!(!night.join(FINDINGS).exists());
    assert_eq!(read(signs.join("runs")).lines().count(), 5, "the lost run is made again");
}

#[test]
fn flux_gets_a_chain_for_each_shard_and_then_the_report() {
    let Some(gcc) = support::toolchain("gcc-12-host") else { return };
    let site = Site::new();
    // It notes its arguments, runs the job at once, and prints the job's number.
    site.script("bin/flux", r#"{ printf '%s|' "$@"; echo; } >>calls; sh -c "$(cat)" >&2 && wc -l <calls"#);
    let path = format!("{}/bin:{}", site.path().display(), env::var("PATH").unwrap());
    let submit = |more: &[&str]| {
        let line = "submit core=2 --dialect omp-c --seeds 1..2 --no-reduce --scheduler flux --shards 2 --time 2h \
            --walltime 1h -j 1 -t";
        let mut command = site.offsmith();
        command.env("PATH", &path).args(line.split(' ')).args([&gcc.name, "--out", OUT]).args(more);
        command.args(["--", "--queue=a b"]).assert().success().get_output().stdout.clone()
    };
    let script = String::from_utf8(submit(&["--dry-run"])).unwrap();
    assert!(
        script.contains("fuzz core=2 --dialect=omp-c --seeds=1..2 --no-reduce")
            && script.contains("--time=3480s")
    );
    assert!(!site.path().join("calls").exists() && !site.path().join(OUT).exists());

    submit(&[]);
    let logs = site.path().canonicalize().unwrap().join(OUT).join("logs").display().to_string();
    let shard = format!(
        "batch|--nslots=1|--job-name=offsmith|--cores-per-slot=1|--time-limit=60|\
        --output={logs}/shard-{{{{id}}}}.log|--queue=a b|"
    );
    let report = format!(
        "batch|--nslots=1|--job-name=offsmith-report|--time-limit=10|--output={logs}/report.log|--queue=a b|"
    );
    let after = |job| format!("--dependency=afterany:{job}|");
    let calls = [
        shard.clone(),
        shard.clone() + &after(1),
        shard.clone(),
        shard + &after(3),
        report + &after(2) + &after(4),
    ];
    assert_eq!(read(site.path().join("calls")).lines().collect::<Vec<_>>(), calls);
    assert_eq!(cells(&site.path().join(OUT)).len(), 2);
    assert!(site.path().join(OUT).join("report/index.html").exists());
}

#[test]
fn slips_are_refused_before_anything_is_queued() {
    let site = Site::new();
    site.script("bin/sbatch", "echo 'invalid account' >&2; exit 1");
    let path = format!("{}/bin:/usr/bin:/bin", site.path().display());
    let slips = [
        ("", "say when the jobs should end"),
        ("coer --time 1h", "core"),
        ("--time 1h --shard 1/2", "--shards"),
        ("--time 1h --shards 0", "--shards"),
        ("--time 8h --walltime 1s", "28800 jobs"),
        ("--like absent", "absent holds no campaign"),
        ("--time 1h --scheduler pbs", "expected slurm or flux"),
        ("--time 1h -- --array=1-2", "--shards sets the array"),
        ("--time 1h", "invalid account"),
    ];
    for (line, reason) in slips {
        let refused =
            site.offsmith().env("PATH", &path).arg("submit").args(line.split_whitespace()).assert().code(2);
        let said = String::from_utf8_lossy(&refused.get_output().stderr).into_owned();
        assert!(said.contains(reason), "{line}: {said}");
    }
}
