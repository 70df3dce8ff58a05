//! Which games of a run go with which of the baseline's, and whether they are truly the same games.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::groups::{Groups, Property};
use super::participants::Participants;
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::text::{counted, grouped, quoted};
use crate::plan::{PolicyId, Slot, SuiteId};
use crate::run::folder::GameRow;
use crate::run::{GameResult, RunView, Tallying, Task};
use crate::stats::{Meeting, Scoresheet};

/// Some policies on a suite of one run, against the baseline on a suite of its own.
pub(super) struct Pairing {
    pub base_suite: SuiteId,
    pub baseline_slot: usize,
    pub run: usize,
    pub suite: SuiteId,
    pub rivals: Vec<Rival>,
    pub evidence: Evidence,
    /// The group of games, if it is not about all.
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
    Joined(Arc<dyn Scoresheet>),
    /// Each side's own tally, unpaired.
    Unpaired,
}

/// The pairings of one run with the baseline, in the order of the baseline's suites.
pub(super) fn pair_with_baseline<T: Task>(
    participants: &Participants<T>,
    run: usize,
    budgets: &[u64],
    by: Option<&str>,
    warnings: &mut Vec<String>,
    control: Control,
) -> Result<Vec<Pairing>> {
    let base = participants.base();
    let other = &participants.runs[run].stored;
    let label = quoted(&participants.runs[run].label);
    let mut pairings = Vec::new();
    for suite in base.plan().suite_ids() {
        let Some(pairing) = pair_suite(participants, suite, run) else { continue };
        let is_erratic = |rival: &Rival| other.plan().policies[rival.policy].is_erratic;
        if run != participants.base
            && base.plan().policies[participants.baseline].is_erratic
            && pairing.rivals.iter().any(is_erratic)
        {
            return Err(Error::input(format!(
                "{} and a policy of run {label} do not repeat their games, so the machine's load at the time may have decided their scores; \
                 play both in one experiment, or with `--playoff` if they are versions",
                quoted(&participants.baseline_name())
            )));
        }
        if by.is_none() && run == participants.base && pairing.is_in_tally(base) {
            pairings.push(Pairing { evidence: Evidence::Stored, ..pairing });
        } else if base.plan().same_games(suite, other.plan(), pairing.suite) && base.has_rows() && other.has_rows() {
            participants.verify([participants.base, run], control)?;
            pairings.extend(pairing.join(participants, budgets, by, control)?);
        } else if let Some(by) = by {
            let suite = quoted(&base.plan().suites[suite].name);
            let why = pairing.why_unpaired(base, other);
            return Err(Error::input(format!(
                "`--by {by}` needs both sides' rows of the same games, but on suite {suite} {why}; \
                 play both with the same seed and suite and `keep_games = true`"
            )));
        } else {
            pairings.push(pairing);
        }
    }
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

fn rivals<T: Task>(participants: &Participants<T>, run: usize, suite: SuiteId) -> Vec<Rival> {
    let players = participants.runs[run].stored.players(suite).iter().copied().enumerate();
    players
        .filter(|&(_, policy)| participants.wants_policy(run, policy))
        .map(|(slot, policy)| Rival { policy, slot })
        .collect()
}

/// Pairs one of the baseline's suites with its counterpart in a run. As yet, it takes their games as unpaired.
fn pair_suite<T: Task>(participants: &Participants<T>, base_suite: SuiteId, run: usize) -> Option<Pairing> {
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
    Some(Pairing { base_suite, baseline_slot, run, suite, rivals, evidence: Evidence::Unpaired, group: None })
}

/// The suite of another run that has the same games, or failing that the same boards or inputs, or the same name.
fn counterpart<T: Task>(base: &RunView<T>, base_suite: SuiteId, other: &RunView<T>) -> Option<SuiteId> {
    let ours = &base.plan().suites[base_suite];
    let likeness = |&suite: &SuiteId| {
        let theirs = &other.plan().suites[suite];
        [ours.deals_like(theirs), ours.material == theirs.material, ours.name == theirs.name]
    };
    other.plan().suite_ids().rev().max_by_key(likeness).filter(|suite| likeness(suite).contains(&true))
}

impl Pairing {
    /// Whether the tally of the baseline's own run pairs it with every rival.
    fn is_in_tally<T: Task>(&self, base: &RunView<T>) -> bool {
        let entrant = |slot: usize| base.plan().entrant(base.players(self.suite)[slot], base.tally(self.suite), slot);
        let meeting = |rival: &Rival| Meeting::of([entrant(rival.slot), entrant(self.baseline_slot)]);
        // Imported scores may share no seed, and their rows would not change that.
        !base.plan().is_maze() || self.rivals.iter().all(|rival| meeting(rival).is_some_and(|it| it.is_paired()))
    }

    /// Tallies the games that both runs have. With `by`, there is a pairing for each group of them.
    fn join<T: Task>(
        self,
        participants: &Participants<T>,
        budgets: &[u64],
        by: Option<&str>,
        control: Control,
    ) -> Result<Vec<Self>> {
        let base = participants.base();
        let other = &participants.runs[self.run].stored;
        let baseline = &base.plan().policies[participants.baseline];
        let rivals = self.rivals.iter().map(|rival| &other.plan().policies[rival.policy]);
        let policies = std::iter::once(baseline).chain(rivals).collect();
        let mut plan = base.plan().with_suite_and_policies(self.base_suite, policies, Some(Slot(0)));
        plan.max_queries = plan.max_queries.min(other.plan().max_queries);
        plan.question.within = budgets.to_vec();

        let columns = Vec::from_iter([base, other].into_iter().flat_map(RunView::columns).map(String::as_str));
        let property = by.map(|name| Property::find(name, &plan, SuiteId(0), &columns)).transpose()?;
        let level =
            |property: &Property, row: &GameRow<T>| property.of(row.game, row.played.iter().flat_map(GameResult::data));
        let mut groups = None;
        if let Some(property) = &property {
            let mut counts = BTreeMap::new();
            self.for_each_game(base, other, control, &mut |row| *counts.entry(level(property, row)).or_default() += 1)?;
            groups = Some(Groups::new(counts)?);
        }
        let names = groups.as_ref().map_or(vec![None], |groups| groups.names().into_iter().map(Some).collect());
        let mut tallies = vec![T::empty_tally(&plan, SuiteId(0)); names.len()];
        self.for_each_game(base, other, control, &mut |row| {
            let group =
                groups.as_ref().zip(property.as_ref()).map_or(0, |(groups, property)| groups.of(&level(property, row)));
            let played = Vec::from_iter(row.played.iter().map(|game| game.clone().under_cap(plan.max_queries)));
            tallies[group].add(row.game, &row.slots, &played);
        })?;
        let pairing = |(group, tally): (Option<String>, T::Tally)| Self {
            group,
            evidence: if tally.games() > 0 { Evidence::Joined(Arc::new(tally)) } else { Evidence::Unpaired },
            rivals: self.rivals.clone(),
            ..self
        };
        Ok(names.into_iter().zip(tallies).map(pairing).collect())
    }

    /// Reads the baseline's games that the other run has too, each with the baseline in slot 0 and then the rivals.
    fn for_each_game<T: Task>(
        &self,
        base: &RunView<T>,
        other: &RunView<T>,
        control: Control,
        take: &mut dyn FnMut(&GameRow<T>),
    ) -> Result<()> {
        let in_base = base.games_of(self.base_suite, Slot(self.baseline_slot));
        let in_other = other.games(self.suite);
        let bar = control.progress(in_base.len(), "games");
        let mut ours = base.rows()?;
        let mut theirs = other.rows()?;
        let mut joined = GameRow::<T>::blank();
        for game in in_base.iter().filter(|&game| in_other.contains(game)) {
            let Some(baseline) = ours.game(self.base_suite, game)?.of(Slot(self.baseline_slot)) else { continue };
            let same = theirs.game(self.suite, game)?;
            let rivals =
                (1..).zip(&self.rivals).filter_map(|(slot, rival)| Some((Slot(slot), same.of(Slot(rival.slot))?)));
            joined.game = game;
            (joined.slots, joined.played) =
                std::iter::once((Slot(0), baseline)).chain(rivals).map(|(slot, game)| (slot, game.clone())).unzip();
            take(&joined);
            if game % 1024 == 1023 {
                bar.advance(1024);
                control.check()?;
            }
        }
        Ok(())
    }

    /// Tells the user where the comparison is unpaired, leaves games out, or has different caps.
    fn remarks<T: Task>(&self, base: &RunView<T>, other: &RunView<T>, joined_games: u64) -> Vec<String> {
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

    fn why_unpaired<T: Task>(&self, base: &RunView<T>, other: &RunView<T>) -> &'static str {
        let has_rows = base.has_rows() && other.has_rows();
        let (base, other) = (base.plan(), other.plan());
        let (ours, theirs) = (&base.suites[self.base_suite], &other.suites[self.suite]);
        if ours.material != theirs.material && base.is_maze() {
            "its board settings are not the baseline's: a difference may come from the boards, not the policies"
        } else if ours.material != theirs.material {
            "its inputs or seeds are not the baseline's: a difference may come from those, not the policies"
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
