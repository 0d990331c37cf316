//! Compilers and the targets that they build for.

pub mod cpu_device;
