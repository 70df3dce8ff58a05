//! Which games of a run go with which of the baseline's, and whether they are truly the same games.

use super::cast::Cast;
use crate::error::Result;
use crate::maze::{Outcome, Played};
use crate::progress;
use crate::report::words::counted;
use crate::run::StoredRun;
use crate::tally::{Design, Tally};
use crate::text::{grouped, quoted};

/// Some policies on a suite of one run, against the baseline on a suite of its own.
pub(super) struct Meeting {
    pub home_suite: usize,
    pub baseline_seat: usize,
    pub run: usize,
    pub suite: usize,
    pub guests: Vec<Guest>,
    pub evidence: Evidence,
}

pub(super) struct Guest {
    /// Its place in its plan, and in its suite's tally.
    pub policy: usize,
    pub seat: usize,
}

pub(super) enum Evidence {
    /// The run's own tally pairs them.
    Stored,
    /// The games that both have, with the baseline in seat 0 and then the guests.
    Joined(Box<Tally>),
    /// Each side's own tally, unpaired.
    Apart,
}

/// The meetings of one run with the baseline, in the order of the baseline's suites.
pub(super) fn meet(cast: &Cast, run: usize, warnings: &mut Vec<String>) -> Result<Vec<Meeting>> {
    let (home, away) = (cast.home(), &cast.runs[run].stored);
    let mut meetings: Vec<Meeting> =
        (0..home.plan().suites.len()).filter_map(|suite| arrange(cast, suite, run)).collect();
    join(home, away, &mut meetings)?;
    for meeting in &mut meetings {
        if matches!(&meeting.evidence, Evidence::Joined(tally) if tally.games() == 0) {
            meeting.evidence = Evidence::Apart;
        }
        let [suite, label] =
            [&home.plan().suites[meeting.home_suite].name, &cast.runs[run].label].map(|name| quoted(name));
        warnings.extend(
            meeting.remarks(home, away).into_iter().map(|remark| format!("suite {suite} of run {label}: {remark}")),
        );
    }
    for (suite, spec) in away.plan().suites.iter().enumerate().filter(|(_, spec)| cast.wants_suite(spec)) {
        if !guests(cast, run, suite).is_empty() && meetings.iter().all(|meeting| meeting.suite != suite) {
            let [suite, label] = [&spec.name, &cast.runs[run].label].map(|name| quoted(name));
            warnings.push(format!("suite {suite} of run {label} is left out: it or the baseline has no games there"));
        }
    }
    Ok(meetings)
}

fn guests(cast: &Cast, run: usize, suite: usize) -> Vec<Guest> {
    let players = cast.runs[run].stored.players(suite).into_iter().enumerate();
    players.filter(|&(_, policy)| cast.wants_policy(run, policy)).map(|(seat, policy)| Guest { policy, seat }).collect()
}

fn arrange(cast: &Cast, home_suite: usize, run: usize) -> Option<Meeting> {
    let (home, away) = (cast.home(), &cast.runs[run].stored);
    let baseline_seat = home.players(home_suite).into_iter().position(|policy| policy == cast.baseline)?;
    let suite = if run == cast.home { home_suite } else { counterpart(home, home_suite, away)? };
    let (guests, tally) = (guests(cast, run, suite), home.tally(home_suite));
    let wanted = cast.wants_suite(&home.plan().suites[home_suite]) || cast.wants_suite(&away.plan().suites[suite]);
    if !wanted || guests.is_empty() || tally.games() == 0 || away.tally(suite).games() == 0 {
        return None;
    }
    let evidence = if run == cast.home && guests.iter().all(|guest| tally.has_pair(guest.seat, baseline_seat)) {
        Evidence::Stored
    } else if home.plan().same_games(home_suite, away.plan(), suite) && home.plan().keep_games && away.plan().keep_games
    {
        let design = Design { max_queries: home.plan().max_queries.min(away.plan().max_queries), ..tally.design() };
        Evidence::Joined(Box::new(Tally::new(design, 1 + guests.len(), Some(0))))
    } else {
        Evidence::Apart
    };
    Some(Meeting { home_suite, baseline_seat, run, suite, guests, evidence })
}

