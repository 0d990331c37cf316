//! Says where an LLVM-based compiler crashed, since its own words are the same for every crash.

use std::sync::LazyLock;

use regex::Regex;

/// The first function of a stack dump that is not part of crashing.
pub(super) fn crash_site(log: &str) -> Option<String> {
    // With llvm-symbolizer a frame is `#4 0x7f.. name`, and without it `4 libLLVM.so 0x7f.. name`.
    static FRAME: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^ *(?:#\d+|\d+ +\S+) +0x[[:xdigit:]]+ (.+)$").expect("valid"));
    static CRASHING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(llvm::sys::|_|(raise|abort|gsignal|pthread_kill|malloc|free|cfree)$)|^f90_abort|Signal|CrashRecovery|fatal_error|unreachable|::die$").expect("valid")
    });
    // ifx prints its frames with no heading.
    let dump =
        &log[log.find("Stack dump").or_else(|| log.contains("**Internal compiler error").then_some(0))?..];
    FRAME
        .captures_iter(dump)
        .filter_map(|frame| function_name(&frame[1]))
        .find(|name| !CRASHING.is_match(name))
}

/// A demangled signature without its result type, template arguments and parameters.
fn function_name(signature: &str) -> Option<String> {
    let mut depth = 0_usize;
    let mut name = String::new();
    for c in signature.replace("(anonymous namespace)::", "").chars() {
        match c {
            '<' => depth += 1,
            '>' => depth = depth.saturating_sub(1),
            '(' if depth == 0 => break,
            _ if depth == 0 => name.push(c),
            _ => {}
        }
    }
    // A C function has no parameter list, and is followed by its offset or its source file.
    name.split_whitespace()
        .take_while(|word| *word != "+" && !word.contains(['/', '.']))
        .last()
        .map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_the_first_frame_past_the_signal_handler_in_both_forms() {
        let with_symbolizer = "Stack dump:
 #0 0x00007f01 llvm::sys::PrintStackTrace(llvm::raw_ostream&, int) (/lib/libLLVM.so+0x1)
 #1 0x00007f02 (/lib/libc.so.6+0x3c050)
 #2 0x00007f03 raise ./signal/raise.c:27:6
 #3 0x00007f04 mlir::Result mlir::walk<f<void (int)>>(mlir::Op*) (/bin/flang+0x2)";
        assert_eq!(crash_site(with_symbolizer).as_deref(), Some("mlir::walk"));
        let without = "Stack dump without symbol names:
0  libc.so.6   0x00007f01 abort + 32
1  libclang.so 0x00007f02 (anonymous namespace)::Parser::Parse(int) + 58";
        assert_eq!(crash_site(without).as_deref(), Some("Parser::Parse"));
        assert_eq!(crash_site("#0 0x1 f()"), None);
    }

    #[test]
    fn passes_over_ifxs_own_abort_and_its_frames_without_a_name() {
        let log = " #0 0x000055a1 f90_abort1 globals.c:0
 #1 0x000055a2 (/opt/bin/compiler/xfortcom+0x2b)
 #2 0x000055a3 lower_clause stmt.c:0

a.f90(3): error #5623: **Internal compiler error: internal abort** Please report this";
        assert_eq!(crash_site(log).as_deref(), Some("lower_clause"));
    }
}
