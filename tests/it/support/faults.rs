//! Wrappers that plant faults in a real compiler.

use offsmith::internal::{base::process::shell_quote, ir::Language, toolchain::Toolchain};

use super::Site;

/// What a fault does.
#[derive(Clone, Copy)]
pub enum Effect<'a> {
    /// Miscompiles: this `sed -E` script edits the sources first.
    Edit(&'a str),
    /// These shell commands run before the compiler, and can end or stall it. `$sources` holds
    /// the text of the sources.
    Compiler(&'a str),
    /// This bash script runs instead of the program, which is `"$0.real" "$@"`.
    Program(&'a str),
}

/// A fault, and the programs that have it.
pub struct Fault<'a> {
    /// `grep -iE` patterns that must all match a line of the sources; `!PATTERN` must match none.
    /// Continued lines are joined first.
    pub when: &'a [&'a str],
    pub effect: Effect<'a>,
}

const PROLOGUE: &str = r#"files=()
for argument; do
  case $argument in
    canary.* | claim.* | self_test.c | -fPIC) exec "$real" "$@" ;;
    *.c | *.cpp | *.f | *.[fF]90) files+=("$argument") ;;
  esac
done
((${#files[@]})) || exec "$real" "$@"
sources=$(cat "${files[@]}" | sed -zE 's/&\n *(!\$[a-z]+)?&?/ /g; s/\\\n/ /g')
has() { grep -qiE -e "$1" <<<"$sources"; }
program=
"#;

const EPILOGUE: &str = r#""$real" "$@" || exit
if [[ $program ]]; then
  mv repro repro.real
  printf '#!/bin/bash\nexport OFFSMITH_TEST_SITE=%q\n%s\n' "$OFFSMITH_TEST_SITE" "$program" >repro
  chmod +x repro
fi"#;

impl Fault<'_> {
    fn as_shell(&self) -> String {
        let test = |pattern: &&str| match pattern.strip_prefix('!') {
            Some(absent) => format!(" && ! has {}", shell_quote(absent)),
            None => format!(" && has {}", shell_quote(pattern)),
        };
        let action = match self.effect {
            Effect::Edit(script) => format!("sed -E -i -e {} \"${{files[@]}}\"", shell_quote(script)),
            Effect::Compiler(commands) => commands.to_owned(),
            Effect::Program(script) => format!("program=${{program:-{}}}", shell_quote(script)),
        };
        format!("if true{}; then\n{action}\nfi\n", self.when.iter().map(test).collect::<String>())
    }
}

impl Site {
    /// Configures the toolchain `name`: `base`, with these faults in everything but its canaries.
    /// [`Site::configure`] can then add keys such as `run-limit` or `family`.
    pub fn plant(&self, name: &str, base: &Toolchain, faults: &[Fault<'_>]) {
        self.plant_in_drivers(name, base, faults, false);
    }

    /// The same in its C++ driver too.
    pub fn plant_with_cxx(&self, name: &str, base: &Toolchain, faults: &[Fault<'_>]) {
        self.plant_in_drivers(name, base, faults, true);
    }

    fn plant_in_drivers(&self, name: &str, base: &Toolchain, faults: &[Fault<'_>], with_cxx: bool) {
        let faults: String = faults.iter().map(Fault::as_shell).collect();
        let site = shell_quote(self.path().to_str().unwrap());
        let mut entry = format!("[[toolchain]]\nname = '{name}'\nlike = '{}'\n", base.name);
        let record = base.record();
        let drivers = [
            ("fortran", Language::Fortran, &record.compilers),
            ("c", Language::C, &record.compilers),
            ("cxx", Language::C, &record.cxx),
        ];
        for (key, language, compilers) in drivers.into_iter().take(if with_cxx { 3 } else { 2 }) {
            if let Some((_, real)) = compilers.iter().find(|(dialect, _)| dialect.language() == language) {
                let head = format!("export OFFSMITH_TEST_SITE={site}\nreal={}\n", shell_quote(&real.command));
                let wrapper = self.script(
                    &format!("wrappers/{name}-{key}"),
                    &[&head, PROLOGUE, &faults, EPILOGUE].concat(),
                );
                entry += &format!("{key} = '{}'\n", wrapper.display());
            }
        }
        self.configure(&entry);
    }
}
