//! A kind of policy: its name, revision and parameters, and how to make one.

use std::sync::Arc;

use super::{Parameter, PolicyFactory, Revision, Settings, Value};
use crate::base::error::{Error, Result};
use crate::base::text::{quoted, suggest};

/// The key that asks for one revision of a kind.
pub(crate) const REVISION_KEY: &str = "revision";

type Build = dyn Fn(&Settings) -> Result<Arc<dyn PolicyFactory>> + Send + Sync;

/// A policy before its parameters are set.
#[derive(Clone)]
pub(crate) struct Kind {
    pub name: String,
    pub about: String,
    /// Goes up whenever the same parameters would play a different game.
    pub revision: u32,
    pub parameters: Vec<Parameter>,
    /// Settings have a value only for those that are set.
    pub constants: Vec<Parameter>,
    /// The earlier revisions that can still be played, oldest first.
    earlier: Vec<Kind>,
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
        let (name, about) = (name.to_owned(), about.to_owned());
        Self { name, about, revision, parameters, constants: Vec::new(), earlier: Vec::new(), build: Arc::new(build) }
    }

    /// The latest revision of a kind that `make` can give at each.
    pub fn revised(make: impl Fn(Revision) -> Self) -> Self {
        let [earlier @ .., latest] = Revision::ALL.map(make);
        Self { earlier: earlier.into(), ..latest }
    }

    pub fn at_revision(&self, revision: u32) -> Option<&Self> {
        self.earlier.iter().chain([self]).find(|kind| kind.revision == revision)
    }

    pub fn is_revised(&self) -> bool {
        !self.earlier.is_empty()
    }

    /// `revision` as if it were a parameter. A user's kind may have its own of that name.
    pub fn revision_parameter(&self) -> Option<Parameter> {
        let [first, last] = [self.earlier.first().unwrap_or(self), self].map(|kind| i64::from(kind.revision));
        let about = "An earlier revision plays as it did when it was released";
        let is_taken = self.parameters.iter().any(|known| known.key == REVISION_KEY);
        (!is_taken).then(|| Parameter::integer(REVISION_KEY, last, [first, last], about))
    }

    /// At the revision that `revision_parameter` has accepted.
    pub fn at_accepted(&self, revision: &Value) -> &Self {
        let kind = revision.as_integer().and_then(|revision| self.at_revision(revision as u32));
        kind.expect("every revision from the first to the last can be played")
    }

    pub fn with_constants(self, constants: Vec<Parameter>) -> Self {
        Self { constants, ..self }
    }

    /// The parameter or constant, or the complaint with its remedy.
    pub fn parameter(&self, key: &str) -> std::result::Result<&Parameter, String> {
        let all = if key.starts_with(super::CONSTANT_PREFIX) { &self.constants } else { &self.parameters };
        all.iter().find(|known| known.key == key).ok_or_else(|| {
            let revision = (self.is_revised() && !key.starts_with(super::CONSTANT_PREFIX)).then_some(REVISION_KEY);
            let keys: Vec<&str> = all.iter().map(|known| known.key.as_str()).chain(revision).collect();
            format!("`{}` has no parameter {}; {}", self.name, quoted(key), suggest(key, &keys))
        })
    }

    pub fn defaults(&self) -> Settings {
        let values = self.parameters.iter().map(|known| (known.key.clone(), known.default.clone()));
        Settings { values: values.collect(), ..Settings::default() }
    }

    /// The defaults, changed by `KEY=VALUE` words as `--set` takes them.
    pub fn settings(&self, assignments: &[impl AsRef<str>]) -> Result<Settings> {
        let mut settings = self.defaults();
        for assignment in assignments.iter().map(AsRef::as_ref) {
            let refuse = |problem: String| refuse(assignment, problem);
            let (key, typed) = assignment.split_once('=').ok_or_else(|| refuse("write KEY=VALUE".to_owned()))?;
            let parameter = self.parameter(key.trim()).map_err(refuse)?;
            settings.values.insert(parameter.key.clone(), parameter.accept_typed(typed).map_err(refuse)?);
        }
        Ok(settings)
    }

    /// Like `settings` and `build`, where the words may also choose the revision.
    pub fn build_with(&self, assignments: &[impl AsRef<str>]) -> Result<Arc<dyn PolicyFactory>> {
        let (mut kind, mut others) = (self, Vec::new());
        for assignment in assignments.iter().map(AsRef::as_ref) {
            match assignment
                .split_once('=')
                .filter(|(key, _)| key.trim() == REVISION_KEY)
                .zip(self.revision_parameter())
            {
                Some(((_, typed), revision)) => {
                    kind = self.at_accepted(&revision.accept_typed(typed).map_err(|it| refuse(assignment, it))?);
                }
                None => others.push(assignment),
            }
        }
        kind.build(&kind.settings(&others)?)
    }

    pub fn build(&self, settings: &Settings) -> Result<Arc<dyn PolicyFactory>> {
        (self.build)(settings)
    }
}

fn refuse(assignment: &str, problem: String) -> Error {
    Error::input(problem).within(format!("--set {}", quoted(assignment)))
}
