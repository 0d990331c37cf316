//! Presents results: on the terminal, as Markdown, HTML and JUnit XML.

mod entries;
mod finding;
mod markdown;
mod progress;
mod replay;

pub use entries::{corpus_text, finding_text};
pub use finding::{bundle, pages};
pub use progress::ReductionMeter;
pub use replay::{junit, replay_text};
