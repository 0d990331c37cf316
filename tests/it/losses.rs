//! No command loses what a person wrote, or what another command did at the same time.

use std::{fs, os::unix::fs::PermissionsExt, path::Path, thread};

use offsmith::internal::{
    finding::{Entry, Standing},
    run::{Cell, Outcome},
    ticket,
};

use crate::{
    report::records::{campaign, finding, keep, manifest, row},
    support::Site,
};

const ID: &str = "gcc-omp-c-wrong-answer-teams-12ab34";

/// A site with the campaign `out`, which has one finding.
fn found() -> (Site, Entry) {
    let site = Site::new();
    let out = campaign(&site, "out", &manifest(&["gcc-a"]), &[]);
    let entry = keep(&out, finding(ID, "program", vec![row("gcc-a", "a 2")]));
    (site, entry)
}

/// Both streams of a command that succeeds.
fn offsmith(site: &Site, arguments: &str) -> String {
    let done = site.offsmith().args(arguments.split(' ')).assert().success();
    String::from_utf8_lossy(&[&done.get_output().stdout[..], &done.get_output().stderr].concat()).into_owned()
}

fn text(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}

fn mode(path: impl AsRef<Path>) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

#[test]
fn an_edited_page_stays_and_an_unchanged_one_is_refreshed_with_its_mode() {
    let (_site, Entry { folder, .. }) = found();
    let readme = folder.join("README.md");
    let ticket =
        |name: &str| Entry::update(&folder, |finding| finding.tracking.ticket = Some(name.into())).unwrap();
    fs::set_permissions(&readme, fs::Permissions::from_mode(0o600)).unwrap();
    ticket("FIRST");
    assert!(text(&readme).contains("FIRST") && mode(&readme) == 0o600);

    fs::write(&readme, "mine").unwrap();
    ticket("SECOND");
    ticket("THIRD");
    assert!(text(&readme) == "mine" && text(folder.join("README.new.md")).contains("THIRD"));
    fs::remove_file(&readme).unwrap();
    ticket("FOURTH");
    assert!(text(&readme).contains("FOURTH") && !folder.join("README.new.md").exists());
}

#[test]
fn changes_at_the_same_time_are_all_kept() {
    let (_site, Entry { folder, .. }) = found();
    thread::scope(|scope| {
        for number in 0..8 {
            let (folder, row) = (&folder, row(&format!("other-{number}"), "a 1"));
            scope.spawn(move || Entry::update(folder, |finding| finding.matrix.push(row)).unwrap());
        }
    });
    assert_eq!(Entry::read(&folder).unwrap().finding.matrix.len(), 9);
}

#[test]
fn notes_and_new_rows_travel_into_the_corpus() {
    let (site, Entry { folder, .. }) = found();
    let kept = site.path().join("corpus").join(ID);
    let note = site.write(&format!("out/findings/{ID}/mail/notes.txt"), "first");
    fs::set_permissions(&note, fs::Permissions::from_mode(0o600)).unwrap();
    fs::write(folder.join("README.md"), "my words").unwrap();
    assert!(offsmith(&site, "corpus add out").contains("added"));
    assert!(offsmith(&site, "corpus add out").contains("already has"));
    assert_eq!(
        (text(kept.join("mail/notes.txt")), mode(kept.join("mail/notes.txt"))),
        ("first".into(), 0o600)
    );
    assert_eq!(text(kept.join("README-2.md")), "my words");

    offsmith(&site, "corpus add 12ab34 --ticket T1");
    fs::write(&note, "second").unwrap();
    Entry::update(&folder, |copy| {
        copy.matrix.extend([row("gcc-a", "a 1"), row("llvm-a", "a 1")]);
        copy.tracking.cells.extend(["gcc-a", "llvm-a"].map(|name| Cell::new(ID, name, Outcome::Correct, "")));
    })
    .unwrap();
    assert!(offsmith(&site, "corpus add out").contains("updated"));
    let entry = Entry::read(&kept).unwrap().finding;
    let standings: Vec<_> = entry.matrix.iter().map(|row| row.standing).collect();
    assert_eq!(standings, [Standing::Incorrect, Standing::Correct, Standing::Correct]);
    assert_eq!((entry.tracking.ticket.as_deref(), entry.tracking.cells.len()), (Some("T1"), 2));
    assert_eq!(
        ["notes.txt", "notes-2.txt"].map(|name| text(kept.join("mail").join(name))),
        ["first", "second"]
    );
}

#[test]
fn a_half_copied_finding_is_named_and_made_again() {
    for lost in ["finding.json", "repro.c"] {
        let (site, Entry { folder, finding }) = found();
        fs::remove_file(folder.join(lost)).unwrap();
        fs::write(folder.join("control1.c"), "half").unwrap();
        let said = offsmith(&site, "report out");
        assert!(said.contains("warning") && said.contains(ID) && said.contains(lost), "{said}");
        site.offsmith().args(["corpus", "add", "out"]).assert().code(2);

        assert_eq!(keep(&site.path().join("out"), finding.clone()), Entry::read(&folder).unwrap());
        assert_eq!(text(folder.join("control1-2.c")), "half");
    }
}

#[test]
fn a_report_keeps_what_it_did_not_write() {
    let (site, entry) = found();
    offsmith(&site, "report out");
    let own = [format!("pages/{ID}/draft.txt"), format!("pages/{ID}/repro.c"), "index.html".into()];
    let own = own.map(|name| site.write(&format!("out/report/{name}"), "mine"));
    assert!(offsmith(&site, "report out").contains("Open out/report/index.new.html"));
    fs::remove_dir_all(entry.folder).unwrap();
    offsmith(&site, "report out");
    assert_eq!(own.map(text), ["mine"; 3]);
    assert_eq!(fs::read_dir(site.path().join("out/report/pages").join(ID)).unwrap().count(), 2);

    // As a report of release 0.1.0, which does not say what was written.
    fs::remove_file(site.path().join("out/report/.offsmith-files.json")).unwrap();
    assert!(offsmith(&site, "report out").contains("Open out/report/index.html"));
    assert_eq!(text(site.path().join("out/report.old/index.html")), "mine");
}

#[test]
fn reports_at_the_same_time_are_whole() {
    let (site, _) = found();
    thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(|| offsmith(&site, "report out")))));
    let report = site.path().join("out/report");
    assert!(Entry::read(&report.join("pages").join(ID)).is_ok() && !report.join("index.new.html").exists());
}

#[test]
fn a_bundle_or_a_scripts_result_replaces_no_other() {
    let (site, Entry { mut finding, .. }) = found();
    let first = ticket::bundle(&finding, site.path()).unwrap();
    assert_eq!(ticket::bundle(&finding, site.path()).unwrap(), first);
    finding.reproducer.sources[0].text = "another".into();
    assert!(ticket::bundle(&finding, site.path()).unwrap().ends_with(format!("{ID}-2.tar.gz")));

    for name in ["p", "q"] {
        site.write(&format!("{name}/main.c"), format!("int {name}_kept;\nint gone;\n"));
        site.script("test.sh", "grep -q _kept main.c");
        offsmith(&site, &format!("reduce {name}/main.c --test test.sh --out out"));
    }
    let results = ["main.c", "2/main.c"].map(|name| text(site.path().join("out/reduced").join(name)));
    assert!(results[0].contains("p_kept") && results[1].contains("q_kept"), "{results:?}");
}
