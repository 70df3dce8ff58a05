//! One game of a stored run, played again as `lab replay --html` does.

use std::fmt;
use std::path::Path;

use super::explanation::reference;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::inspect::replay::{Request, StoredGame};
use crate::policy::Registry;
use crate::report::replay::{Page, Presenter, summary};

const IN_MEMORY: &str = "writing to memory succeeds";

/// Which game [`Lab::replay`](crate::Lab::replay) is to play. The fields are flags of `lab replay`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReplayOptions {
    /// The game's suite. The default is the first that the policy plays.
    pub suite: Option<String>,
    /// The game's number, from 0. The default is the policy's worst game, or with `versus` its largest loss.
    pub game: Option<u64>,
    /// A second policy to put beside it, of the run or built in.
    pub versus: Option<String>,
    /// Whose values judge the choices, as in [`ExplainOptions`](crate::ExplainOptions).
    pub against: Option<String>,
    /// Whether to start a bot's stored command, even if this user has never started it from an experiment file.
    pub trust: bool,
}

/// A game from [`Lab::replay`](crate::Lab::replay). It displays as its result, its regret and luck, and its turning points.
pub struct Replay {
    html: String,
    summary: String,
    pub(super) warnings: Vec<String>,
}

impl ReplayOptions {
    pub(super) fn play(self, run: &Path, policy: &str, registry: &Registry, control: Control) -> Result<Replay> {
        let Self { suite, game, versus, against, trust } = self;
        let against = against.as_deref().map(reference).transpose()?;
        let request = Request { suite, policy: policy.to_owned(), versus, game, command: Vec::new(), timeout: None };
        let mut game = StoredGame::find(run, &request, &registry.trusting(trust), control)?;
        let (replay, values) = game.replay(against)?;
        let mut page = Page::new(replay.clone());
        let mut html = Vec::new();
        let sides = game.record(values, false, &mut |recordings| {
            page.write_queries(&mut html, recordings).expect(IN_MEMORY);
            Ok(())
        })?;
        page.write_end(&mut html, &sides).expect(IN_MEMORY);
        let summaries = replay.policies.iter().zip(&sides).map(|(name, side)| summary(name, side, replay.reference));
        let summary = format!("Replay of {}\n{}", replay.setting(), String::from_iter(summaries));
        Ok(Replay { html: String::from_utf8(html).expect("a page is text"), summary, warnings: Vec::new() })
    }
}

impl Replay {
    /// The viewer, as one page that needs no network.
    pub fn html(&self) -> &str {
        &self.html
    }

    /// What the command would have warned of, such as a game that departs from the stored one.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

impl fmt::Display for Replay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.summary)
    }
}
