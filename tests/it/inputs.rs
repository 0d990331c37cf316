//! Files that users name: what is refused at once, and what must come through unchanged.

use std::{fs, path::Path, time::Duration};

use bstr::ByteSlice;
use rustix::fs::{CWD, FileType, Mode, mknodat};
use serde_json::json;

use crate::support::{self, Effect, Fault, Site};

const MAIN: &str = "int main(void) {}\n";

/// What a command says as it fails with status 2.
fn refusal(site: &Site, command: &str) -> String {
    let output = site.offsmith().args(command.split(' ')).timeout(Duration::from_secs(60)).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr).into_owned();
    assert_eq!(output.status.code(), Some(2), "offsmith {command}: {said}");
    said
}

#[test]
fn a_fifo_is_refused_wherever_a_file_is_needed() {
    for (name, command) in [
        ("offsmith.toml", "features"),
        ("strata/mine.toml", "features --config own.toml"),
        ("grammars/mine.toml", "features --config own.toml"),
        ("mine.toml", "init --preset mine.toml"),
        ("bug.c", "reduce bug.c"),
        ("bug.h", "reduce main.c bug.h"),
        ("bug.c", "replay bug.c"),
        ("found/finding.json", "corpus add found"),
        ("night/campaign.json", "report night"),
    ] {
        let site = Site::new();
        site.write("own.toml", "version = 1\ngrammars = ['.']");
        site.write("main.c", MAIN);
        let path = site.write(name, "");
        fs::remove_file(&path).unwrap();
        mknodat(CWD, &path, FileType::Fifo, Mode::RWXU, 0).unwrap();
        let said = refusal(&site, command);
        assert!(said.contains(&format!("{name}: not a regular file")), "offsmith {command}: {said}");
    }
}

#[test]
fn a_source_past_a_limit_is_refused_for_that_limit() {
    let site = Site::new();
    site.write("large.c", " ".repeat(9 << 20));
    site.write("half.h", format!("/*{}*/\n", " ".repeat(4 << 20)));
    site.write("twice.c", "#include \"half.h\"\n".repeat(2));
    site.write("chain.c", "#include \"0.h\"\n");
    (0..70).for_each(|link| drop(site.write(&format!("{link}.h"), format!("#include \"{}.h\"\n", link + 1))));
    site.write("deep.c", format!("int main(void) {{\n{};\n}}\n", "if (1)\n".repeat(2001)));
    for (name, why) in [
        ("large.c", "large.c: larger than the limit of 8 MiB"),
        ("twice.c", "twice.c: larger with its includes than the limit of 8 MiB"),
        ("chain.c", "64.h: included more than 64 levels deep"),
        ("deep.c", "deep.c: the program is nested more than 2000 levels deep"),
    ] {
        assert_eq!(refusal(&site, &format!("reduce {name}")), format!("offsmith: {why}\n"));
    }
}

#[test]
fn a_finding_opens_up_to_the_stated_depth() {
    let stored = "tests/release/0.1.0/stored/night/findings/acme-omp-c-ice-collapse-on-target-simd-d71474";
    let site = Site::new();
    for file in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(stored)).unwrap().flatten() {
        if let Ok(bytes) = fs::read(file.path()) {
            site.write(&format!("found/{}", file.file_name().display()), bytes);
        }
    }
    let path = site.path().join("found/finding.json");
    let mut record: serde_json::Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    record["title"] = "[\"".repeat(2000).into();
    let mut nest = |constructs: std::ops::Range<u32>| {
        for id in constructs {
            let body = record["program"]["body"].take();
            let construct = json!({ "body": body, "directive": { "clauses": [], "leaves": ["parallel"] } });
            record["program"]["body"] = json!([{ "id": 1000 + id, "kind": { "construct": construct } }]);
        }
        fs::write(&path, record.to_string()).unwrap();
    };
    nest(0..100);
    site.offsmith().args(["corpus", "add", "found"]).assert().success();
    site.offsmith().args(["report", "corpus"]).assert().success().stderr("");
    nest(100..130);
    assert!(refusal(&site, "corpus add found").contains("finding.json: nested more than 512 levels deep"));
}

#[test]
fn a_latin_1_literal_reaches_the_compiler_and_the_finding_as_it_is() {
    let Some(real) = support::toolchain("gcc-12-host") else { return };
    let site = Site::new();
    let crash = "if LC_ALL=C grep -q $'\"\\xb5m' \"${files[@]}\"; then echo 'internal compiler error: in unit' >&2; exit 4; fi";
    site.configure("discover = false");
    site.configure("[[toolchain]]\nname = 'gcc-12-host'\npreset = 'gcc'\nc = 'gcc-12'");
    site.plant("faulty", &real, &[Fault { when: &["omp target"], effect: Effect::Compiler(crash) }]);
    site.write(
        "unit.c",
        b"int main(void) {\n  int n = 0;\n#pragma omp target\n  {}\n  return \"\xb5m\"[2];\n}\n",
    );
    site.offsmith().args(["reduce", "unit.c", "-t", "faulty"]).assert().success();
    site.offsmith().args(["corpus", "add", "offsmith-out"]).assert().success();
    let entry =
        fs::read_dir(site.path().join("corpus")).unwrap().flatten().find(|entry| entry.path().is_dir());
    let reproducer = fs::read(entry.unwrap().path().join("repro.c")).unwrap();
    assert!(
        reproducer.contains_str(b"\"\xb5m\"") && !reproducer.contains_str("n = 0"),
        "{}",
        reproducer.as_bstr()
    );
}
