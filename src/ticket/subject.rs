//! The toolchain that a ticket is about: of the affected ones, that which its reader can most easily repeat.

use crate::{
    finding::{self, Commands, DEVICE, Finding, Row, SetAside, Standing, pages::words, release_order},
    run::Outcome,
    toolchain::Target,
};

/// A finding, told of one toolchain.
pub struct Ticket {
    /// Without the CPU device, unless the bug needs a device to show.
    pub(super) finding: Finding,
    pub(crate) row: Row,
}

impl Ticket {
    /// That for one of `wanted`, or with none named for the best affected toolchain.
    pub fn new(finding: &Finding, wanted: &[String]) -> Result<Self, String> {
        let mut finding = finding::cleaned(finding.clone());
        let is_in_doubt = |reason: &&SetAside| !matches!(reason, SetAside::Unsupported(_));
        if let Some(reason) = finding.set_aside.as_ref().filter(is_in_doubt) {
            return Err(format!("{} was set aside. {}", finding.id, words::set_aside(reason)));
        }
        let is_wanted = |row: &&Row| {
            wanted.is_empty() || wanted.iter().any(|name| name.eq_ignore_ascii_case(&row.toolchain.name))
        };
        let affected = || finding.rows(Standing::Incorrect);
        let Some(mut row) = affected().filter(is_wanted).max_by_key(|row| merit(&finding, row)).cloned()
        else {
            let names =
                if affected().next().is_some() { words::names(affected()) } else { "none".to_owned() };
            return Err(format!("{} fails on no such toolchain; those on record are: {names}", finding.id));
        };
        let shows_in_build = finding.signature().shows_in_build();
        if shows_in_build || !(row.toolchain.target.is_gpu() || uses_device(&row)) {
            for row in finding.all_rows_mut().chain([&mut row]).filter(|row| uses_device(row)) {
                row.commands =
                    if shows_in_build { without_device(&row.commands) } else { Commands::default() };
            }
            finding.support.retain(|file| !file.name.starts_with(DEVICE));
        }
        if finding.home().is_none_or(|home| home.commands.build.is_empty()) {
            finding.toolchain = row.toolchain.name.clone();
        }
        Ok(Self { finding, row })
    }

    pub(super) fn shows_in_build(&self) -> bool {
        self.finding.signature().shows_in_build()
    }

    /// Whether its toolchain is the CPU device.
    pub(super) fn needs_cpu_device(&self) -> bool {
        uses_device(&self.row)
    }

    /// Whether the failure has shown only where the code was built for a GPU.
    pub(super) fn needs_gpu(&self) -> bool {
        self.affected().all(|row| row.toolchain.target.is_gpu())
    }

    /// Whether the compiler fails before any code for a device is built or linked.
    pub(super) fn shows_in_compilation(&self) -> bool {
        let toolchain = &self.row.toolchain;
        // GCC's CPU device runs the host's code.
        let is_host_code = toolchain.target == Target::Host
            || (toolchain.target == Target::Cpu && toolchain.family == "gcc");
        let is_link_error = self.finding.outcome == Outcome::LinkError;
        self.finding.outcome.is_build_failure() && is_host_code && !is_link_error
    }

    pub(super) fn affected(&self) -> impl Iterator<Item = &Row> {
        self.finding.rows(Standing::Incorrect)
    }

    /// Its row, and then the others that a script may try, the best first.
    pub(super) fn rows_to_try(&self) -> Vec<&Row> {
        // The plain `gcc` of a development build is another compiler on another machine.
        let is_usable = |row: &&Row| is_released(&self.finding, row) && !row.commands.build.is_empty();
        let mut others = Vec::from_iter(self.affected().filter(is_usable));
        others.sort_by_key(|row| merit(&self.finding, row));
        let mut rows = vec![&self.row];
        for row in others.into_iter().rev() {
            rows.extend(
                Some(row).filter(|row| rows.iter().all(|known| known.commands.build != row.commands.build)),
            );
        }
        rows
    }
}

/// Less equipment counts most, and then a newer release.
fn merit(finding: &Finding, row: &Row) -> impl Ord + use<> {
    let toolchain = &row.toolchain;
    let is_self_contained = !uses_device(row) || finding.signature().shows_in_build();
    (
        (is_self_contained, !toolchain.target.is_gpu()),
        (is_released(finding, row), release_order(&toolchain.release)),
        (toolchain.target == Target::Host, !row.controls.is_empty(), toolchain.name == finding.toolchain),
    )
}

fn is_released(finding: &Finding, row: &Row) -> bool {
    row.toolchain.setting(finding.reproducer.dialect).is_some()
}

pub(super) fn uses_device(row: &Row) -> bool {
    row.commands.lines().any(|line| line.contains(DEVICE))
}

pub(super) fn without_device(commands: &Commands) -> Commands {
    let device = DEVICE.trim_end_matches('/');
    let is_ours = |word: &&str| word.contains(device) || word.contains("offsmith_unmet_requirement");
    let plain = |line: &String| Vec::from_iter(line.split(' ').filter(|word| !is_ours(word))).join(" ");
    Commands {
        setup: commands.setup.iter().filter(|line| !line.contains(DEVICE)).cloned().collect(),
        build: commands.build.iter().map(plain).collect(),
        run: commands.run.clone(),
    }
}
