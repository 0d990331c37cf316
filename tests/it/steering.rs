//! Cases near the reproducers of known bugs.

use std::{collections::BTreeSet, fs};

use offsmith::internal::{
    casebook::Casebook, emit, generate::CaseId, grammar::Catalog, ir::Dialect, journal::read_cells,
    known::HazardStore, run::Cell,
};

use crate::{
    campaign::{assert_refused, succeed},
    support::{self, Effect, Fault, Site},
};

#[test]
fn a_reproducer_has_varied_children_in_every_dialect() {
    let catalog = Catalog::builtin();
    let (casebook, other) = (Casebook::new(&catalog), Casebook::new(&catalog));
    let parents = HazardStore::built_in().filter_map(|hazard| hazard.as_parent().cloned());
    let (mut programs, mut made, mut moved, mut movable) = (BTreeSet::new(), 0, 0, 0);
    for parent in parents.step_by(12) {
        let id = casebook.adopt(parent.clone()).unwrap();
        other.adopt(parent.clone());
        for (dialect, seed) in
            Dialect::ALL.into_iter().flat_map(|own| id.seeds(1).map(move |seed| (own, seed)))
        {
            let case = CaseId { stratum: "near".to_owned(), dialect, seed };
            let child = casebook.program(&case).unwrap_or_else(|why| panic!("{case}: {why}"));
            assert_eq!(child.program(), other.program(&case).unwrap().program(), "{case}");
            assert!(child.program().dialect == dialect && !child.expected().is_empty(), "{case}");
            programs.insert(emit::standalone(&child).swap_remove(0).text);
            made += 1;
            if dialect != parent.dialect
                && dialect.language() == parent.dialect.language()
                && seed == *id.seeds(1).start()
            {
                // The generator numbers its variables, and a reproducer's have plain letters.
                let is_kept = |name: &String| child.program().vars.values().any(|var| var.name == *name);
                moved += usize::from(parent.vars.values().all(|var| is_kept(&var.name)));
                movable += 1;
            }
        }
    }
    assert!(10 * programs.len() > 9 * made, "{} of {made} differ", programs.len());
    assert!(3 * moved > movable, "{moved} of {movable} reach the other model");
}

#[test]
fn a_campaign_steers_from_its_own_finding_and_keeps_parity() {
    let (Some(gcc), site) = (support::toolchain("gcc-12-host"), Site::new()) else { return };
    site.configure("grammars = ['.']");
    let crash = "echo 'x.c:1:1: internal compiler error: in planted, at omp.cc:1' >&2; exit 1";
    site.plant("faulty", &gcc, &[Fault { when: &["omp.* (parallel|for)"], effect: Effect::Compiler(crash) }]);
    let features =
        "features = ['omp.parallel', 'omp.for', 'omp.combined', 'omp.map-tofrom']\nmain_share = 0.0";
    let sizes = "host_statements = [1, 1]\nvariables = [1, 2]\nkernel_statements = [1, 1]";
    site.write("strata/mine.toml", format!("version = 1\n{features}\n[sizes]\n{sizes}\n"));
    site.write("strata/kin.toml", "version = 1\ninclude = ['mine']\nsteered = true\n");
    let cells = || {
        let mut cells = Vec::<Cell>::new();
        read_cells(&site.path().join("out"), |cell| cells.push(cell)).unwrap();
        cells
    };

    let fuzz = "fuzz mine kin --rediscover --dialect omp-c -t faulty -t gcc-12-host --seeds 1..4 --out out";
    succeed(&site, fuzz);
    let steered = |toolchain: &str| -> BTreeSet<_> {
        let own =
            cells().into_iter().filter(|cell| cell.toolchain == toolchain && cell.case.starts_with("kin:"));
        own.map(|cell| cell.case).collect()
    };
    assert!(steered("faulty").len() >= 20);
    assert_eq!(steered("faulty"), steered("gcc-12-host"));
    let count = cells().len();
    succeed(&site, fuzz);
    assert_eq!(cells().len(), count);

    let case = steered("faulty").pop_first().unwrap();
    assert_refused(&site, &format!("replay {case} -t gcc-12-host"), "--from");
    succeed(&site, &format!("replay {case} -t gcc-12-host --from out"));
    succeed(
        &site,
        &fuzz.replace("mine kin", "--like out --no-reduce").replace("--seeds 1..4 --out out", "--out twin"),
    );
    fs::remove_dir_all(site.path().join("out")).unwrap();
    assert!(succeed(&site, &format!("gen {case} --from twin")).contains("main"));
}
