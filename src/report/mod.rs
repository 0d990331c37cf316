//! Presents results: on the terminal, as Markdown, HTML and JUnit XML.

mod finding;
mod markdown;

pub use finding::{bundle, pages};