/// The suite of another run that has the same games, or failing that the same boards' settings, or the same name.
fn counterpart(home: &StoredRun, home_suite: usize, away: &StoredRun) -> Option<usize> {
    let ours = &home.plan().suites[home_suite];
    let likeness = |&suite: &usize| {
        let theirs = &away.plan().suites[suite];
        [ours.deals_like(theirs), ours.boards == theirs.boards, ours.name == theirs.name]
    };
    (0..away.plan().suites.len()).rev().max_by_key(likeness).filter(|suite| likeness(suite).contains(&true))
}

/// Fills the joined tallies, reading both runs' games side by side.
fn join(home: &StoredRun, away: &StoredRun, meetings: &mut [Meeting]) -> Result<()> {
    let joined = meetings.iter_mut().filter(|meeting| matches!(meeting.evidence, Evidence::Joined(_)));
    let mut joined = joined.peekable();
    if joined.peek().is_none() {
        return Ok(());
    }
    let bar = progress::bar((0..home.plan().suites.len()).map(|suite| home.tally(suite).games()).sum(), "games");
    let (mut ours, mut theirs, mut reached) = (home.games()?, away.games()?, (0, 0));
    let mut played = Vec::new();
    while let Some(row) = ours.next_game()? {
        if row.game % 1024 == 1023 {
            bar.inc(1024);
        }
        while joined.next_if(|meeting| meeting.home_suite < row.suite).is_some() {}
        let Some(meeting) = joined.peek_mut() else { break };
        let (true, Evidence::Joined(tally)) = (meeting.home_suite == row.suite, &mut meeting.evidence) else {
            continue;
        };
        if (meeting.suite, row.game) < reached {
            theirs = away.games()?;
        }
        reached = (meeting.suite, row.game);
        let Some(same) = theirs.find(meeting.suite, row.game)? else { continue };
        let all =
            [row.played[meeting.baseline_seat]].into_iter().chain(meeting.guests.iter().map(|it| same.played[it.seat]));
        played.clear();
        played.extend(all.map(|game| capped_at(game, tally.design().max_queries)));
        tally.add(row.game, &played);
    }
    Ok(())
}

/// How the game would have ended under a cap that may be lower than its own.
fn capped_at(played: Played, cap: u64) -> Played {
    if played.queries() > cap { Played { outcome: Outcome::Capped, ..played } } else { played }
}

impl Meeting {
    /// Whatever keeps this from being a paired comparison of all the games as they were scored.
    fn remarks(&self, home: &StoredRun, away: &StoredRun) -> Vec<String> {
        let mut remarks = Vec::new();
        let caps = [home, away].map(|run| run.plan().max_queries);
        let different_caps = format!("the caps differ ({} and {})", grouped(caps[0]), grouped(caps[1]));
        match &self.evidence {
            Evidence::Stored => {}
            Evidence::Joined(tally) => {
                if tally.games() < home.tally(self.home_suite).games().max(away.tally(self.suite).games()) {
                    remarks.push(format!("compared on the {} that both runs have", counted(tally.games(), "game")));
                }
                remarks
                    .extend((caps[0] != caps[1]).then(|| format!("{different_caps}, so both are scored at the lower")));
            }
            Evidence::Apart => {
                remarks.push(format!("compared unpaired, as {}", self.why_apart(home, away)));
                remarks.extend(
                    (caps[0] != caps[1]).then(|| format!("{different_caps}, so unwon games score differently")),
                );
            }
        }
        remarks
    }

    fn why_apart(&self, home: &StoredRun, away: &StoredRun) -> &'static str {
        let (home, away) = (home.plan(), away.plan());
        let (ours, theirs) = (&home.suites[self.home_suite], &away.suites[self.suite]);
        if ours.boards != theirs.boards {
            "its board settings are not the baseline's: a difference may come from the boards, not the policies"
        } else if home.seed != away.seed {
            "the seeds differ, and so the games are not the same"
        } else if ours.repeats != theirs.repeats {
            "`repeats` differs, and so the games are not the same"
        } else if !(home.keep_games && away.keep_games) {
            "pairing needs single games, and `keep_games = false` kept none"
        } else {
            "the runs have no game in common"
        }
    }
}
