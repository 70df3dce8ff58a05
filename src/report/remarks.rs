//! The sentences that go with verdicts: warnings, why a comparison is undecided, what would decide it, and the method.

use std::collections::{BTreeMap, BTreeSet};

use super::words::{distinct, percent, rough, rough_percent};
use crate::base::text::{counted, first_few, grouped, listed, quoted};
use crate::maze_task::Within;
use crate::plan::MAX_GAMES;
use crate::report::{Findings, Standings, SuiteResults, Terms};
use crate::stats::{Comparison, Comparisons, Margin, Ranking, Summary, Until, Verdict};

/// Says that these policies are missing from the tables, since they were added late and have played fewer games.
pub(crate) fn laggards_remark(names: &[&str]) -> String {
    let (verb, have) = if names.len() == 1 { ("is", "it has") } else { ("are", "they have") };
    format!("{} {verb} left out where {have} yet to catch up, unless named with --policy", listed(names))
}

impl Findings {
    /// The warnings about figures that deserve less trust, or are missing.
    pub fn warnings(&self) -> Vec<String> {
        let of_suite = |suite: Standings| {
            let name = quoted(suite.name());
            suite.warnings().into_iter().map(move |warning| format!("suite {name}: {warning}"))
        };
        let missing = missing_sums_warnings(&self.comparisons.rows, &self.within, self.results.plan.luck, "the run");
        missing.into_iter().chain(self.standings().flat_map(of_suite)).collect()
    }

    /// How to find a winner, or else how to decide the undecided comparisons. A partial run gets no advice, since it
    /// should first be finished.
    pub(super) fn advice(&self) -> Option<String> {
        let way_on = || self.results.way_on(self.main_ranking()?);
        let is_imprecise = |suite: &SuiteResults| suite.looks.last().is_some_and(|look| look.open > 0);
        match self.results.plan.question.until {
            _ if self.results.is_partial() => None,
            _ if self.results.plan.is_imported() => way_on(),
            Some(Until::Best) => way_on(),
            Some(Until::Precise) if self.results.suites.iter().any(is_imprecise) => {
                Some("The games ran out before every mean was known to within the margin. Raise `--games`.".to_owned())
            }
            Some(Until::Decided) => self.comparisons.advice(Sequel::SameRun).or_else(way_on),
            // With a winner, the question has its answer. `lab compare` advises on the pairs that are left.
            _ if self.main_ranking().is_some_and(Ranking::has_winner) => None,
            Some(Until::Precise) | None => way_on().or_else(|| self.comparisons.advice(Sequel::SameRun)),
        }
    }
}

/// The warnings about tests that needed sums which the tallies lack. `whose` names their owner, such as "the run".
pub(crate) fn missing_sums_warnings(
    rows: &[Comparison],
    within: &[Within],
    has_luck: bool,
    whose: &str,
) -> Vec<String> {
    let mut warnings = Vec::new();
    if has_luck && rows.iter().any(|row| row.adjusted.is_none()) {
        warnings.push(format!(
            "some verdicts are not luck-adjusted, as {whose} did not keep the luck of both sides' games; \
             play them into a new folder, with `luck = true`"
        ));
    }
    if within.iter().filter_map(|row| row.test.as_ref()).any(|(_, test)| !test.is_paired) {
        warnings.push(format!(
            "some shares are compared unpaired, as {whose} did not keep them for the same games; \
             play them into a new folder, with `within` set"
        ));
    }
    warnings
}

