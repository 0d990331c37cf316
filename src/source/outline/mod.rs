//! Finds the statements, declarations and expressions of the base language, with tree-sitter.

mod c;
mod cxx;
mod file;
mod fortran;
mod reader;
