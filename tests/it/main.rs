//! The integration tests, in one binary to save link time.

mod batches;
mod campaign;
mod cpu_device;
<<<<<<< HEAD
mod generator;
=======
mod findings;
>>>>>>> 1fda0d9 (Prefer controls that keep the output, and test triage)
mod grammar;
mod hand_built;
mod oracle_rules;
mod probes;
mod report;
mod run;
mod strata;
mod submit;
mod support;
mod toolchains;
mod triage;
mod written;
