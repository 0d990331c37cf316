//! Flags that the command line adds to a toolchain, which then is another one.

use std::sync::LazyLock;

use regex::Regex;

use crate::base;

/// The longest part of a name that stands for flags.
const LABEL_CHARS: usize = 40;

/// Flags under which a generated program's expected output may not hold, and why.
const UNSOUND: [(&str, &str); 7] = [
    (
        r"-fdefault-\S+|-f(real|integer)-\d+-\S+|-M?(r(8|16)|i[28])|-(real|integer|double)-size\S*|-s ?(real|integer|default)\d+|-autodouble|-fsingle-precision-constant|-ff2c|-mx?32",
        "changes the size of types",
    ),
    (
        r"-Ofast|-fast|-f(fast-math|unsafe-math-optimizations|reciprocal-math|approx-func)|-f?fp-model[= ](fast|aggressive)\S*|-mrecip\S*",
        "allows inexact arithmetic",
    ),
    (
        r"-fno-(automatic|recursive|realloc-lhs)|-fmax-stack-var-size\S*|-M?save|-fpack-\S+|-frepack-arrays|-fallow-store-data-races",
        "changes how variables are stored",
    ),
    (
        r"-fno-open(mp|acc)|-fopenmp-(assume-\S+|target-fast|cuda-mode)",
        "drops directives or promises something of them",
    ),
    (
        r"-Werror\S*|-pedantic-errors|-ansi|-std=(c\d|c\+\+|f\d|iso|gnu[89]\d|gnu\+\+(98|03|11|14))\S*|-ffixed-form|-ffree-line-length-\d\d",
        "makes the compiler refuse legal programs",
    ),
    (
        r"-fsanitize=(\S*,)?(thread|memory|integer|unsigned-[a-z-]+|implicit-[a-z-]+)(,\S*)?",
        "reports legal programs, or the run-time library",
    ),
    (r"-ffpe-trap\S*", "stops programs for operations that the compiler has added"),
];

/// Refuses `flags` if one would make a correct compiler fail a generated program, also where it is passed on to a
/// device's compiler.
pub(crate) fn keep_meaning(flags: &[String]) -> Result<(), String> {
    static PATTERNS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
        let whole = |(flag, _): &(&str, _)| Regex::new(&format!("(?:^|[ =,])({flag})(?: |$)"));
        UNSOUND.iter().map(whole).collect::<Result<_, _>>().expect("valid patterns")
    });
    let text = flags.join(" ");
    let mut found =
        PATTERNS.iter().zip(UNSOUND).filter_map(|(flag, (_, why))| Some((flag.captures(&text)?, why)));
    found.next().map_or(Ok(()), |(flag, why)| {
        Err(format!("`{}` {why}, so a generated program's expected result would not hold", &flag[1]))
    })
}

/// What stands for `flags` in a name. A path may be private, so a digest takes its place.
pub(super) fn label(flags: &[String]) -> String {
    let plain = |flag: &String| {
        let start = flag.trim_start_matches('-').split('/').next().unwrap_or_default();
        start.replace(|c: char| !c.is_ascii_alphanumeric() && !"._".contains(c), "-")
    };
    let mut label = Vec::from_iter(flags.iter().map(plain)).join("+");
    if label.len() > LABEL_CHARS || flags.iter().any(|flag| flag.contains('/')) {
        label.truncate(LABEL_CHARS);
        label = format!("{label}+{}", &base::digest(flags)[..6]);
    }
    label
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(text: &str) -> Vec<String> {
        text.split(' ').map(str::to_owned).collect()
    }

    #[test]
    fn only_flags_that_keep_the_meaning_pass() {
        let sound = "-O3 -g -flto -march=native -fsanitize=address,undefined -fcheck=all -fno-fast-math -std=gnu17 \
                     -fsanitize=integer-divide-by-zero -fopenmp-version=51 -ffree-line-length-none -Wall";
        assert_eq!(keep_meaning(&words(sound)), Ok(()));
        let unsound = "-fdefault-real-8 -i8 -Ofast -foffload-options=nvptx-none=-ffast-math -fno-automatic -Werror=vla \
                       -std=f95 -fsanitize=undefined,thread -fno-openmp -ffpe-trap=invalid";
        for flag in words(unsound) {
            assert!(keep_meaning(&["-O1".to_owned(), flag.clone()]).is_err(), "{flag}");
        }
    }

    #[test]
    fn a_label_is_readable_and_has_no_path() {
        assert_eq!(label(&words("-O3 -fsanitize=address,undefined")), "O3+fsanitize-address-undefined");
        let [one, other] = ["-I/home/a", "-I/home/b"].map(|flag| label(&words(flag)));
        assert!(one != other && !one.contains("home"), "{one}");
    }
}
