//! What the integration tests and benchmarks use. It is no interface: anything here may change.

#![allow(missing_docs, reason = "the modules only re-export")]

pub mod base {
    pub use crate::base::{InputError, non_blank_lines, write_file};

    pub mod process {
        pub use crate::base::process::{Cancel, Finished, Job, shell_quote};
    }
}

pub mod campaign {
    pub use crate::campaign::Archive;
}

pub mod casebook {
    pub use crate::casebook::Casebook;
}

pub mod check {
    pub use crate::check::{CodeSurvey, Codebase, SourcePlace, outlines};
}

pub mod edit {
    pub use crate::edit::{
        Edit, Pass, controls, reductions_in, size, tidy, translate, with_routines, without_directives,
    };
}

pub mod emit {
    pub use crate::emit::{batch, standalone};
}

pub mod finding {
    pub use crate::finding::{
        Attachment, BugStatus, Citation, Commands, Control, Corpus, Culprit, Decision, Entry, FINDINGS,
        Finding, Legality, Listing, Optimisation, Origin, Reproduction, Row, SET_ASIDE, SetAside, Standing,
        Tree, alike, built_in, pages, record, with_rows_of,
    };
}

pub mod form {
    /// The name of every form.
    pub fn names() -> impl Iterator<Item = &'static str> {
        crate::form::recipes().map(|recipe| recipe.name)
    }
}

pub mod generate {
    pub use crate::generate::{
        CaseId, Coverage, GenerateError, ParentId, Statistics, generate, generate_counted,
    };
}

pub mod grammar {
    pub use crate::grammar::{Catalog, Use, uses};
}

pub mod hazard {
    pub use crate::hazard::{
        Avoidance, Experience, Hazard, HazardKind, Lesson, Outline, Phrase, Review, experiments, without,
    };
}

pub mod ir {
    pub use crate::ir::*;
}

pub mod journal {
    pub use crate::journal::{
        CELLS, DECISIONS, Epoch, Journal, Manifest, Ruling, Shard, StratumRecord, load_parents, read_cells,
        read_journals, store_tree,
    };
}

pub mod known {
    pub use crate::known::{HazardStore, Homes, Known};
}

pub mod oracle {
    pub use crate::oracle::{Checked, Rule, check};
}

pub mod probe {
    pub use crate::probe::{Combination, Probed, Support, SupportTable};
}

pub mod reduce {
    pub use crate::reduce::{Cases, Progress, Stage, Workbench};
}

pub mod replay {
    pub use crate::replay::{Replay, ReplayStatus};
}

pub mod run {
    pub use crate::run::{
        CaseResult, Cell, Company, Launch, Leeway, Outcome, Request, Rig, Runner, Sample, Settings,
        Signature, compare, examine,
    };
}

pub mod ticket {
    pub use crate::ticket::{Ticket, bundle};
}

pub mod toolchain {
    pub use crate::toolchain::{
        Cache, CompilerRecord, Config, Memory, Registry, Target, Toolchain, ToolchainRecord, cpu_device,
        withhold_secrets,
    };
}

pub mod triage {
    pub use crate::triage::{Audience, Failure, decide, sight};
}
