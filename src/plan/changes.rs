//! The words for a key whose value has changed.

use std::fmt::Display;

/// Says that a key has changed, if it has.
pub(super) fn change<T: Display + PartialEq>(key: &str, was: T, now: T) -> Option<String> {
    (was != now).then(|| format!("`{key}` was {was} and is now {now}"))
}

pub(super) fn or_unset(value: Option<impl Display>) -> String {
    value.map_or("not set".to_owned(), |value| value.to_string())
}
