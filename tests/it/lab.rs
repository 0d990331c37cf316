//! Triage without a campaign, on GCC with planted faults.

use offsmith::internal::{
    base::InputError,
    finding::{Decision, Entry, Finding},
    grammar::Catalog,
    ir::Dialect,
    known::{HazardStore, Homes, Known},
    oracle::{self, Checked},
    reduce::{Cases, Workbench},
    run::{Cell, Outcome},
    toolchain::Toolchain,
    triage::{self, Audience, Failure},
};

use crate::support::{self, Effect, Fault, Site, cases_with, notation};

pub const SEGFAULT: Effect<'_> =
    Effect::Compiler("echo 'cc1: internal compiler error: Segmentation fault' >&2; exit 4");
pub const OFF_BY_A_DIGIT: Effect<'_> = Effect::Program(r#""$0.real" | sed 's/$/1/'"#);

/// A site whose toolchain `faulty` is GCC on the host with some faults, beside the sound one.
pub struct Lab {
    pub site: Site,
    pub toolchains: Vec<Toolchain>,
    pub catalog: Catalog,
}

impl Lab {
    pub fn new(faults: &[Fault<'_>], keys: &str) -> Option<Self> {
        let (site, sound) = (Site::new(), support::toolchain("gcc-12-host")?);
        site.plant("faulty", &sound, faults);
        site.configure(keys);
        Some(Self { toolchains: vec![site.toolchain("faulty"), sound], site, catalog: Catalog::builtin() })
    }

    pub fn with<T>(&self, work: impl FnOnce(Workbench<'_>) -> T) -> T {
        work(Workbench::new(&support::runner(), &self.toolchains, &self.catalog, self.site.path()).width(1))
    }

    pub fn cell(&self, name: &str, checked: &Checked) -> Cell {
        let result = support::runner().run_case(&self.toolchains[0], &self.catalog, checked).unwrap();
        Cell::new(name, "faulty", result.outcome, result.message)
    }

    /// Whether GCC gets the case right without the faults.
    pub fn is_sound_on(&self, checked: &Checked) -> bool {
        let result = support::runner().run_case(&self.toolchains[1], &self.catalog, checked).unwrap();
        result.outcome == Outcome::Correct
    }

    pub fn decide(&self, (name, checked): &(String, Checked)) -> Decision {
        let cell = self.cell(name, checked);
        assert!(cell.outcome.is_failure(), "{cell:?}");
        self.with(|bench| decide(&bench, &cell, Cases::one(checked.clone()), Audience::User)).unwrap()
    }

    /// The id of the finding that a case belongs to once it is reduced.
    pub fn reduced(&self, (name, checked): &(String, Checked)) -> String {
        let cell = self.cell(name, checked);
        self.finding(
            &self.with(|bench| decide(&bench, &cell, Cases::one(checked.clone()), Audience::Folder)).unwrap(),
        )
        .id
    }

    pub fn finding(&self, decision: &Decision) -> Finding {
        let folder = decision.folder(self.site.path()).unwrap_or_else(|| panic!("{decision}"));
        Entry::read(&folder).unwrap().finding
    }
}

pub fn decide(
    bench: &Workbench<'_>,
    cell: &Cell,
    cases: Cases,
    is_new_to: Audience,
) -> Result<Decision, InputError> {
    let catalog = Catalog::builtin();
    let known = Known::new(HazardStore::open(bench.out, Homes::default(), &catalog)?, &catalog);
    Ok(triage::decide(bench, &known, Failure::Generated { cell, cases, is_new_to })?.save(&known)?.0)
}

pub fn case(dialect: Dialect, patterns: &[&str]) -> (String, Checked) {
    cases_with("core", dialect, patterns).next().unwrap()
}

/// Two collapsed loops under `construct`.
pub fn nest(dialect: Dialect, construct: &str) -> (String, Checked) {
    let program = format!(
        "let a i32[5, 5]; fill a
        !{construct} map_tofrom(a) collapse(2)
        do i = 1, 4 {{ do j = 1, 4 {{ a[i, j] = i + j }} }}
        print a"
    );
    (construct.to_owned(), oracle::check(notation::program(dialect, &program)).unwrap())
}

/// A case in the tests' notation.
pub fn written(dialect: Dialect, program: &str) -> (String, Checked) {
    ("written".to_owned(), oracle::check(notation::program(dialect, program)).unwrap())
}
