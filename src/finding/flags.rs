//! Which of a finding's flags may reach a compiler unseen. The finding may be someone else's, and
//! compilers have many options that run a command, load code, or read or write a file.

use std::sync::LazyLock;

use regex::Regex;

use super::Finding;
use crate::{run::FamilyFlags, source};

/// Options that change only how a program is compiled. None takes a path, or the next word.
const HARMLESS: &str = r"(?x-u)^(?:
    -O(?:[0-4sgz]|fast)? | -g(?:[0-3]|gdb[0-3]?|dwarf(?:-\d)?|line-tables-only)? | -w | -c | -I(?:\.|\w[\w/-]*)
  | -(?:pedantic|pedantic-errors|ansi|pthread|cpp|nocpp|fpp|fast|free|r8|i8|eZ|eF|ef|qopenmp|qopenmp-simd)
  | -l\w[\w+.-]* | -[DU]\w+(?:\([\w,]*\))?(?:=[\w\x20.,:()+*/=-]*)? | -W[a-z][a-z0-9+-]+(?:=[\w+-]+)?
  | -m(?:32|64|p) | -m(?:no-)?(?:avx|sse|ssse|fma|bmi)[\w.]* | -acc | -h(?:no)?(?:omp|acc)
  | -M(?:no)?(?:bounds|preprocess|free|r8|vect|unroll|inline|recursive|stack_arrays|fma|info)
  | -f(?:no-)?(?:
        i?openmp | openmp-(?:simd|force-usm|offload-mandatory|cuda-mode|target-fast|(?:assume)-[a-z-]+) | openacc
      | (?:tree|ipa|loop|inline|unroll|strict|default|init|real|integer|frontend|stack-protector|builtin)(?:-[\w-]+)?
      | fast-math | (?:finite|unsafe|associative|reciprocal|rounding|trapping)-math(?:-only|-optimizations)?
      | math-errno | signed-zeros | wrapv | trapv | (?:un)?signed-char | short-enums | common | lto | PI[CE] | pi[ce]
      | (?:slp-)?vectorize | omit-frame-pointer | protect-parens | automatic | recursive | stack-arrays | realloc-lhs
      | bounds-check | backtrace | range-check | implicit-none | (?:free|fixed)-(?:form|line-length[-=]\w+) | backslash
      | dollar-ok | cray-pointer | allow-argument-mismatch | underscoring | dec | permissive | checking )
  | (?:-std | -m(?:arch|tune|cpu|isa|ptx|fpmath|cmodel|prefer-vector-width|p) | --offload-arch | -acc | -gpu | -fp-model
      | -f(?:no-)?(?:sanitize|sanitize-recover|check|fpe-trap|fp-contract|fp-model|coarray|offload|openmp-version
          |openmp-targets|openacc-dim|init-[a-z]+|max-stack-var-size|vect-cost-model|excess-precision))
    =[\w:][\w,.:+-]*
)$";

pub(crate) fn is_harmless(flag: &str) -> bool {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| Regex::new(HARMLESS).expect("a valid pattern"));
    static FOR_DEVICE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^-foffload-options=([\w,]+-[\w,-]+=)?").expect("a valid pattern"));
    // GCC splits the device compiler's options at spaces.
    let passed_on = FOR_DEVICE.replace(flag, "");
    PATTERN.is_match(&passed_on) && (passed_on == flag || !flag.contains(' '))
}

impl Finding {
    /// The flags to build it with: the user's own, if `given`, take the place of those that are not known
    /// to be harmless.
    pub fn vetted_flags(&self, given: Option<&[String]>) -> Result<Vec<String>, String> {
        self.vetted(&self.flags, given, "--flags")
    }

    /// The same for the flags of each family.
    pub(crate) fn vetted_flags_for(&self, given: &FamilyFlags) -> Result<FamilyFlags, String> {
        let vetted = |(family, flags): (&String, &Vec<String>)| {
            let option = format!("--flags-for {}=", family.escape_debug());
            Ok((family.clone(), self.vetted(flags, given.get(family).map(Vec::as_slice), &option)?))
        };
        self.usage.iter().flat_map(|usage| &usage.flags_for).map(vetted).collect()
    }

    fn vetted(
        &self,
        flags: &[String],
        given: Option<&[String]>,
        option: &str,
    ) -> Result<Vec<String>, String> {
        let (harmless, others): (Vec<_>, Vec<_>) = source::options(flags).partition(|option| match option {
            [name, value] if name == "-D" || name == "-U" => is_harmless(&format!("{name}{value}")),
            option => option.iter().all(|flag| is_harmless(flag)),
        });
        match given {
            _ if others.is_empty() => Ok(flags.to_vec()),
            Some(given) => Ok([&harmless.concat(), given].concat()),
            None => Err(format!(
                "{} was not replayed: its flags `{}` could run a command or reach other files. If you trust \
                 them, give them with {option}, with your own folder for any ${{PREFIXn}}",
                self.id,
                others.concat().join(" ").escape_debug()
            )),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_options_without_side_effects_pass() {
        let harmless = "-O0 -g -DN=8 -UNDEBUG -std=f2018 -fcheck=all -fdefault-real-8 -fno-tree-vectorize -lm -I. \
            -Isrc/include -ffixed-line-length-132 \
            -Wall -Werror=vla -march=native -fopenmp-targets=x86_64-pc-linux-gnu -gpu=cc90,mem:managed \
            -foffload-options=nvptx-none=-O1 -foffload-options=-lm";
        let harmful = "-wrapper -B. -Bx -specs=s --specs=s -fplugin=p -fpass-plugin=p @file -Wl,-plugin,p -Wa,-o \
            -Wp,-MD,f -Xclang -Xlinker -mllvm -o -ofile -I/etc -I.. -Ia/../.. -include -L. -l:file -MF -MD -J.. -module \
            --sysroot=s --config=c -fuse-ld=x -fmodules -fprofile-use=f -fdump-tree-all=f -fopt-info=f x.o -T \
            -foffload=-Bx -foffload=nvptx-none=-Bx -foffload-options=-Bx -foffload-options=-DA=1\x20-Bx -DA=$(x) \
            -fsanitize-ignorelist=f -fintrinsic-modules-path -gpu=/x -save-temps";
        for flag in harmless.split(' ') {
            assert!(is_harmless(flag), "{flag}");
        }
        for flag in harmful.replace("=1 -", "=1\t-").split(' ') {
            assert!(!is_harmless(&flag.replace('\t', " ")), "{flag}");
        }
    }
}
