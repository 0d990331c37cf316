//! A site's values reach neither a toolchain's record, nor its recipe, nor its messages.

use offsmith::internal::{
    ir::{Dialect, SourceFile},
    run::{Launch, Request},
    toolchain::{self, ToolchainRecord},
};

use crate::support::{self, Site};

#[test]
fn only_listed_settings_keep_their_values() {
    let Some(_) = support::toolchain("gcc-12-host") else { return };
    let site = Site::new();
    site.script("pass", r#"shift; exec "$@""#);
    let sourced = site.write("site.sh", "export SOURCED=hush-sourced OMP_STACKSIZE=9M");
    site.configure(&format!(
        "[[toolchain]]\nname = 'gcc-12-host'\ndialects = ['omp-c']\nenv = {{ TOKEN = 'hush-env', OMP_NUM_THREADS = '3' }}\n\
         setup = ['export PASSWORD=hush-setup', '. {}']\nprefix = ['./pass', 'hush-prefix']\nlauncher = ['./pass', 'hush-account']",
        sourced.display()
    ));
    let toolchain = site.toolchain("gcc-12-host");
    let text = r#"#include <stdlib.h>
int main(void) { return system("echo $TOKEN; echo $PASSWORD $SOURCED >&2; exit 1") != 0; }"#;
    let request = Request::new(Dialect::OmpC, [SourceFile { name: "a.c".into(), text: text.into() }]);
    let result = support::runner().run(&toolchain, &request, &Launch::default()).unwrap();
    assert_eq!((&*result.stdout, &*result.message), ("<TOKEN>\n", "exit status 1: <PASSWORD> <SOURCED>"));

    let recipe = format!("{:?}", toolchain.recipe(Dialect::OmpC, &["a.c"], &[]));
    let all = format!("{recipe}{:?}{result:?}", toolchain.record());
    assert!(!all.contains("hush") && !all.contains(site.path().to_str().unwrap()), "{all}");
    for needed in
        ["OMP_NUM_THREADS=3", "OMP_STACKSIZE=9M", "PASSWORD TOKEN", "$OFFSMITH_LAUNCHER $OFFSMITH_PREFIX env"]
    {
        assert!(recipe.contains(needed), "{needed}: {recipe}");
    }
}

#[test]
fn a_row_of_the_first_release_is_cleaned_once() {
    let stored = serde_json::json!({
        "name": "gcc", "family": "gcc", "release": "12", "identity": "0", "target": "cpu", "memory": "separate",
        "compilers": {"omp-c": {"command": "gcc", "version": "12", "flags": [], "claimed": null}},
        "modules": ["gcc/12"], "environment": {"OMP_NUM_THREADS": "4", "TOKEN": "hush env"}, "node": "n",
    });
    let lines = |text: &str| Vec::from_iter(text.lines().map(str::to_owned));
    let settings = "OMP_NUM_THREADS=4 TOKEN='hush env'";
    let start = "login hush; export PASSWORD='hush-setup'\nmodule load gcc/12\nulimit -s 524288";
    let boxed = format!("/hush/apptainer exec hush.sif env {settings} ");
    for (exports, inside, launcher, wanted) in [
        (format!("export {settings}\n"), "", "", ["export OMP_NUM_THREADS=4", "gcc a.c -o repro", "./repro"]),
        (
            String::new(),
            &*boxed,
            "srun -A hush ",
            [
                "$OFFSMITH_PREFIX env OMP_NUM_THREADS=4 gcc -c start.c",
                "$OFFSMITH_PREFIX env OMP_NUM_THREADS=4 gcc a.c -o repro",
                "$OFFSMITH_LAUNCHER $OFFSMITH_PREFIX env OMP_NUM_THREADS=4 ./repro",
            ],
        ),
    ] {
        let mut record: ToolchainRecord = serde_json::from_value(stored.clone()).unwrap();
        let mut setup = lines(&format!("{start}\n{exports}{inside}gcc -c start.c"));
        let (mut build, mut run) =
            ([format!("{inside}gcc a.c -o repro")], [format!("{launcher}{inside}./repro")]);
        let secrets = toolchain::withhold_secrets(&mut record, &mut setup, &mut build, &mut run);
        assert_eq!(secrets.mask("hush env, hush-setup"), "<TOKEN>, <PASSWORD>");
        assert!(
            setup.contains(&wanted[0].into()) && setup.contains(&"module load gcc/12".into()),
            "{setup:?}"
        );
        assert_eq!([&*build[0], &*run[0]], wanted[1..]);
        let cleaned = format!("{record:?}{setup:?}{build:?}{run:?}");
        assert!(!cleaned.contains("hush"), "{cleaned}");
        toolchain::withhold_secrets(&mut record, &mut setup, &mut build, &mut run);
        assert_eq!(format!("{record:?}{setup:?}{build:?}{run:?}"), cleaned);
    }
}
