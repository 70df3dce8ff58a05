//! Which games of a run go with which of the baseline's, and whether they are truly the same games.

use super::groups::{Groups, Property};
use super::participants::Participants;
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::outcome::Outcome;
use crate::base::text::{counted, grouped, quoted};
use crate::maze::Played;
use crate::maze_task::{Design, MazeRun, Tally};
use crate::plan::{PolicyId, SuiteId};
use crate::run::Tallying;

/// Some policies on a suite of one run, against the baseline on a suite of its own.
pub(super) struct Pairing {
    pub base_suite: SuiteId,
    pub baseline_slot: usize,
    pub run: usize,
    pub suite: SuiteId,
    pub rivals: Vec<Rival>,
    pub evidence: Evidence,
    /// The group of boards, if it is not about all.
    pub group: Option<String>,
}

#[derive(Clone)]
pub(super) struct Rival {
    pub policy: PolicyId,
    pub slot: usize,
}

/// Which tallies the comparisons of a pairing are computed from.
pub(super) enum Evidence {
    /// The run's own tally pairs them.
    Stored,
    /// The games that both have, with the baseline in slot 0 and then the rivals.
    Joined(Box<Tally>),
    /// Each side's own tally, unpaired.
    Unpaired,
}

/// The pairings of one run with the baseline, in the order of the baseline's suites.
pub(super) fn pair_with_baseline(
    participants: &Participants,
    run: usize,
    budgets: &[u64],
    by: Option<Property>,
    warnings: &mut Vec<String>,
    control: Control,
) -> Result<Vec<Pairing>> {
    let base = participants.base();
    let other = &participants.runs[run].stored;
    let label = quoted(&participants.runs[run].label);
    let pairings = Vec::from_iter(
        base.plan().suite_ids().filter_map(|suite| pair_suite(participants, suite, run, budgets, by.is_some())),
    );
    if let Some(by) = by
        && let Some(unpaired) = pairings.iter().find(|pairing| matches!(pairing.evidence, Evidence::Unpaired))
    {
        let suite = quoted(&base.plan().suites[unpaired.base_suite].name);
        let why = unpaired.why_unpaired(base, other);
        return Err(Error::input(format!(
            "`--by {}` needs both sides' single games on the same boards, but on suite {suite} {why}; \
             play both with the same seed and boards and `keep_games = true`",
            by.name()
        )));
    }
    let pairings = join(base, other, pairings, by, control)?;
    for groups in pairings.chunk_by(|a, b| a.base_suite == b.base_suite) {
        let joined = |group: &Pairing| if let Evidence::Joined(tally) = &group.evidence { tally.games() } else { 0 };
        let suite = quoted(&base.plan().suites[groups[0].base_suite].name);
        for remark in groups[0].remarks(base, other, groups.iter().map(joined).sum()) {
            warnings.push(format!("suite {suite} of run {label}: {remark}"));
        }
    }
    for (suite, spec) in other.plan().suite_ids().zip(&other.plan().suites) {
        let is_wanted = participants.wants_suite(spec) && !rivals(participants, run, suite).is_empty();
        if is_wanted && pairings.iter().all(|pairing| pairing.suite != suite) {
            let suite = quoted(&spec.name);
            warnings.push(format!("suite {suite} of run {label} is left out: it or the baseline has no games there"));
        }
    }
    Ok(pairings)
}

fn rivals(participants: &Participants, run: usize, suite: SuiteId) -> Vec<Rival> {
    let players = participants.runs[run].stored.players(suite).iter().copied().enumerate();
    players
        .filter(|&(_, policy)| participants.wants_policy(run, policy))
        .map(|(slot, policy)| Rival { policy, slot })
        .collect()
}

/// Pairs one of the baseline's suites with its counterpart in a run. A joined tally is left empty for `join` to fill.
fn pair_suite(
    participants: &Participants,
    base_suite: SuiteId,
    run: usize,
    budgets: &[u64],
    needs_rows: bool,
) -> Option<Pairing> {
    let base = participants.base();
    let other = &participants.runs[run].stored;
    let baseline_slot = base.slot(base_suite, participants.baseline)?.0;
    let suite = if run == participants.base { base_suite } else { counterpart(base, base_suite, other)? };
    let rivals = rivals(participants, run, suite);
    let tally = base.tally(base_suite);
    let wanted = participants.wants_suite(&base.plan().suites[base_suite])
        || participants.wants_suite(&other.plan().suites[suite]);
    if !wanted || rivals.is_empty() || tally.games() == 0 || other.tally(suite).games() == 0 {
        return None;
    }
    let evidence = if run == participants.base
        && !needs_rows
        && rivals.iter().all(|rival| tally.has_pair(rival.slot, baseline_slot))
    {
        Evidence::Stored
    } else if base.plan().same_games(base_suite, other.plan(), suite) && base.has_rows() && other.has_rows() {
        let design = Design { max_queries: base.plan().max_queries.min(other.plan().max_queries), ..tally.design() };
        Evidence::Joined(Box::new(Tally::new(design, 1 + rivals.len(), Some(0)).with_budgets(budgets)))
    } else {
        Evidence::Unpaired
    };
    Some(Pairing { base_suite, baseline_slot, run, suite, rivals, evidence, group: None })
}

