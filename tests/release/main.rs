//! What users of an earlier release have still works: their files open whole, and their commands run.
//! These checks use only the command line. `0.1.0/make` says how the stored files were made.

mod commands;
mod programs;
mod site;
mod stored;
