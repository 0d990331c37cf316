//! The `offsmith` command.

// Edits and the generator copy trees all the time, which glibc's allocator does slowly.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    offsmith::cli::main()
}
