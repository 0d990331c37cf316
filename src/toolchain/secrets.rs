//! The values that a site sets for a toolchain, which may be licence servers, tokens and passwords.

use std::collections::BTreeSet;

/// A shorter value, or a number of fewer digits, turns up in messages and output by chance.
const SHORTEST: (usize, usize) = (6, 8);

/// Variables whose values must appear in nothing that is stored.
#[derive(Clone, Debug, Default)]
pub struct Secrets(BTreeSet<(String, String)>);

impl Secrets {
    pub(super) fn insert(&mut self, name: &str, value: &str) {
        let lines = value.lines().map(str::trim).filter(|line| !line.is_empty());
        self.0.extend(lines.map(|line| (name.to_owned(), line.to_owned())));
    }

    /// Adds those of another toolchain.
    pub fn extend(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    /// `text` with `<NAME>` in place of each value.
    pub fn mask(&self, text: &str) -> String {
        let mut present: Vec<_> = self.0.iter().filter(|(_, value)| text.contains(value)).collect();
        // One value may be a part of another.
        present.sort_by_key(|(_, value)| std::cmp::Reverse(value.len()));
        present.into_iter().fold(text.to_owned(), |text, (name, value)| {
            let shortest = if value.parse::<f64>().is_ok() { SHORTEST.1 } else { SHORTEST.0 };
            let before = if value.len() < shortest { format!("{name}=") } else { String::new() };
            text.replace(&format!("{before}{value}"), &format!("{before}<{name}>"))
        })
    }
}

#[test]
fn a_short_value_is_masked_only_beside_its_name() {
    let mut secrets = Secrets::default();
    for (name, value) in [("SERVER", "27000@lic.example"), ("HOST", "lic.example"), ("PIN", "4711")] {
        secrets.insert(name, value);
    }
    let masked = secrets.mask("27000@lic.example is down; lic.example; PIN=4711; sum 4711");
    assert_eq!(masked, "<SERVER> is down; <HOST>; PIN=<PIN>; sum 4711");
}
