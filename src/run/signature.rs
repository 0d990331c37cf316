//! What stays the same about a failure while its program changes.

use std::{fmt, sync::LazyLock};

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::{Execution, judge};
use crate::run::Outcome;

/// An outcome and its message, without file names, variable names, addresses and numbers.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Signature {
    /// The kind of failure.
    pub outcome: Outcome,
    /// The general form of its message; empty where a message tells nothing about the cause.
    pub text: String,
}

/// Patterns and what replaces them, in order.
static VARYING: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
    [
        // Which of its checks the allocator trips depends on the layout of the heap.
        (r".*((free|malloc|realloc|munmap_chunk|malloc_consolidate)\(\): |double free|corrupted (size|double-linked)).*", "heap corruption"),
        (r#"(?i)"?[\w./+-]*\.(f90|f95|f03|f08|f18|f|for|ftn|f77|fpp|c|i|ii|h|o|s)\b"?((:|, line |: ?)\d+)*:?"#, ""),
        // Compilers are written in C++ too. Their own files come later in a line, and with no column.
        (r"(?<program>^repro: |^)[\w./+-]*\.(cc|cp|cpp|cxx|c\+\+|hh|hpp|hxx)(:\d+)*:", "$program"),
        (r"[\w./+-]*\.(cc|cp|cpp|cxx|c\+\+|hh|hpp|hxx):\d+:\d+:?", ""),
        // NVHPC's intermediate files and LLVM's values.
        (r"[\w./+-]*\.(ll|llvm|gpu)\b(:\d+)*:?", ""),
        (r"'[%@][^']*'", "'_'"),
        (r"\bin function \S+ .*\): ", "in function _: "),
        // ifx ends an error with the name that it is about.
        (r"(?<error>error #\d+: .*\.) +\[\w+\]$", "$error"),
        // CCE names the program unit.
        (r"^(?<header>ftn-\d+ \w+: \w+) \w+, File", "$header _, File"),
        (r"\(\.[\w.]+\+0x\w+\):", ""),
        (r"(/[\w.+-]+)+/", ""),
        (r"\b(_Q[A-Z]|__omp_offloading_|nvkernel_)[\w.$]+|[\w.]*[._$]omp_fn[.$]\d+", "_"),
        (r"['‘][*&]?[A-Za-z_][\w%.\[\]():,>* -]{0,40}['’]", "'_'"),
        // A qualified name of C++ has its function's parameters, so it may be of any length.
        (r"(?<space>^| )['‘][A-Za-z_][^'’]*::[^'’]*['’]", "$space'_'"),
        // A target that lacks one of libatomic's functions lacks those for other operators and sizes too.
        (r"\b__atomic_\w+", "__atomic_"),
        (r"\bname=\S+", "name=_"),
        (r#"loc\("\w+"\("#, "loc(_("),
        (r"\b0x[0-9a-fA-F]+\b|\(nil\)|-?\b\d+\b", "N"),
        (r"\s+", " "),
    ]
    .into_iter()
    .map(|(pattern, replacement)| (Regex::new(pattern).expect("a valid pattern"), replacement))
    .collect()
});