/// The suite of another run that has the same games, or failing that the same boards' settings, or the same name.
fn counterpart(base: &MazeRun, base_suite: SuiteId, other: &MazeRun) -> Option<SuiteId> {
    let ours = &base.plan().suites[base_suite];
    let likeness = |&suite: &SuiteId| {
        let theirs = &other.plan().suites[suite];
        [ours.deals_like(theirs), ours.boards == theirs.boards, ours.name == theirs.name]
    };
    other.plan().suite_ids().rev().max_by_key(likeness).filter(|suite| likeness(suite).contains(&true))
}

/// Fills the joined tallies, reading both runs' games side by side. With `by`, each pairing becomes one for each group.
fn join(
    base: &MazeRun,
    other: &MazeRun,
    pairings: Vec<Pairing>,
    by: Option<Property>,
    control: Control,
) -> Result<Vec<Pairing>> {
    if !pairings.iter().any(|pairing| matches!(pairing.evidence, Evidence::Joined(_))) {
        return Ok(pairings);
    }
    base.inventory().clone().verify(control)?;
    if !std::ptr::eq(base, other) {
        other.inventory().clone().verify(control)?;
    }
    let bar = control.progress(base.plan().suite_ids().map(|suite| base.tally(suite).games()).sum(), "games");
    let (mut ours, mut theirs) = (base.rows()?, other.rows()?);
    let mut played = Vec::new();
    let mut filled = Vec::new();
    for pairing in pairings {
        let Pairing { base_suite, baseline_slot, suite, ref rivals, evidence: Evidence::Joined(ref empty), .. } =
            pairing
        else {
            filled.push(pairing);
            continue;
        };
        let (in_base, in_other) = (base.games(base_suite), other.games(suite));
        let games = || in_base.iter().filter(|&game| in_other.contains(game));
        let groups = by.map(|by| Groups::new(by, base.plan().dealer(base_suite), games()));
        let names = groups.as_ref().map_or(vec![None], |groups| groups.names().into_iter().map(Some).collect());
        let mut tallies = vec![empty.clone(); names.len()];
        for game in games() {
            let baseline = ours.game(base_suite, game)?.played[baseline_slot];
            let same = theirs.game(suite, game)?;
            let all = [baseline].into_iter().chain(rivals.iter().map(|rival| same.played[rival.slot]));
            played.clear();
            played.extend(all.map(|game| capped_at(game, empty.design().max_queries)));
            tallies[groups.as_ref().map_or(0, |groups| groups.of_game(game))].add(game, &played);
            if game % 1024 == 1023 {
                bar.advance(1024);
            }
        }
        let evidence = |tally: Box<Tally>| if tally.games() > 0 { Evidence::Joined(tally) } else { Evidence::Unpaired };
        filled.extend(names.into_iter().zip(tallies).map(|(group, tally)| Pairing {
            group,
            evidence: evidence(tally),
            rivals: rivals.clone(),
            ..pairing
        }));
    }
    Ok(filled)
}

/// How the game would have ended under a cap that may be lower than its own.
fn capped_at(played: Played, cap: u64) -> Played {
    if played.queries() > cap { Played { outcome: Outcome::Capped, ..played } } else { played }
}

impl Pairing {
    /// Tells the user where the comparison is unpaired, leaves games out, or has different caps.
    fn remarks(&self, base: &MazeRun, other: &MazeRun, joined_games: u64) -> Vec<String> {
        let mut remarks = Vec::new();
        let caps = [base, other].map(|run| run.plan().max_queries);
        let different_caps = format!("the caps differ ({} and {})", grouped(caps[0]), grouped(caps[1]));
        match &self.evidence {
            Evidence::Stored => {}
            Evidence::Joined(_) => {
                if joined_games < base.tally(self.base_suite).games().max(other.tally(self.suite).games()) {
                    remarks.push(format!("compared on the {} that both runs have", counted(joined_games, "game")));
                }
                if caps[0] != caps[1] {
                    remarks.push(format!("{different_caps}, so both are scored at the lower"));
                }
            }
            Evidence::Unpaired => {
                remarks.push(format!("compared unpaired, as {}", self.why_unpaired(base, other)));
                if caps[0] != caps[1] {
                    remarks.push(format!("{different_caps}, so unwon games score differently"));
                }
            }
        }
        remarks
    }

    fn why_unpaired(&self, base: &MazeRun, other: &MazeRun) -> &'static str {
        let has_rows = base.has_rows() && other.has_rows();
        let (base, other) = (base.plan(), other.plan());
        let (ours, theirs) = (&base.suites[self.base_suite], &other.suites[self.suite]);
        if ours.boards != theirs.boards {
            "its board settings are not the baseline's: a difference may come from the boards, not the policies"
        } else if base.seed != other.seed {
            "the seeds differ, and so the games are not the same"
        } else if ours.repeats != theirs.repeats {
            "`repeats` differs, and so the games are not the same"
        } else if !(base.keep_games && other.keep_games) {
            "pairing needs single games, and `keep_games = false` kept none"
        } else if !has_rows {
            "pairing needs single games, and a run has lost its games.csv; `lab run RUN --out NEW_FOLDER` plays them again"
        } else {
            "the runs have no game in common"
        }
    }
}
