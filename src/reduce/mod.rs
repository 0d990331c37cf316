//! Makes a failing program smaller: the search and its checkpoints, for trees and for written sources.

mod baggage;
mod cases;
mod checkpoint;
mod guard;
mod progress;
mod reducer;
mod remedy;
mod sanitised;
mod script;
mod search;
mod stop;
mod subject;
mod symptom;
mod topic;
mod tree;
mod unfinished;
mod workbench;
mod written;

pub use cases::Cases;
pub(crate) use checkpoint::{Checkpoint, Snapshot};
pub(crate) use guard::{Panel, Unfit, calibrate, changing_forms};
pub use progress::{Progress, Stage};
pub(crate) use reducer::Reducer;
pub(crate) use sanitised::Sanitised;
pub(crate) use script::shrink_by_script;
pub(crate) use search::Test;
use search::{Reduction, Shrink};
pub(crate) use stop::Stop;
pub(crate) use subject::{Assessment, Subject, Variation};
pub(crate) use symptom::{Specimen, Symptom};
pub(crate) use tree::Trees;
pub(crate) use unfinished::unfinished;
pub use workbench::Workbench;
pub(crate) use written::Written;
