//! The names of suites and policies.

use std::collections::{BTreeMap, HashSet};

use super::keys::Keys;
use crate::error::Result;
use crate::text::quoted;

pub(super) struct Name {
    pub full: String,
    pub family: String,
    pub swept: Vec<String>,
}

/// Hands out the names of all suites, or of all policies.
#[derive(Default)]
pub(super) struct Names(HashSet<String>);

impl Names {
    /// The table's `name`, or else `default`, followed by the swept keys with their values.
    pub fn give(&mut self, keys: &Keys, default: &str, swept: BTreeMap<&str, String>) -> Result<Name> {
        let family = keys.read("name", |item| item.text())?.unwrap_or(default.trim()).to_owned();
        let steps: Vec<String> = swept.iter().map(|(key, value)| format!("{key}={value}")).collect();
        let full = if steps.is_empty() { family.clone() } else { format!("{family}[{}]", steps.join(",")) };
        let problem = if family.is_empty() {
            "is empty; write at least one character"
        } else if family.starts_with(['=', '+', '-', '@']) {
            "would be run as a formula by a spreadsheet; start it with anything but `=`, `+`, `-` and `@`"
        } else if !full.chars().all(is_printable) {
            "has a character that cannot be printed; take it out"
        } else if !self.0.insert(full.clone()) {
            "is used twice; give each table a `name` of its own, and list each value of a sweep once"
        } else {
            return Ok(Name { full, family, swept: swept.into_keys().map(str::to_owned).collect() });
        };
        Err(keys.error_at("name", format!("the name {} {problem}", quoted(&full))))
    }
}

/// Not a control character, a line separator, a mark that reverses the text after it, or anything that XML forbids.
fn is_printable(c: char) -> bool {
    !c.is_control() && !matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}
