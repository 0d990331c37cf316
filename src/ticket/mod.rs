//! A finding as its vendor wants it: text for a tracker with its attachments, or a test for the compiler's suite.

mod claims;
mod command;
mod dejagnu;
mod files;
mod lit;
mod subject;
mod suite;
mod text;
mod tracker;

pub(crate) use dejagnu::dejagnu;
pub use files::bundle;
pub(crate) use files::write_all;
pub(crate) use lit::lit;
pub use subject::Ticket;
pub(crate) use suite::SuiteTest;
