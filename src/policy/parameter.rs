//! What a policy lets its user set.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::text::{quoted, suggest};

/// From this magnitude on, a float cannot tell neighbouring whole numbers apart.
pub(crate) const EXACT_FLOATS: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

/// The size limit in bytes for a file that a parameter names.
pub(crate) const LARGEST_FILE: u64 = 64 << 20;

/// One scalar of an experiment. It displays in its shortest form.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Value {
    Flag(bool),
    Integer(i64),
    Number(f64),
    Text(String),
}

impl Value {
    pub fn as_number(&self) -> Option<f64> {
        match *self {
            Self::Integer(number) => Some(number as f64),
            Self::Number(number) => Some(number),
            _ => None,
        }
    }

    /// Gives the value as a whole number. A float is accepted if it is whole, and below `EXACT_FLOATS`.
    pub fn as_integer(&self) -> Option<i64> {
        match *self {
            Self::Integer(number) => Some(number),
            Self::Number(number) if number.fract() == 0.0 && number.abs() < EXACT_FLOATS => Some(number as i64),
            _ => None,
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Flag(flag) => flag.fmt(f),
            Self::Integer(number) => number.fmt(f),
            // Adding 0 turns -0 into 0.
            Self::Number(number) => (number + 0.0).fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

/// The values that a parameter takes. Ranges include their ends.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Domain {
    Integer(i64, i64),
    Number(f64, f64),
    /// One of these words, in any letter case.
    Choice(&'static [&'static str]),
    /// A path relative to the experiment, whose content is hashed into the manifest. Empty for none.
    File,
}

impl fmt::Display for Domain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(least, most) if least == most => least.fmt(f),
            Self::Integer(least, most) => write!(f, "a whole number from {least} to {most}"),
            Self::Number(least, most) => write!(f, "a number from {least} to {most}"),
            Self::Choice(words) => f.write_str(&words.join(" or ")),
            Self::File => f.write_str("the path of a file"),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Parameter {
    pub key: String,
    pub about: String,
    pub domain: Domain,
    pub default: Value,
}

impl Parameter {
    pub fn new(key: &str, default: Value, domain: Domain, about: &str) -> Self {
        Self { key: key.to_owned(), about: about.to_owned(), domain, default }
    }

    pub fn integer(key: &str, default: i64, [least, most]: [i64; 2], about: &str) -> Self {
        Self::new(key, Value::Integer(default), Domain::Integer(least, most), about)
    }

    pub fn number(key: &str, default: f64, [least, most]: [f64; 2], about: &str) -> Self {
        Self::new(key, Value::Number(default), Domain::Number(least, most), about)
    }

    /// Makes a parameter that is one of these words. The first is the default.
    pub fn choice(key: &str, words: &'static [&'static str], about: &str) -> Self {
        Self::new(key, Value::Text(words[0].to_owned()), Domain::Choice(words), about)
    }

    /// Checks a value, and gives it in its canonical form. The error says what to write instead.
    pub fn accept(&self, value: &Value) -> Result<Value, String> {
        let number = value.as_number();
        let accepted = match (&self.domain, value) {
            (Domain::File, Value::Text(_)) => Some(value.clone()),
            (&Domain::Integer(least, most), _) => {
                value.as_integer().filter(|whole| (least..=most).contains(whole)).map(Value::Integer)
            }
            (&Domain::Number(least, most), _) => {
                number.filter(|x| (least..=most).contains(x)).map(|x| Value::Number(x + 0.0))
            }
            (Domain::Choice(words), Value::Text(text)) => {
                let word = words.iter().find(|word| word.eq_ignore_ascii_case(text.trim()));
                let word =
                    word.ok_or_else(|| format!("`{}` cannot be {}; {}", self.key, quoted(text), suggest(text, words)))?;
                Some(Value::Text((*word).to_owned()))
            }
            _ => None,
        };
        accepted.ok_or_else(|| {
            let sort = if matches!(value, Value::Text(_)) { "the text " } else { "" };
            format!("`{}` cannot be {sort}{}; write {}", self.key, quoted(&value.to_string()), self.domain)
        })
    }

    /// Like `accept`, for the VALUE of `--set KEY=VALUE`.
    pub fn accept_typed(&self, typed: &str) -> Result<Value, String> {
        let value = match self.domain {
            Domain::Integer(..) | Domain::Number(..) => {
                typed.trim().parse().map(Value::Integer).or_else(|_| typed.trim().parse().map(Value::Number)).ok()
            }
            Domain::Choice(_) | Domain::File => None,
        };
        self.accept(&value.unwrap_or_else(|| Value::Text(typed.to_owned())))
    }
}

/// An accepted value for every parameter of one kind. Asking for any other key is a bug, and panics.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Settings {
    pub values: BTreeMap<String, Value>,
    /// The folder that the paths of file parameters start from.
    pub folder: PathBuf,
}

impl Settings {
    pub fn number(&self, key: &str) -> f64 {
        self.values[key].as_number().expect("the parameter is a number")
    }

    pub fn integer(&self, key: &str) -> i64 {
        self.values[key].as_integer().expect("the parameter is a whole number")
    }

    pub fn text(&self, key: &str) -> &str {
        match &self.values[key] {
            Value::Text(text) => text,
            other => panic!("`{key}` is {other}, not text"),
        }
    }

    pub fn file(&self, key: &str) -> Option<PathBuf> {
        let path = self.text(key);
        (!path.is_empty()).then(|| self.folder.join(Path::new(path)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_whole_number_is_exact_or_refused() {
        let parameter = Parameter::integer("key", 0, [0, (1 << 53) + 1], "");
        assert_eq!(parameter.accept_typed("9007199254740993"), Ok(Value::Integer((1 << 53) + 1)));
        assert_eq!(parameter.accept_typed("1e3"), Ok(Value::Integer(1000)));
        assert!(["9007199254740994", "9007199254740993.0"].iter().all(|typed| parameter.accept_typed(typed).is_err()));
    }
}
