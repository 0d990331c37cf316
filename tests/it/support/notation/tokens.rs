//! The words of the notation.

use std::sync::LazyLock;

use regex::Regex;
use serde::de::{DeserializeOwned, value};

/// The value of one of the tree's enums that `word` names.
pub fn keyword<T: DeserializeOwned>(word: &str) -> Option<T> {
    T::deserialize(value::StringDeserializer::<value::Error>::new(word.replace('_', "-"))).ok()
}

/// Tokens with a position; the end of a line reads as `;`, and the end of the text as nothing.
pub struct Tokens<'t> {
    all: Vec<&'t str>,
    at: usize,
}

impl<'t> Tokens<'t> {
    pub fn new(text: &'t str) -> Self {
        static TOKEN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\w+|'[^']*'|=>|==|\n|\S").unwrap());
        let all =
            TOKEN.find_iter(text).map(|found| if found.as_str() == "\n" { ";" } else { found.as_str() });
        Self { all: all.chain([";", ""]).collect(), at: 0 }
    }

    pub fn peek(&self) -> &'t str {
        self.peek_past(0)
    }

    pub fn peek_past(&self, skipped: usize) -> &'t str {
        self.all.get(self.at + skipped).expect("the text ends too early")
    }

    pub fn next(&mut self) -> &'t str {
        self.at += 1;
        self.all[self.at - 1]
    }

    pub fn back(&mut self) {
        self.at -= 1;
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.peek() == token;
        self.at += usize::from(found);
        found
    }

    pub fn eat_keyword<T: DeserializeOwned>(&mut self) -> Option<T> {
        keyword(self.peek()).inspect(|_| self.at += 1)
    }

    pub fn expect(&mut self, token: &str) {
        assert!(self.eat(token), "expected `{token}` after: {}", self.all[..self.at].join(" "));
    }

    pub fn number(&mut self) -> i64 {
        let sign = if self.eat("-") { -1 } else { 1 };
        sign * self
            .next()
            .parse::<i64>()
            .unwrap_or_else(|_| panic!("no number: {}", self.all[..self.at].join(" ")))
    }
}
