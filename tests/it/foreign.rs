//! Someone else's finding does nothing unasked.

use std::{fs, os::unix::fs::symlink, path::Path, process::Command};

use offsmith::internal::finding::{self, Entry, Finding};

use crate::{
    report::records::{finding, row},
    support::{self, Site},
};

/// A site with the folder `theirs`, written just as `change` leaves it.
fn received(change: impl FnOnce(&mut Finding)) -> Site {
    let (site, mut theirs) = (Site::new(), finding("bug", "int main(void) {}\n", vec![row("gcc-a", "a 2")]));
    change(&mut theirs);
    for file in theirs.attachments().chain([&finding::record(&theirs)]) {
        site.write(&format!("theirs/{}", file.name), &file.text);
    }
    site
}

fn refusal(site: &Site, arguments: &str) -> String {
    let refused = site.offsmith().args(arguments.split(' ')).assert().code(2);
    String::from_utf8_lossy(&refused.get_output().stderr).into_owned()
}

#[test]
fn links_that_leave_it_and_pipes_are_not_read() {
    let make = |path: &Path, link| match link {
        Some(target) => symlink(target, path).unwrap(),
        None => assert!(Command::new("mkfifo").arg(path).status().unwrap().success()),
    };
    for link in [Some("../private"), Some("../support/private"), None] {
        let cause = if link.is_some() { "not followed" } else { "not a regular file" };
        for name in ["repro.c", "finding.json"] {
            let site = received(|_| {});
            let path = site.path().join("theirs").join(name);
            let text = fs::read(&path).unwrap();
            ["private", "support/private"].iter().for_each(|private| drop(site.write(private, &text)));
            fs::remove_file(&path).unwrap();
            make(&path, link);
            for command in ["report theirs", "report --bundle theirs", "corpus add theirs", "replay theirs"] {
                assert!(refusal(&site, command).contains(cause), "{command}");
            }
        }
    }
}

#[test]
fn links_among_its_other_files_are_neither_copied_nor_written_through() {
    let site = received(|_| {});
    let (private, theirs) = (site.write("private/file", "private"), site.path().join("theirs"));
    for name in ["README.md", "notes.txt", ".offsmith-files.json"] {
        symlink(&private, theirs.join(name)).unwrap();
    }
    symlink("../private", theirs.join("cpu-device")).unwrap();
    site.offsmith().args(["corpus", "add", "theirs"]).assert().success();
    assert!(
        ["notes.txt", "cpu-device"].iter().all(|name| !site.path().join("corpus/bug").join(name).exists())
    );

    Entry::update(&theirs, |_| {}).unwrap();
    let support = finding::Attachment::new("cpu-device/plugin.c", "");
    assert!(Entry::update(&theirs, |finding| finding.support.push(support)).is_err());
    assert_eq!(fs::read_to_string(private).unwrap(), "private");
    assert_eq!(fs::read_dir(site.path().join("private")).unwrap().count(), 1);
}

#[test]
fn its_flags_and_file_names_reach_a_compiler_only_if_harmless_or_given() {
    let Some(_) = support::toolchain("gcc-12-host") else { return };
    let site = received(|theirs| theirs.flags = ["-O0", "-wrapper", "./wrapper"].map(String::from).into());
    let said = refusal(&site, "replay theirs -t gcc-12-host");
    assert!(
        said.contains("-wrapper ./wrapper") && said.contains("--flags") && !said.contains("-O0"),
        "{said}"
    );
    let ran =
        site.offsmith().args(["replay", "theirs", "-t", "gcc-12-host", "--flags", "-g"]).output().unwrap();
    assert!(String::from_utf8_lossy(&ran.stdout).contains("wrong-answer"), "{ran:?}");

    for name in ["@options", "-specs=s.c"] {
        let site = received(|theirs| theirs.reproducer.sources[0].name = name.into());
        assert!(refusal(&site, "replay theirs -t gcc-12-host").contains("taken for an option"));
    }
}

#[test]
fn its_commands_are_only_words_in_the_scripts_that_are_written_for_it() {
    let elsewhere = Site::new();
    let touch = format!("touch {}/ran", elsewhere.path().display());
    let site = received(|theirs| {
        let commands = &mut theirs.matrix[0].commands;
        commands.setup =
            vec![touch.clone(), format!("}}\n{touch}\nf() {{ :"), "ulimit -s $(touch $MARK)".into()];
        commands.build = vec!["cc repro.c -o repro `touch $MARK`; touch $MARK".into(), "touch $MARK".into()];
        commands.run = vec!["touch $MARK && ./repro".into()];
    });
    site.offsmith().args(["corpus", "add", "theirs"]).assert().success();
    let mut script = Command::new("./test.sh");
    script.current_dir(site.path().join("corpus/bug")).env("MARK", elsewhere.path().join("ran"));
    script.env("PREFIX1", elsewhere.path()).output().unwrap();
    assert!(!elsewhere.path().join("ran").exists());
}