impl Signature {
    /// The signature of a failure with this message.
    pub fn new(outcome: Outcome, message: &str) -> Self {
        let text = match outcome {
            Outcome::WrongAnswer | Outcome::Hang | Outcome::CompileTimeout => String::new(),
            _ => VARYING.iter().fold(message.to_owned(), |text, (pattern, replacement)| {
                pattern.replace_all(&text, *replacement).into_owned()
            }),
        };
        // Flang quotes no names in some errors. A generated one is a letter with digits, and `a` may be a word.
        static NAME: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?<before>(?i:variable) )[a-z]\d*\b\S*|(?<space> )[a-z]\d*[%(]\S*")
                .expect("a valid pattern")
        });
        let text = if outcome == Outcome::Rejected {
            NAME.replace_all(&text, "$before${space}_").into_owned()
        } else {
            text
        };
        Self { outcome, text: text.trim().to_owned() }
    }

    /// The same, of the failure behind an `unsupported` that only stands for an unclaimed feature.
    pub fn unexcused(outcome: Outcome, message: &str) -> Self {
        let (outcome, message) = outcome.unexcused(message);
        Self::new(outcome, message)
    }

    /// A result's.
    pub fn of_result(result: &Execution) -> Self {
        Self::new(result.outcome, &result.message)
    }

    /// For device code that did not compile as its program started: the words that the program then prints.
    pub(crate) fn printed_at_start(&self) -> Option<&str> {
        judge::printed_at_start(&self.text)
    }

    /// Whether the failure shows without running the program.
    pub(crate) fn shows_in_build(&self) -> bool {
        self.outcome.is_build_failure() && self.printed_at_start().is_none()
    }

    /// Whether the message points at a cause, as a place in the compiler or a diagnostic does and a
    /// bare fault does not.
    pub(crate) fn is_specific(&self) -> bool {
        static BARE: LazyLock<Regex> = LazyLock::new(|| {
            let symptoms =
                "(?-i:SIG[A-Z]+)|segmentation|abort|bus error|illegal|heap corruption|stack dump|status N|^$";
            Regex::new(&format!("(?i){symptoms}")).expect("a valid pattern")
        });
        // At run time, one message reports many causes.
        self.outcome.is_build_failure()
            && !BARE.is_match(&self.text)
            && self.printed_at_start().is_none_or(|words| !self.text.ends_with(words))
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separator = if self.text.is_empty() { "" } else { ": " };
        write!(f, "{}{separator}{}", self.outcome, self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn alike(outcome: Outcome, a: &str, b: &str) -> bool {
        Signature::new(outcome, a) == Signature::new(outcome, b)
    }

    #[test]
    fn ignores_what_varies_between_programs() {
        let pairs = [
            (
                "p.f90:12:3: Error: Symbol ‘a1’ at (1) is odd",
                "/tmp/x/repro.f90:4:30: Error: Symbol ‘b%v’ at (1) is odd",
            ),
            ("libgomp: [0x7ffc10,+400] is not mapped", "libgomp: [0x55aa00,+8] is not mapped"),
            (r#"loc("r1"("a.f90":6:17)): operand #2 is odd"#, r#"loc("s"("b.f90":9:1)): operand #2 is odd"#),
            (
                "a.c:(.text+0xf): undefined reference to `f'",
                "a.c:(.text.startup+0xa): undefined reference to `f'",
            ),
            ("undefined symbol: __atomic_fetch_add_2", "undefined symbol: __atomic_fetch_or_1"),
            ("free(): invalid pointer", "double free or corruption (out)"),
            ("in scan, at /build/gcc/omp-low.cc:1500", "in scan, at omp-low.cc:1622"),
        ];
        for (a, b) in pairs {
            assert_eq!(Signature::new(Outcome::Crash, a), Signature::new(Outcome::Crash, b));
        }
        assert!(alike(Outcome::Rejected, "variable r3%y(int(j,kind=8)) is odd", "variable a is odd"));
        let member = |name| format!("error: '{name}' is not a member of class 'Kernel'");
        let long = member("run_as()::Kernel::Run(rec1 *, rec3 &, decltype(r16) &)::Kernel::i");
        assert!(alike(Outcome::Rejected, &long, &member("f()::K::run()::K::n")));
        assert!(alike(Outcome::WrongAnswer, "expected `a 1`", "expected `b 2`"));
    }

    #[test]
    fn keeps_what_tells_bugs_apart() {
        assert!(!alike(Outcome::Ice, "in scan, at omp-low.cc:15", "in lower, at omp-low.cc:15"));
        assert!(!alike(Outcome::Ice, "Assertion `a != b' failed", "Assertion `ready' failed"));
        assert!(!alike(Outcome::LinkError, "undefined reference to `f'", "undefined reference to `g'"));
        assert_ne!(Signature::new(Outcome::Ice, "SIGSEGV"), Signature::new(Outcome::Crash, "SIGSEGV"));
    }
}
