//! The seeds on which the leader of a suite of seeded programs loses most, each with its command.

use std::any::Any;

use maud::{Markup, html};

use super::games::replay_command;
use crate::program_task::{Loss, Sheet, command_line};
use crate::report::Standings;
use crate::report::words::rough;

const MOST_LOSSES: usize = 8;

pub(super) fn section(suite: &Standings) -> Markup {
    let plan = suite.run.stored_plan();
    let leader = suite.ranked[0];
    let name = suite.name_of(leader);
    let sheet: &Sheet = (&*suite.results.tally as &dyn Any).downcast_ref().expect("the suite is of seeded programs");
    let rivals = Vec::from_iter(suite.ranked[1..].iter().map(|rival| rival.slot));
    let losses = sheet.losses(leader.slot, &rivals, MOST_LOSSES);
    let seeder = plan.seeder(plan.find_suite(suite.name()).expect("the suite is of the plan"));
    let write = |score: f64| if score.to_string().len() <= 12 { score.to_string() } else { rough(score) };
    html! {
        h3 { @if rivals.is_empty() { "The worst games of " (name) } @else { "Where " (name) " loses most" } }
        @if losses.is_empty() { p.muted { "No other policy scores better than it in any game." } }
        ul.worst {
            @for Loss { game, score, rival } in &losses {
                li {
                    span { "seed " (seeder.seed_in_words(*game)) @if let Some(input) = seeder.input(*game) { ", " (input) } }
                    span.muted {
                        (score.map_or("failed".to_owned(), write))
                        @if let Some((slot, score)) = rival {
                            "; " (suite.name_of(&suite.by_slot[*slot])) " scored " (write(*score))
                        }
                    }
                    @if let Some(command) = command_line(&plan.policies[leader.policy], &seeder, *game) { code { (command) } }
                }
            }
        }
        @if let Some(first) = losses.first().filter(|_| plan.policies[leader.policy].bot.is_some()) {
            p.remark.muted {
                "The commands are for the experiment's folder. The lab also plays such a game with its output shown: "
                code { (replay_command(suite.run, suite.name(), leader.policy, first.game)) }
            }
        }
    }
}
