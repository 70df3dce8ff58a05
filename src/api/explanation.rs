//! What a policy's choices cost it, as `lab explain` finds.

use std::fmt;
use std::path::{Path, PathBuf};

use clap::ValueEnum;

use crate::base::error::{Error, Result};
use crate::base::table::Format;
use crate::base::text::quoted;
use crate::inspect::explain::{Explained, Request};
use crate::policy::Reference;

/// Which choices of a stored run to judge, for [`Lab::explain`](crate::Lab::explain). The fields are the flags of
/// `lab explain`, and have their defaults.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ExplainOptions {
    /// The suites or sweeps to explain. Empty for all that the policy plays.
    pub suites: Vec<String>,
    /// Whose values judge the choices: `optimal` or `champion`. The default is `optimal` up to 4 × 4, and on 5 × 5 if
    /// its table is cached. Otherwise it is `champion`.
    pub against: Option<String>,
    /// How many of each suite's first games to judge. The default is 1,000, rounded up so that the boards are played
    /// equally often, or fewer if the run has fewer.
    pub games: Option<u64>,
    /// Where to write the tables, the charts and the page. The default is `explain-POLICY` in the run folder.
    pub out: Option<PathBuf>,
    /// The number of threads, or 0 for one on each core.
    pub threads: usize,
    /// Whether to start a bot's stored command, even if this user has never started it from an experiment file.
    pub trust: bool,
}

impl ExplainOptions {
    pub(super) fn into_request(self, run: &Path, policy: &str) -> Result<Request> {
        let Self { suites, against, games, out, .. } = self;
        if games == Some(0) {
            return Err(Error::input("`games` cannot be 0; judge at least one"));
        }
        let against = against.as_deref().map(reference).transpose()?;
        Ok(Request { run: run.to_owned(), policy: policy.to_owned(), suites, against, games, out })
    }
}

pub(super) fn reference(name: &str) -> Result<Reference> {
    let unknown = |_| Error::input(format!("`against` cannot be {}; write optimal or champion", quoted(name)));
    Reference::from_str(name, true).map_err(unknown)
}

/// The findings of [`Lab::explain`](crate::Lab::explain). It displays as `lab explain` prints them.
pub struct Explanation(pub(super) Explained);

impl Explanation {
    /// A row for each suite, as `lab explain --format csv` prints them.
    pub fn summary_csv(&self) -> String {
        self.0.explanation.summary_table().render(Format::Csv)
    }

    /// What the command would have warned of, such as games that depart from the stored ones.
    pub fn warnings(&self) -> Vec<String> {
        let departures = self.0.explanation.suites.iter().filter_map(|suite| suite.departure.clone());
        departures.chain(self.0.explanation.cautions()).collect()
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&console::strip_ansi_codes(&self.0.explanation.to_string()))
    }
}
