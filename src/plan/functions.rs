//! Policies that a program passes to the library as functions. They are added to every experiment that it reads.

use super::keys::{Item, Keys};
use super::names::Names;
use super::{PolicySpec, RELEASE};
use crate::base::error::{Error, Result};
use crate::base::text::quoted;
use crate::policy::{Function, Label, Registry, Scorer, Value};

pub(super) const KIND: &str = "function";
const VERSION: &str = "version";

/// Appends each registered function that has no `[[policy]]` table of its own.
pub(super) fn join(policies: &mut Vec<PolicySpec>, registry: &Registry) -> Result<()> {
    let mut names = Names::default();
    for function in registry.labels() {
        check_labels(function, &mut names).map_err(Error::input)?;
        match policies.iter().find(|policy| policy.name == function.name) {
            Some(placed) if placed.is_function => {}
            Some(_) => {
                let name = quoted(function.name);
                return Err(Error::input(format!(
                    "the experiment has a policy {name} too; give the function another name"
                )));
            }
            None => policies.push(spec(function)),
        }
    }
    Ok(())
}

/// Checks a function's name and version by the rules for names, since both appear in the tables.
fn check_labels(function: Label, names: &mut Names) -> std::result::Result<(), String> {
    let check = |label: &str, names: &mut Names| {
        if label.trim() != label {
            return Err(format!("the name {} starts or ends with a space; take that out", quoted(label)));
        }
        names.take(label)
    };
    check(function.name, names)?;
    let version = function.version.iter().try_for_each(|version| check(version, &mut Names::default()));
    version.map_err(|problem| format!("the version of {}: {problem}", quoted(function.name)))
}

/// Reads a `[[policy]]` table of `kind = "function"`, which sets a function's place in the order, or its `suites`.
pub(super) fn read(keys: &Keys, registry: &Registry) -> Result<PolicySpec> {
    keys.allow_only(&["name", "kind", "suites", VERSION], "a `function` policy")?;
    if let Some(sweep) = keys.items.iter().find(|item| item.swept) {
        return Err(sweep.error("a function cannot be swept; write one value"));
    }
    let item = keys.require("name", "\"mine\"")?;
    let name = item.text()?;
    let function = registry.labels().find(|label| label.name == name).ok_or_else(|| {
        item.error(format!("there is no function {}; {}, or leave the table out", quoted(name), how_to_give(name)))
    })?;
    let mut policy = spec(function);
    if let Some(version) = keys.read(VERSION, read_version)? {
        if function.version.is_some_and(|given| given != version) {
            return Err(keys.error_at(
                VERSION,
                "the function was given with another version; give it this one, or leave the key out",
            ));
        }
        policy.parameters.insert(VERSION.to_owned(), Value::Text(version));
    }
    Ok(policy)
}

/// Reads the `version` of any policy. It goes into tables, so it keeps the rules for names.
pub(super) fn read_version(item: &Item) -> Result<String> {
    if item.swept {
        return Err(item.key_error("`version` cannot be swept; give each version a `[[policy]]` of its own"));
    }
    let version = item.scalar().map_err(|_| item.wrong("a word or a number, such as \"3\""))?.to_string();
    Names::default().take(&version).map_err(|problem| item.error(problem))?;
    Ok(version)
}

pub(crate) fn spec(function: Label) -> PolicySpec {
    PolicySpec {
        name: function.name.to_owned(),
        family: function.name.to_owned(),
        kind: KIND.to_owned(),
        revision: 1,
        release: RELEASE.to_owned(),
        parameters: function
            .version
            .iter()
            .map(|version| (VERSION.to_owned(), Value::Text(version.to_string())))
            .collect(),
        is_function: true,
        ..PolicySpec::default()
    }
}

fn how_to_give(name: &str) -> String {
    format!("from Python, pass it in `policies={{{name:?}: ...}}`")
}

impl PolicySpec {
    pub(super) fn function<'a>(&self, registry: &'a Registry) -> Result<&'a Function> {
        let function = registry.function(&self.name).ok_or_else(|| {
            Error::input(format!(
                "it is a function, which a run does not store. Without it, `lab report`, `lab compare`, \
                 `lab export --boards` and `maze_lab.load` work, and the other policies can be replayed and explained. \
                 To play, explain or replay its games: {} to `maze_lab.run`, `explain` or `replay`",
                how_to_give(&self.name)
            ))
        })?;
        self.require_version(function.version.as_deref()).map(|()| function)
    }

    pub fn scorer<'a>(&self, registry: &'a Registry) -> Result<&'a Scorer> {
        let scorer = registry.scorers().iter().find(|scorer| scorer.name == self.name).ok_or_else(|| {
            Error::input("it is a function, which a run does not store; to play more of its games, give it to `maze_lab.race` or the Rust library again")
        })?;
        self.require_version(scorer.version.as_deref()).map(|()| scorer)
    }

    fn require_version(&self, version: Option<&str>) -> Result<()> {
        if version.is_none() || spec(Label { name: &self.name, version }).parameters == self.parameters {
            return Ok(());
        }
        Err(Error::input("its games are of another version of the function; give that one"))
    }
}
