//! What the charts of a report share: which policies they show, and their titles.

use crate::report::Standings;
use crate::report::chart::{Chart, Figure, Plot};
use crate::report::words::capitalised;
use crate::stats::Summary;

/// A chart of more policies than this could not be read.
pub(super) const MOST_CHARTED: usize = 30;
pub(super) const LUCK_ADJUSTED: &str = "Luck-adjusted";

/// Joins sentences that lack their full stops.
pub(super) fn subtitle(sentences: &[String]) -> String {
    sentences.join(". ") + "."
}

impl Standings<'_> {
    /// The policies that the charts show, in the order of the ranking.
    pub(super) fn charted(&self) -> impl Iterator<Item = &Summary> {
        self.ranked.iter().copied().take(MOST_CHARTED)
    }

    /// A figure of the charted policies, with any `remarks` after the suite's description.
    pub(super) fn figure(&self, kind: &'static str, subject: &str, remarks: &[String], plot: Plot) -> Figure {
        let mut sentences = vec![capitalised(&self.results.describe())];
        if self.ranked.len() > MOST_CHARTED {
            sentences.push(format!("The first {MOST_CHARTED} of {} policies", self.ranked.len()));
        }
        sentences.extend_from_slice(remarks);
        let title = format!("{subject} on {}", self.name());
        Figure::new(kind, self.name(), Chart { title, subtitle: subtitle(&sentences), plot })
    }
}