impl Standings<'_> {
    /// Why the figures of this suite deserve less trust.
    pub(super) fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        let is_unbalanced = |summary: &Summary| !self.side(summary).maze_tally().is_balanced();
        if self.terms().is_maze && self.by_slot.iter().any(is_unbalanced) {
            warnings.push("its boards have not had equally many games, so the means weigh them unequally".to_owned());
        }
        warnings
    }

    /// The sentence on the policies that failed games.
    pub(super) fn failures(&self) -> Option<String> {
        if self.terms().is_maze {
            let always = self.by_slot.iter().filter(|summary| summary.failed == summary.games);
            return failures(always.map(|summary| self.name_of(summary)));
        }
        let failing = Vec::from_iter(self.by_slot.iter().filter(|summary| summary.failed > 0));
        let count = |summary: &&Summary| {
            format!(
                "{} failed {} of {}",
                self.name_of(summary),
                grouped(summary.failed),
                counted(summary.games, "game")
            )
        };
        let score = self.side(failing.first()?).failure_score();
        let source = match self.run.plan.scoring.and_then(|scoring| scoring.failure_score) {
            _ if !self.has_a_win() => return Some(format!("{}.", listed(&Vec::from_iter(failing.iter().map(count))))),
            Some(_) => "the `failure_score`",
            None => "the worst that any policy got",
        };
        let counts = first_few(failing.iter().map(count).collect(), 6);
        Some(format!("{}. A failed game scores {}, {source}.", listed(&counts), rough(score)))
    }

    /// For each policy with a timeout, its longest game.
    pub(super) fn slowest_games(&self) -> Option<String> {
        let of_policy = |summary: &&Summary| {
            let timeout = self.run.plan.policies[summary.policy].bot.as_ref()?.timeout;
            let seconds = self.results.slowest[summary.slot]?.as_secs_f64();
            Some(format!("{} {} s of {timeout} s", self.name_of(summary), rough(seconds)))
        };
        let times = first_few(self.ranked.iter().filter_map(of_policy).collect(), 6);
        (!times.is_empty()).then(|| format!("Slowest game against its timeout: {}.", times.join(", ")))
    }
}

/// The sentence on policies that failed every game.
pub(super) fn failures<'a>(names: impl Iterator<Item = &'a str>) -> Option<String> {
    let names = Vec::from_iter(names.collect::<BTreeSet<_>>());
    (!names.is_empty()).then(|| format!("{} failed every game.", listed(&names)))
}

/// The policy's name, with its group of games if it has one.
fn label(row: &Comparison, names_baseline: bool) -> String {
    let name = if names_baseline { format!("{} against {}", row.policy, row.baseline) } else { row.policy.clone() };
    row.group.as_ref().map_or(name.clone(), |group| format!("{name} ({group})"))
}

/// Whether the rows are of every pair, and not all against one policy.
pub(super) fn has_several_baselines<'a>(mut rows: impl Iterator<Item = &'a Comparison>) -> bool {
    rows.next().is_some_and(|first| rows.any(|row| row.baseline != first.baseline))
}

/// The remarks on the comparisons of one suite. Policies with the same remark share a sentence.
pub(super) fn remarks(rows: &[&Comparison], terms: Terms) -> Vec<String> {
    let names_baseline = has_several_baselines(rows.iter().copied());
    let unwon = Vec::from_iter(rows.iter().flat_map(|row| row.with_unwon_games()).collect::<BTreeSet<_>>());
    let mut remarks = Vec::new();
    if !unwon.is_empty() {
        let [games, score] = terms.unwon();
        remarks.push(format!("Differences and ratios count the {games} of {} as {score}.", listed(&unwon)));
    }
    let mut obstacles: BTreeMap<(&str, &str), (&str, Vec<String>)> = BTreeMap::new();
    for row in rows.iter().filter(|row| row.main().reason().is_some()) {
        let Some(obstacle) = &row.main().obstacle else { continue };
        let outcome = if row.main().verdict == Verdict::Undecided { "Undecided" } else { "No interval" };
        let (words, policies) =
            obstacles.entry((outcome, obstacle.in_general)).or_insert((&obstacle.in_detail, Vec::new()));
        if *words != obstacle.in_detail {
            *words = obstacle.in_general;
        }
        policies.push(label(row, names_baseline));
    }
    for ((outcome, _), (words, policies)) in obstacles {
        remarks.push(format!("{outcome} for {}: {words}.", listed(&policies)));
    }
    if terms.is_maze && !names_baseline {
        remarks.extend(shares_won(rows, Verdict::Better));
        remarks.extend(shares_won(rows, Verdict::Worse));
    }
    remarks
}

/// The sentence on the policies whose mean is undecided, but whose share of games won has this verdict.
fn shares_won(rows: &[&Comparison], verdict: Verdict) -> Option<String> {
    let open = rows.iter().filter(|row| row.main().verdict == Verdict::Undecided);
    let decided =
        Vec::from_iter(open.filter_map(|row| Some((row, row.won.as_ref().filter(|won| won.verdict == verdict)?))));
    let shares = Vec::from_iter(
        decided.iter().map(|(row, won)| format!("{} ({})", label(row, false), rough_percent(won.shares[0]))),
    );
    let (first, won) = decided.first()?;
    Some(format!(
        "The mean is open, but the share won is decided: {} win{} measurably {} games than {} ({}).",
        listed(&shares),
        if shares.len() == 1 { "s" } else { "" },
        if verdict == Verdict::Better { "more" } else { "fewer" },
        first.baseline,
        rough_percent(won.shares[1])
    ))
}

