//! An experiment file, written in code.

use std::path::Path;

use serde::Serialize;
use toml::ser::ValueSerializer;

use super::Experiment;
use crate::base::error::{Error, Result};
use crate::base::text::{Text, quoted};
use crate::policy::Registry;

/// Writes an experiment line by line, with the keys of an experiment file. [`Lab::experiment`](crate::Lab::experiment)
/// starts one.
///
/// ```
/// let experiment = maze_lab::Lab::new()
///     .experiment()
///     .set("games", 200)
///     .suite("crowded").set("generator", "scatter").set("size", 6).set("density", 0.4)
///     .policy("greedy")
///     .policy("mdp").set("toll", [24, 32])
///     .build()?;
/// assert_eq!(experiment.play()?.summaries().len(), 3);
/// # Ok::<(), maze_lab::Error>(())
/// ```
#[must_use]
pub struct ExperimentBuilder {
    registry: Registry,
    text: Result<String>,
}

impl ExperimentBuilder {
    pub(super) fn new(registry: Registry) -> Self {
        Self { registry, text: Ok(String::new()) }
    }

    /// Sets a key of the suite or policy that was added last or, before the first of those, of the whole experiment.
    /// A list sweeps.
    pub fn set(self, key: &str, value: impl Serialize) -> Self {
        let mut line = format!("{} = ", toml::Value::from(key));
        let written = value.serialize(ValueSerializer::new(&mut line)).map(drop);
        let written = written.map_err(|cause| {
            Error::input(format!(
                "{} cannot be set to this value ({cause}); give a number, text or a list",
                quoted(key)
            ))
        });
        self.add(written.map(|()| line))
    }

    /// Adds a suite. A name alone is a standard suite.
    pub fn suite(self, name: &str) -> Self {
        self.add(Ok("[[suite]]".to_owned())).set("name", name)
    }

    /// Adds a policy of this kind.
    pub fn policy(self, kind: &str) -> Self {
        self.add(Ok("[[policy]]".to_owned())).set("kind", kind)
    }

    fn add(self, line: Result<String>) -> Self {
        Self { text: self.text.and_then(|text| Ok(text + &line? + "\n")), ..self }
    }

    /// Checks the experiment. Its paths start from the working directory.
    pub fn build(self) -> Result<Experiment> {
        Experiment::parse(&Text::new("the experiment", self.text?), Path::new(""), self.registry)
    }
}
