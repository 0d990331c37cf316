//! Findings are made to be sent and committed, so they say nothing about a site or its users.

mod commands;
mod finding;
mod prefixes;
mod redactor;

pub(crate) use finding::cleaned;
pub(super) use finding::cleaned_page;
pub(super) use prefixes::set_prefixes_apart;
pub(crate) use redactor::Redactor;
