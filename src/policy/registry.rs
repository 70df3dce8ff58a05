//! The kinds of policy that an experiment can name.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::{Function, Kind};
use crate::base::error::{Error, Result};
use crate::base::text::{quoted, suggest};

/// A user's function from a seed to a score. It breaks to interrupt the run.
#[derive(Clone)]
pub(crate) struct Scorer {
    pub name: String,
    pub version: Option<String>,
    pub score: Arc<dyn Fn(u64) -> ControlFlow<(), f64> + Send + Sync>,
}

/// What a user's function of either sort is known by.
#[derive(Clone, Copy)]
pub(crate) struct Label<'a> {
    pub name: &'a str,
    pub version: Option<&'a str>,
}

/// Holds every kind that plays in this process. `external` is not among them, since it has other keys than parameters.
#[derive(Clone)]
pub(crate) struct Registry {
    kinds: Vec<Kind>,
    functions: Vec<Function>,
    scorers: Vec<Scorer>,
    /// Any command of a run folder may start, and not only those that this user has started before.
    pub trusts_run_folders: bool,
}

impl Registry {
    pub fn built_in() -> Self {
        let kinds = vec![
            super::random::kind(),
            super::fixed::kind(),
            super::greedy::kind(),
            super::expectimax::kind(),
            super::mdp::kind(),
            super::learned::kind(),
            super::champion::kind(),
            super::optimal::kind(),
        ];
        Self { kinds, functions: Vec::new(), scorers: Vec::new(), trusts_run_folders: false }
    }

    pub fn trusting(&self, trusts_run_folders: bool) -> Self {
        Self { trusts_run_folders, ..self.clone() }
    }

    /// Adds a user's kind, whose name is not taken.
    pub fn add(&mut self, kind: Kind) {
        self.kinds.push(kind);
    }

    pub fn add_function(&mut self, function: Function) {
        self.functions.push(function);
    }

    /// The user's functions, which play in every experiment.
    pub fn functions(&self) -> &[Function] {
        &self.functions
    }

    pub fn function(&self, name: &str) -> Option<&Function> {
        self.functions.iter().find(|function| function.name == name)
    }

    pub fn add_scorer(&mut self, scorer: Scorer) {
        self.scorers.push(scorer);
    }

    pub fn scorers(&self) -> &[Scorer] {
        &self.scorers
    }

    pub fn labels(&self) -> impl Iterator<Item = Label<'_>> {
        let functions = self.functions.iter().map(|it| (&it.name, &it.version));
        let all = functions.chain(self.scorers.iter().map(|it| (&it.name, &it.version)));
        all.map(|(name, version)| Label { name, version: version.as_deref() })
    }

    pub fn kinds(&self) -> &[Kind] {
        &self.kinds
    }

    /// Finds a kind by its name in any letter case.
    pub fn find(&self, name: &str) -> Result<&Kind> {
        self.kinds.iter().find(|kind| kind.name.eq_ignore_ascii_case(name.trim())).ok_or_else(|| {
            let names: Vec<&str> = self.kinds.iter().map(|kind| kind.name.as_str()).collect();
            Error::input(format!("there is no policy kind {}; {}", quoted(name), suggest(name, &names)))
        })
    }
}
