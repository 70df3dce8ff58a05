//! A kind of policy: its name, revision and parameters, and how to make one.

use std::sync::Arc;

use super::{Parameter, PolicyFactory, Settings};
use crate::base::error::{Error, Result};
use crate::base::text::{quoted, suggest};

/// The advice on the key `revision`, which releases before 0.3.0 took.
pub(crate) const REVISION_REMEDY: &str = "remove it, since the lab plays only the latest revision of each policy";

type Build = dyn Fn(&Settings) -> Result<Arc<dyn PolicyFactory>> + Send + Sync;

/// A policy before its parameters are set.
#[derive(Clone)]
pub(crate) struct Kind {
    pub name: String,
    pub about: String,
    /// Goes up whenever the same parameters would play a different game.
    pub revision: u32,
    pub parameters: Vec<Parameter>,
    /// The fitted numbers that an experiment may replace. `Settings` hold only those that it does replace.
    pub constants: Vec<Parameter>,
    build: Arc<Build>,
}

impl Kind {
    pub fn new(
        name: &str,
        revision: u32,
        about: &str,
        parameters: Vec<Parameter>,
        build: impl Fn(&Settings) -> Result<Arc<dyn PolicyFactory>> + Send + Sync + 'static,
    ) -> Self {
        let name = name.to_owned();
        let about = about.to_owned();
        Self { name, about, revision, parameters, constants: Vec::new(), build: Arc::new(build) }
    }

    pub fn with_constants(self, constants: Vec<Parameter>) -> Self {
        Self { constants, ..self }
    }

    /// Finds a parameter or a constant by its key. The error says which keys there are.
    pub fn parameter(&self, key: &str) -> std::result::Result<&Parameter, String> {
        let all = if key.starts_with(super::CONSTANT_PREFIX) { &self.constants } else { &self.parameters };
        all.iter().find(|known| known.key == key).ok_or_else(|| {
            let keys: Vec<&str> = all.iter().map(|known| known.key.as_str()).collect();
            let remedy = if key == "revision" { REVISION_REMEDY.to_owned() } else { suggest(key, &keys) };
            format!("`{}` has no parameter {}; {remedy}", self.name, quoted(key))
        })
    }

    pub fn defaults(&self) -> Settings {
        let values = self.parameters.iter().map(|known| (known.key.clone(), known.default.clone()));
        Settings { values: values.collect(), ..Settings::default() }
    }

    /// Gives the default settings, changed by the `KEY=VALUE` words of `--set`.
    pub fn settings(&self, assignments: &[impl AsRef<str>]) -> Result<Settings> {
        let mut settings = self.defaults();
        for assignment in assignments.iter().map(AsRef::as_ref) {
            let refuse = |problem: String| Error::input(problem).within(format!("--set {}", quoted(assignment)));
            let (key, typed) = assignment.split_once('=').ok_or_else(|| refuse("write KEY=VALUE".to_owned()))?;
            let parameter = self.parameter(key.trim()).map_err(refuse)?;
            settings.values.insert(parameter.key.clone(), parameter.accept_typed(typed).map_err(refuse)?);
        }
        Ok(settings)
    }

    /// Builds the policy from its defaults and the `KEY=VALUE` words of `--set`.
    pub fn build_with(&self, assignments: &[impl AsRef<str>]) -> Result<Arc<dyn PolicyFactory>> {
        self.build(&self.settings(assignments)?)
    }

    pub fn build(&self, settings: &Settings) -> Result<Arc<dyn PolicyFactory>> {
        (self.build)(settings)
    }
}
