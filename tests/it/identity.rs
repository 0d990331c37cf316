//! What a toolchain's identity covers, and what becomes of a damaged cache.

use std::{fs, process::Command};

use offsmith::internal::{
    ir::Dialect,
    run::{Launch, Outcome},
    toolchain::Toolchain,
};

use crate::{
    run::{SUM, sum},
    support::{self, Site},
};

fn ask_gcc(question: &str) -> String {
    String::from_utf8(Command::new("gcc-12").arg(question).output().unwrap().stdout)
        .unwrap()
        .trim()
        .to_owned()
}

fn site_with(keys: &str) -> Option<Site> {
    support::toolchain("gcc-12-host")?;
    let site = Site::new();
    let keys = keys.replace("SITE", site.path().to_str().unwrap());
    site.configure(&format!(
        "discover = false\n[[toolchain]]\nname = 'own'\npreset = 'gcc'\ndialects = ['omp-c']\n{keys}"
    ));
    Some(site)
}

fn assert_changed(toolchain: &Toolchain, what: &str) {
    let result = support::runner().run(toolchain, &sum(Dialect::OmpC), &Launch::expecting(SUM)).unwrap();
    let says = |words| result.message.contains(words);
    assert!(
        result.outcome == Outcome::Environment && says("changed during the run") && says(what),
        "{result:?}"
    );
}

#[test]
fn a_rebuilt_cc1_is_another_toolchain_and_one_only_reinstalled_is_not() {
    for prefix in ["", "prefix = ['env']"] {
        let Some(site) = site_with(&format!("c = 'gcc-12'\nflags = ['-BSITE/libexec/']\n{prefix}")) else {
            return;
        };
        let install = |note| {
            site.script("libexec/cc1", &format!("exec {} \"$@\" # {note}", ask_gcc("-print-prog-name=cc1")))
        };
        install("first");
        let first = site.toolchain("own");
        install("first");
        assert_eq!(site.toolchain("own").identity(), first.identity());
        let result = support::runner().run(&first, &sum(Dialect::OmpC), &Launch::expecting(SUM)).unwrap();
        assert_eq!(result.outcome, Outcome::Correct);
        install("second");
        assert_ne!(site.toolchain("own").identity(), first.identity(), "{prefix}");
        if prefix.is_empty() {
            assert_changed(&first, "cc1");
        }
    }
}

#[test]
fn the_run_time_library_that_is_loaded_is_recorded_and_watched() {
    let Some(site) = site_with("c = 'gcc-12'\nenv = { LD_LIBRARY_PATH = 'SITE/lib' }") else { return };
    let library = fs::read(ask_gcc("-print-file-name=libgomp.so")).unwrap();
    site.write("lib/libgomp.so.1", &library);
    let first = site.toolchain("own");
    site.write("lib/libgomp.so.1", [&library[..], b"more"].concat());
    let second = site.toolchain("own");
    assert_ne!(first.identity(), second.identity());
    assert_ne!(first.record().libraries["libgomp.so.1"], second.record().libraries["libgomp.so.1"]);
    assert_changed(&first, "libgomp");
}

#[test]
fn a_script_that_turns_to_another_release_is_noticed() {
    let Some(site) = site_with("c = './cc'") else { return };
    site.script("cc", r#"[[ $1 == --version ]] && cat "$0.version" 2>/dev/null && exit; exec gcc-12 "$@""#);
    let toolchain = site.toolchain("own");
    site.write("cc.version", "gcc (GCC) 13.1.0\n");
    assert_changed(&toolchain, "13.1.0");
}

#[test]
fn every_file_of_the_cache_may_be_damaged() {
    let Some(site) = site_with("c = 'gcc-12'\ntarget = 'cpu'") else { return };
    let cache = site.path().join("cache");
    let doctor = || {
        let output =
            site.offsmith().env("OFFSMITH_CACHE", &cache).args(["doctor", "--json"]).assert().success();
        String::from_utf8(output.get_output().stdout.clone()).unwrap()
    };
    let healthy = doctor();
    let damage = ["-type", "f", "!", "-name", "digest", "-exec", "truncate", "-s", "-1", "{}", "+"];
    assert!(Command::new("find").arg(&cache).args(damage).status().unwrap().success());
    assert_eq!(doctor(), healthy);
}
