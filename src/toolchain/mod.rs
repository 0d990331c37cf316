//! Compilers and the targets that they build for.
//!
//! A [`Registry`] names [`Definition`]s, discovered or configured. Preparing one asks its compilers
//! and gives a [`Toolchain`], which the canaries of `run` then measure.

mod banner;
mod cache;
mod commands;
mod config;
mod config_file;
pub mod cpu_device;
mod definition;
mod discover;
mod gpu;
mod init;
mod messages;
mod parts;
mod prepare;
mod prepared;
mod preset;
mod record;
mod registry;
mod secrets;
mod shell;
mod site_setup;
mod unusable;
mod watch;

pub use cache::Cache;
pub use commands::Recipe;
pub(crate) use commands::{Compilation, EXECUTABLE, LAUNCHED};
pub use config::Config;
pub use config_file::CONFIG_NAME;
pub use definition::{Definition, Limits};
pub use init::Draft;
pub use messages::{Class, Messages, Phase};
pub use prepared::{Toolchain, node_name};
pub use preset::Preset;
pub use record::{CompilerRecord, Memory, Target, ToolchainRecord};
pub use registry::Registry;
pub use secrets::Secrets;
pub use site_setup::withhold_secrets;
pub use unusable::Unusable;