/// Why a knockout's verdicts on pairs can say less than its ranking.
pub(crate) const LEFT_EARLY: &str = "A beaten policy leaves as soon as one rival is ahead of it, which may be too soon for a \
    verdict on each of its pairs. For those, repeat `lab run` with `--until precise --margin 0.05`.";

/// How the policies of a comparison come to play more games.
#[derive(Clone, Copy)]
pub(crate) enum Sequel {
    SameRun,
    /// They are versions of a policy, whose folder takes games only with `--next`.
    NextVersion,
    /// They are of several runs, and a stopping rule needs them in one.
    JointRun,
}

impl Comparisons {
    /// Names the comparisons that more games could decide, and suggests one count of games for them all.
    pub fn advice(&self, sequel: Sequel) -> Option<String> {
        let open = self.rows.iter().zip(self.games_to_decide(Comparison::main, true));
        let open = Vec::from_iter(open.filter(|(row, games)| {
            row.main().verdict == Verdict::Undecided && (games.is_some() || row.main().obstacle.is_none())
        }));
        let is_of_all_pairs = has_several_baselines(self.rows.iter());
        let names = distinct(open.iter().map(|(row, _)| label(row, is_of_all_pairs)));
        let mut games = Vec::from_iter(open.iter().filter_map(|&(_, games)| games));
        games.sort_unstable();
        let is_grouped = open.first()?.0.group.is_some();
        let (which, them) = match open.len() {
            1 => (String::new(), "it"),
            count => (
                format!(" ({} of {} comparisons)", grouped(count as u64), grouped(self.rows.len() as u64)),
                "at least half of them",
            ),
        };
        let mut advice = format!("Undecided for {}{which}: the difference could be chance.", listed(&names));
        if !is_grouped
            && !is_of_all_pairs
            && let Some(games) = games.get(games.len() / 2)
        {
            let baseline = &self.rows[0].baseline;
            let run = match sequel {
                Sequel::JointRun => "One experiment with both sides, run".to_owned(),
                Sequel::NextVersion => "`lab run --next`".to_owned(),
                Sequel::SameRun if self.has_other_baseline => {
                    format!("With {baseline} as the experiment's `baseline`, `lab run`")
                }
                Sequel::SameRun => "`lab run`".to_owned(),
            };
            let margin = match self.criteria.margin {
                Some(Margin::Relative(share)) => format!(" --margin {share}"),
                Some(Margin::Absolute(amount)) => format!(" --absolute-margin {amount}"),
                None => String::new(),
            };
            let games = games.min(&MAX_GAMES);
            advice += &format!(
                " {run} with `--until decided --games {games}{margin}` should decide {them}, if the difference seen is real."
            );
        }
        Some(advice)
    }

    /// How the verdicts were reached.
    pub(super) fn method(&self, terms: Terms) -> Option<String> {
        let baseline = &self.rows.first()?.baseline;
        let scope = if has_several_baselines(self.rows.iter()) {
            "on every pair".to_owned()
        } else {
            format!("against {baseline}")
        };
        let pairing = match self.rows.iter().filter(|row| row.record.is_none()).count() {
            0 => "paired by game",
            unpaired if unpaired == self.rows.len() => "unpaired",
            _ => "paired by game unless marked unpaired",
        };
        let luck = if self.is_adjusted() { "luck-adjusted, " } else { "" };
        let mut method = format!(
            "Verdicts are {scope}, {luck}{pairing}, at the {} level after Holm's correction over {}. \
             Intervals are uncorrected.",
            percent(self.criteria.alpha()),
            counted(self.rows.len() as u64, "comparison")
        );
        if self.criteria.is_sequential {
            method += " Both are sequential: they hold wherever the games were stopped.";
        }
        match self.criteria.margin {
            Some(Margin::Relative(share)) => {
                method += &format!(" A ratio within {} of 1 is equivalent.", percent(share))
            }
            Some(margin) => method += &format!(" A difference of under {} is equivalent.", terms.margin(margin)),
            None => {}
        }
        if self.criteria.cap_is_score {
            method += " The cap is a capped game's score.";
        }
        if self.rows.iter().any(|row| row.main().was_recounted()) {
            method += terms.pick(
                " For a p-value, the loser's unwon games count as the longest game that either won.",
                " For a p-value, the loser's failed games count as the worst score that either got.",
            );
        }
        Some(method)
    }
}
