//! Compilers and the targets that they build for.
//!
//! A [`Registry`] names [`Definition`]s, discovered or configured. Preparing one asks its compilers
//! and gives a [`Toolchain`], which the canaries of `run` then measure.

mod added_flags;
mod banner;
mod build_tree;
mod cache;
mod commands;
mod config;
mod config_file;
pub mod cpu_device;
mod definition;
mod discover;
mod gpu;
mod init;
mod libraries;
mod messages;
mod old_records;
mod parts;
mod prepare;
mod prepared;
mod preset;
mod record;
mod registry;
mod secrets;
mod shell;
mod shortcut;
mod site_setup;
mod unusable;
mod watch;

pub(crate) use added_flags::keep_meaning;
pub use cache::Cache;
pub(crate) use commands::{Compilation, EXECUTABLE, LAUNCHED};
pub use config::Config;
pub(crate) use config_file::CONFIG_NAME;
pub(crate) use definition::{Definition, Limits, load_module};
pub(crate) use init::Draft;
pub(crate) use messages::{Class, Messages, Phase};
pub use old_records::withhold_secrets;
pub use prepared::Toolchain;
pub(crate) use prepared::node_name;
pub(crate) use preset::Preset;
pub(crate) use record::CompilerTable;
pub use record::{CompilerRecord, Memory, Target, ToolchainRecord};
pub use registry::Registry;
pub(crate) use secrets::Secrets;
pub(crate) use shell::cleared_variables;
pub(crate) use shortcut::{LastStage, Shortcut};
pub(crate) use unusable::Unusable;
