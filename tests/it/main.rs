//! The integration tests, in one binary to save link time.

mod batches;
mod campaign;
mod corpus;
mod cpu_device;
mod docs;
mod edits;
mod epochs;
mod findings;
mod generator;
mod grammar;
mod hand_built;
mod layout;
mod oracle_rules;
mod probes;
mod replay;
mod report;
mod run;
mod scripts;
mod stored_trees;
mod strata;
mod stratum_limits;
mod submit;
mod support;
mod toolchains;
mod triage;
mod written;
