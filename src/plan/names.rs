//! The names of suites and policies.

use std::collections::{BTreeMap, HashSet};

use unicode_normalization::UnicodeNormalization;

use super::keys::Keys;
use crate::base::error::Result;
use crate::base::text::quoted;

pub(super) struct Name {
    pub full: String,
    pub family: String,
    pub swept: Vec<String>,
}

/// Hands out the names of all suites, or of all policies.
#[derive(Default)]
pub(crate) struct Names(HashSet<String>);

impl Names {
    /// The table's `name`, or else `default`, followed by the swept keys with their values.
    pub(super) fn give(&mut self, keys: &Keys, default: &str, swept: BTreeMap<&str, String>) -> Result<Name> {
        let family = keys.read("name", |item| item.text())?.unwrap_or(default.trim()).to_owned();
        let steps: Vec<String> = swept.iter().map(|(key, value)| format!("{key}={value}")).collect();
        let full = if steps.is_empty() { family.clone() } else { format!("{family}[{}]", steps.join(",")) };
        self.take(if family.is_empty() { "" } else { &full }).map_err(|problem| keys.error_at("name", problem))?;
        Ok(Name { full, family, swept: swept.into_keys().map(str::to_owned).collect() })
    }

    /// Marks a name as used, or says what is wrong with it and the remedy.
    pub fn take(&mut self, name: &str) -> std::result::Result<(), String> {
        let problem = if name.is_empty() {
            "is empty; write at least one character"
        } else if name.starts_with(['=', '+', '-', '@']) {
            "would be run as a formula by a spreadsheet; start it with anything but `=`, `+`, `-` and `@`"
        } else if !name.chars().all(is_printable) {
            "has a character that cannot be printed; take it out"
        } else if !self.0.insert(name.to_owned()) {
            "is used twice; give each table a `name` of its own, and list each value of a sweep once"
        } else {
            return Ok(());
        };
        Err(format!("the name {} {problem}", quoted(name)))
    }
}

/// The index of `name` in `known`. Without an exact match, a name that is equal once `normalized` counts if it is the
/// only one.
pub(crate) fn find(name: &str, known: &[&str]) -> Option<usize> {
    known.iter().position(|other| *other == name).or_else(|| {
        let wanted = normalized(name);
        let mut alike = (0..known.len()).filter(|&place| normalized(known[place]) == wanted);
        alike.next().filter(|&first| alike.all(|place| known[place] == known[first]))
    })
}

/// A name without its letter case, the order of its swept keys, or the form of Unicode that macOS gives file names.
fn normalized(name: &str) -> (String, Vec<String>) {
    let name = name.nfc().collect::<String>().to_ascii_lowercase();
    let (family, steps) = name.strip_suffix(']').and_then(|name| name.rsplit_once('[')).unwrap_or((&name, ""));
    let mut steps =
        Vec::from_iter(steps.split(',').map(|step| Vec::from_iter(step.split('=').map(str::trim)).join("=")));
    steps.sort();
    (family.to_owned(), steps)
}

/// Not a control character, a line separator, a mark that reverses the text after it, or anything that XML forbids.
fn is_printable(c: char) -> bool {
    !c.is_control() && !matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}
