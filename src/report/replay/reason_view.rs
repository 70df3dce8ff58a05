//! A reason as HTML: the sentence, and for each option a diagram and a table of its outcomes.

use maud::{Markup, html};
use serde_json::json;

use super::pair;
use super::reason::{Outcome, Prospect, Reason, fraction, queries_in_words};
use crate::maze::{Coin, Maze};
use crate::policy::situation::Choice;
use crate::report::words::figure;

/// What the marks of the diagrams and the tables mean.
pub(in crate::report) const DIAGRAM_KEY: &str = "An arrow is a move, and a thicker one is likelier. A dashed square is a \
    block that may come, and a crossed one may go. The outcome that matters most is in amber.";

impl Reason {
    /// The reason for a mistake, whose `costs` are those of the chosen option and of the better one.
    pub(in crate::report) fn view(&self, maze: &Maze, costs: [f32; 2]) -> Markup {
        let is_decisive = |outcome: &Outcome| self.decisive.as_ref() == Some(&outcome.words);
        let option = |side: usize, label: &str| {
            let prospect = &self.prospects[side];
            let rows = html! {
                @for outcome in &prospect.outcomes {
                    @let (part, whole) = fraction(outcome.chance);
                    tr.decisive[is_decisive(outcome)] {
                        td { (outcome.words) }
                        td { (part) " in " (whole) }
                        td { (queries_in_words(outcome.hundredths())) }
                    }
                }
            };
            option(label, &name(prospect.option), &dice(prospect), rows, &figure(costs[side].into(), 2))
        };
        let drawn = |outcome: &Outcome| {
            let effect = outcome.effect;
            json!({
                "to": pair(effect.piece),
                "emptied": effect.emptied.map(pair),
                "filled": effect.filled.map(pair),
                "chance": outcome.chance,
                "isDecisive": is_decisive(outcome),
            })
        };
        let diagrams = json!({
            "rows": maze.board().rows(),
            "piece": pair(maze.piece()),
            "finish": pair(maze.finish()),
            "options": self.prospects.each_ref().map(|prospect| Vec::from_iter(prospect.outcomes.iter().map(drawn))),
        });
        let (lead, rest) = self.sentence.split_at(self.sentence.find(". ").map_or(self.sentence.len(), |end| end + 1));
        html! {
            div.reason.is-mistake data-diagrams=(diagrams.to_string()) {
                p.why { strong { (lead) } (rest) }
                (option(0, "Chosen")) (option(1, "Better"))
            }
        }
    }
}

/// A reason with nothing in it, for the viewer's script to fill.
pub(super) fn blank_reason() -> Markup {
    html! { div.reason { p.why {} @for _ in 0..2 { (option("", "", "", html! {}, "")) } } }
}

fn option(label: &str, name: &str, dice: &str, rows: Markup, average: &str) -> Markup {
    html! {
        figure.option {
            figcaption { b { (label) } ": " span { (name) } " " small { (dice) } }
            svg.diagram role="img" aria-label="The outcomes of the table, on the board" {}
            table.outcomes {
                thead { tr { @for heading in ["Outcome", "Chance", "Queries to come"] { th scope="col" { (heading) } } } }
                tbody { (rows) }
                tfoot { tr { th scope="row" colspan="2" { "On average" } td { (average) } } }
            }
        }
    }
}

/// An option in words, as in `COIN1, to move`.
pub(in crate::report) fn name(option: Choice) -> String {
    match option {
        Choice::Coin(Coin::Move) => "COIN1, to move".to_owned(),
        Choice::Coin(Coin::Edit) => "COIN2, to edit".to_owned(),
        Choice::Die(action, die) => format!("{die} after {action}"),
    }
}

/// The dice that a coin's chances assume.
fn dice(prospect: &Prospect) -> String {
    match prospect.rolls[..] {
        [(first, one), (second, other)] => format!("then {one} after {first}, {other} after {second}"),
        _ => String::new(),
    }
}
