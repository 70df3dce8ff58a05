//! Single games on the page: those that it can show, and the commands for the others.

use std::path::Path;

use super::tables::{MOST_ROWS, swatch};
use crate::base::fs::{path_word, shell_word, stays_inside};
use crate::base::outcome::Outcome;
use crate::plan::PolicyId;
use crate::policy::Reference;
use crate::report::replay::{Playthrough, Recording, Replay, counted, result, viewer};
use crate::report::{Results, Standings};
use maud::{Markup, html};

/// A stored game that has been played again.
pub(crate) struct ShownGame {
    pub suite: String,
    pub policy: PolicyId,
    pub game: u64,
    /// Whether it is the policy's worst game, and not a typical one.
    pub is_worst: bool,
    pub reference: Reference,
    pub recording: Recording,
    pub side: Playthrough,
}

/// The games that fit on the page, each with its address and its viewer.
pub(super) struct Games<'a>(Vec<(&'a ShownGame, String, Markup)>);

impl<'a> Games<'a> {
    /// The short ones go first, so that one long game cannot crowd out many.
    pub fn new(games: &'a [ShownGame], suites: &[Standings], mut bytes_left: usize) -> Self {
        let mut games = Vec::from_iter(games);
        games.sort_by_key(|game| game.recording.steps.len());
        let mut held = Vec::from_iter(games.into_iter().filter_map(|game| {
            let suite = suites.iter().position(|suite| suite.name() == game.suite)?;
            let template = game.template(suite, suites[suite].run);
            bytes_left = bytes_left.checked_sub(template.0.len())?;
            Some((game, format!("#suite={suite}&policy={}&game={}", game.policy.0, game.game), template))
        }));
        held.sort_by_key(|(game, ..)| game.is_worst);
        Self(held)
    }

    pub fn templates(&self) -> Markup {
        html! { @for (_, _, template) in &self.0 { (template) } }
    }

    pub fn links(&self, suite: &Standings) -> Markup {
        let games_of =
            |policy| self.0.iter().filter(move |(game, ..)| game.policy == policy && game.suite == suite.name());
        let policies = Vec::from_iter(suite.ranked.iter().filter(|summary| games_of(summary.policy).next().is_some()));
        html! {
            @if !policies.is_empty() {
                ul.watch {
                    @for summary in policies {
                        li {
                            "Watch " (swatch(summary.policy.0)) " " (suite.name_of(summary)) ": "
                            @for (place, (game, address, _)) in games_of(summary.policy).enumerate() {
                                @if place > 0 { ", or " }
                                a href=(address) { @if game.is_worst { "its worst game" } @else { "a typical game" } }
                                " (" (result(&game.side.played)) ")"
                            }
                        }
                    }
                }
                noscript { p.muted { "Watching a game needs JavaScript." } }
            }
        }
    }
}

impl ShownGame {
    fn template(&self, suite: usize, run: &Results) -> Markup {
        let game = self.game;
        let size = self.recording.start.size();
        let policies = vec![run.name_of(self.policy).to_owned()];
        let replay = Replay { suite: self.suite.clone(), game, size, policies, reference: self.reference };
        let command = replay_command(run, &self.suite, self.policy, game) + " --all --html game.html";
        html! {
            template data-suite=(suite) data-policy=(self.policy.0) data-game=(game) {
                nav { a href="#" { "← Back to the report" } }
                (viewer::embedded(replay, &self.recording, &self.side, &command))
            }
        }
    }
}

/// Lists each policy's worst games, with the commands that replay them.
pub(super) fn worst(suite: &Standings) -> Markup {
    let each = (12 / suite.ranked.len()).clamp(1, 3);
    let worst_of = |summary| {
        // A game that was won with its last query has the same score as a capped one.
        let mut games = suite.maze_tally(summary).worst().to_vec();
        games.sort_by_key(|game| game.outcome() == Outcome::Won);
        games
    };
    html! {
        ul.worst {
            @for summary in suite.ranked.iter().take(MOST_ROWS) {
                @for game in worst_of(summary).iter().take(each) {
                    li {
                        span.policy { (swatch(summary.policy.0)) (suite.name_of(summary)) }
                        span.muted {
                            @if game.outcome() != Outcome::Won { (game.outcome().name()) " after " }
                            (counted(game.queries))
                        }
                        @if suite.run.plan.policies[summary.policy].is_function {
                            span.muted { "game " (game.game) }
                        } @else {
                            code { (replay_command(suite.run, suite.name(), summary.policy, game.game)) }
                        }
                    }
                }
            }
        }
        (where_to_type(suite.run))
    }
}

/// The run's folder as a word of a command. A page names no folder outside the working directory, so such a run's
/// commands are typed in its own folder.
pub(super) fn folder_word(run: &Results) -> String {
    let folder = Path::new(&run.folder);
    if stays_inside(folder) { path_word(folder) } else { ".".to_owned() }
}

pub(super) fn where_to_type(run: &Results) -> Markup {
    html! {
        p.remark.muted {
            @if stays_inside(Path::new(&run.folder)) { "These commands need the run's folder at that path. " }
            @else { "Type these commands in the run's folder. " }
            a href="#experiment" { "The experiment" } " makes it again."
        }
    }
}

pub(super) fn replay_command(run: &Results, suite: &str, policy: PolicyId, game: u64) -> String {
    let [suite, policy] = [suite, &run.stored_plan().policies[policy].name].map(shell_word);
    format!("lab replay {} --suite {suite} --policy {policy} --game {game}", folder_word(run))
}
