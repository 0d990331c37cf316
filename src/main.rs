//! The `offsmith` command.

fn main() -> std::process::ExitCode {
    offsmith::cli::main()
}
