//! Presents results: on the terminal, as Markdown, HTML and JUnit XML.

mod entries;
mod finding;
mod markdown;
mod replay;

pub use entries::{corpus_text, finding_text};
pub use finding::{bundle, pages};
pub use replay::{junit, replay_text};
