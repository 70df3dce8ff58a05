//! The level of the ranking, by seeded simulation of whole knockouts. A lower score is better throughout.

use super::{add, criteria, empty_sheet, entrant};
use crate::base::streams::Rng;
use crate::maze_task::tests::pool::{NEAR_TOLLS, Pool};
use crate::stats::{Contest, Goal, Margin, Ranking, Status, looks};

/// Draws one game's score for each policy.
type Draw<'a> = &'a dyn Fn(&mut Rng) -> Vec<f64>;

struct Trial<'a> {
    draw: Draw<'a>,
    margin: Option<Margin>,
    most_games: u64,
    is_knockout: bool,
}

impl Trial<'_> {
    fn play(&self, seed: u64) -> Ranking {
        let mut rng = Rng::from_seed(seed);
        let policies = (self.draw)(&mut rng).len();
        let mut sheet = empty_sheet(Goal::Min, policies);
        let mut playing = Vec::from_iter(0..policies);
        let mut played = 0;
        let early_looks = looks(1, 1).take_while(|&look| self.is_knockout && look < self.most_games);
        for look in early_looks.chain([self.most_games]) {
            for game in played..look {
                add(&mut sheet, game, &playing, &(self.draw)(&mut rng));
            }
            played = look;
            let contest = Contest {
                policies: (0..policies).map(|slot| vec![entrant(&sheet, slot, self.is_knockout)]).collect(),
                criteria: criteria(self.margin, self.is_knockout),
                has_independent_suites: true,
                is_knockout: self.is_knockout,
                has_knocked_out: self.is_knockout,
            };
            let ranking = contest.look().unwrap();
            if ranking.has_winner() || look == self.most_games {
                return contest.ranking().unwrap();
            }
            playing.retain(|&slot| ranking.unbeaten().any(|place| place.policy == slot));
        }
        unreachable!("the last look ends the trial")
    }

    fn repeat(&self, trials: u64) -> Vec<Ranking> {
        (0..trials).map(|seed| self.play(seed)).collect()
    }
}

fn share(rankings: &[Ranking], holds: impl Fn(&Ranking) -> bool) -> f64 {
    rankings.iter().filter(|ranking| holds(ranking)).count() as f64 / rankings.len() as f64
}

fn first_is_beaten(ranking: &Ranking) -> bool {
    !ranking.unbeaten().any(|place| place.policy == 0)
}

fn first_wins(ranking: &Ranking) -> bool {
    ranking.leader().policy == 0 && ranking.leader().status == Status::Best
}

fn another_wins(ranking: &Ranking) -> bool {
    ranking.has_winner() && !first_wins(ranking)
}

/// Independent normal scores with these means and a standard deviation of 1, by the method of Box and Muller.
fn normal(means: &[f64]) -> impl Fn(&mut Rng) -> Vec<f64> {
    move |rng| {
        let mut noise = || (-2.0 * (1.0 - rng.fraction()).ln()).sqrt() * (std::f64::consts::TAU * rng.fraction()).cos();
        means.iter().map(|mean| mean + noise()).collect()
    }
}

/// Both policies' queries in one game of the pool.
fn paired(pool: &Pool) -> impl Fn(&mut Rng) -> Vec<f64> {
    |rng| pool.0[rng.below(pool.0.len())][0].iter().map(|game| game.queries() as f64).collect()
}

#[test]
fn a_best_policy_with_equals_is_seldom_called_beaten() {
    let draw = normal(&[0.0, 0.0, 0.0, 0.5]);
    for (margin, is_knockout) in [(None, false), (None, true), (Some(Margin::Absolute(0.3)), true)] {
        let rankings = Trial { draw: &draw, margin, most_games: 300, is_knockout }.repeat(300);
        let beaten = share(&rankings, first_is_beaten);
        assert!(beaten <= 0.05, "{beaten} with {margin:?}, in a knockout: {is_knockout}");
        assert!(share(&rankings, |ranking| ranking.places[3].status == Status::Beaten) > 0.7);
    }
}

#[test]
fn a_policy_that_leads_by_the_margin_wins_and_the_others_leave_early() {
    let draw = normal(&[0.0, 0.3, 0.3, 0.3, 3.0]);
    let margin = Some(Margin::Absolute(0.3));
    let rankings = Trial { draw: &draw, margin, most_games: 5000, is_knockout: true }.repeat(300);
    assert!(share(&rankings, first_wins) >= 0.95, "{}", share(&rankings, first_wins));
    assert!(share(&rankings, |ranking| ranking.places[4].games < ranking.leader().games) > 0.8);
}

#[test]
fn on_skewed_games_a_tied_best_is_seldom_called_beaten() {
    let pool = Pool::play("[[suite]]\nname = 'small'\n[[policy]]\nkind = 'greedy'\n[[policy]]\nkind = 'mdp'", 2000, 1);
    let means = [0, 1].map(|slot| pool.mean(|game| game[slot].queries() as f64));
    // Shifting the shorter tail to the same mean leaves the differences as skewed as they can be.
    let draw = |rng: &mut Rng| {
        let (one, other) = (paired(&pool)(rng), paired(&pool)(rng));
        vec![one[0], one[1] + means[0] - means[1], other[1] + means[0] - means[1]]
    };
    for (most_games, is_knockout) in [(50, false), (400, true)] {
        let rankings = Trial { draw: &draw, margin: None, most_games, is_knockout }.repeat(300);
        for policy in [0, 1] {
            let beaten = share(&rankings, |ranking| !ranking.unbeaten().any(|place| place.policy == policy));
            assert!(beaten <= 0.05, "policy {policy} is beaten in {beaten} of the trials of {most_games} games");
        }
    }
}

#[test]
fn of_two_near_policies_the_one_that_is_beyond_the_margin_seldom_wins() {
    let pool = Pool::play(NEAR_TOLLS, 2000, 1).with_ratio(97);
    let margin = Some(Margin::Relative(0.03));
    let rankings = Trial { draw: &paired(&pool), margin, most_games: 3000, is_knockout: true }.repeat(200);
    assert!(share(&rankings, another_wins) <= 0.05, "{}", share(&rankings, another_wins));
    assert!(share(&rankings, first_wins) > 0.5, "{}", share(&rankings, first_wins));
}

/// The benchmark of docs/statistics.md.
#[test]
#[ignore = "it takes a minute, and prints its figures"]
fn ten_normal_policies() {
    let lead = 0.1_f64.sqrt();
    let means = Vec::from_iter((0..10).map(|policy| if policy == 0 { 0.0 } else { lead }));
    let margin = Some(Margin::Absolute(lead));
    let rankings = Trial { draw: &normal(&means), margin, most_games: 100_000, is_knockout: true }.repeat(2000);
    let games: u64 = rankings.iter().flat_map(|ranking| &ranking.places).map(|place| place.games).sum();
    let right = share(&rankings, first_wins);
    println!("{} games in all, with {:.1} % right picks", games / rankings.len() as u64, 100.0 * right);
    assert!(right >= 0.95);
}
