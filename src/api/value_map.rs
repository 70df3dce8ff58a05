//! A policy's value function on one board, as `lab map` finds it.

use std::path::{Path, PathBuf};

use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::table::Format;
use crate::base::text::grouped;
use crate::inspect::map::{MOST_GAMES, Request, map};
use crate::policy::Registry;
use crate::report;

/// What [`Lab::map`](crate::Lab::map) is to play. The fields are the flags of `lab map`, and have their defaults.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct MapOptions {
    /// A second policy. The picture then shows the paired difference.
    pub versus: Option<String>,
    /// An experiment file that has the policies, the seed, `max_queries` and the confidence.
    pub experiment: Option<PathBuf>,
    /// The games from each cell. The default is 1,000 on small boards, and falls to 10 on the largest.
    pub games: Option<u64>,
    /// The seed of the dice. The default is the experiment's, or 0.
    pub seed: Option<u64>,
    /// A folder for the table and the pictures. Without one, no file is written.
    pub out: Option<PathBuf>,
    /// The number of threads, or 0 for one on each core.
    pub threads: usize,
}

impl MapOptions {
    pub(super) fn play(
        self,
        board: &Path,
        policy: &str,
        registry: &Registry,
        control: Control,
    ) -> Result<report::map::ValueMap> {
        let Self { versus, experiment, games, seed, out, .. } = self;
        if games.is_some_and(|games| !(1..=MOST_GAMES).contains(&games)) {
            return Err(Error::input(format!("`games` must be from 1 to {}", grouped(MOST_GAMES))));
        }
        let request = Request { board: board.to_owned(), policy: policy.to_owned(), versus, experiment, games, seed };
        let found = map(&request, registry, control)?;
        control.warn_briefly(&found.cautions());
        if let Some(folder) = out {
            found.write(&folder, control)?;
        }
        Ok(found)
    }
}

/// A policy's expected queries and its first choice from every free cell of a board, from [`Lab::map`](crate::Lab::map).
pub struct ValueMap {
    pub(super) found: report::map::ValueMap,
    pub(super) warnings: Vec<String>,
}

impl ValueMap {
    /// A row for each free cell, as `lab map --format csv` prints them.
    pub fn csv(&self) -> String {
        self.found.table().render(Format::Csv)
    }

    /// The picture, as the text of an SVG file and as the bytes of a PNG file.
    pub fn svg_and_png(&self) -> (String, Vec<u8>) {
        self.found.chart().for_a_column()
    }

    /// What the command would have warned of, such as games that were not won.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}
