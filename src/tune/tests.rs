//! The search on made-up policies, whose best values are known.

use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use super::*;
use crate::base::control::{Control, Observer, Progress};
use crate::base::error::Result;
use crate::base::outcome::Outcome;
use crate::base::streams::{Rng, mix};
use crate::base::text::Text;
use crate::maze::{Deal, Played};
use crate::maze_task::MazeTask;
use crate::plan::Tunable;
use crate::policy::{Kind, Limits, Parameter, Player, PolicyFactory, Registry, Settings, Watcher};
use crate::stats::Verdict;

/// The mean queries of a setting on a board of some size. Infinity loops, and NaN panics.
type Mean = fn(&Settings, usize) -> f64;

/// Its games last an exponential time, half of which every setting shares.
#[derive(Clone)]
struct MadeUp {
    settings: Settings,
    mean: Mean,
    /// Of all games, and of those that loop.
    games: Arc<AtomicU64>,
    looped_queries: Arc<AtomicU64>,
}

impl PolicyFactory for MadeUp {
    fn player(&self) -> Box<dyn Player> {
        Box::new(self.clone())
    }
}

impl Player for MadeUp {
    fn play(&mut self, deal: &Deal, limits: Limits, _: Option<&mut dyn Watcher>) -> Result<Played> {
        self.games.fetch_add(1, Ordering::Relaxed);
        let mean = (self.mean)(&self.settings, deal.maze.size());
        if mean.is_nan() {
            // Unlike `panic!`, this prints nothing.
            std::panic::resume_unwind(Box::new(()));
        }
        let numbers = self.settings.values.values().filter_map(|value| value.as_number());
        let own_seed = numbers.fold(deal.policy_seed, |seed, number| mix(seed ^ number.to_bits()));
        let time: f64 =
            [deal.policy_seed, own_seed].map(|seed| -(1.0 - Rng::from_seed(seed).fraction()).ln()).iter().sum();
        let stalls = self.settings.text("mode") == "b" && deal.policy_seed.is_multiple_of(1000);
        let stall = if stalls { self.settings.number("stall") } else { 0.0 };
        let queries = (mean * time / 2.0 + stall).ceil().min(limits.max_queries as f64) as u32;
        let outcome = if u64::from(queries) < limits.max_queries { Outcome::Won } else { Outcome::Capped };
        self.looped_queries.fetch_add(if mean.is_infinite() { queries.into() } else { 0 }, Ordering::Relaxed);
        Ok(Played { outcome, actions: [queries, 0, 0, 0], luck: None })
    }
}

struct Tuned {
    tunable: Tunable,
    task: MazeTask,
    state: State,
    trial: Trial<MazeTask>,
    /// By the policy's own count, during the search.
    games: u64,
    looped_queries: u64,
}

impl Tuned {
    fn numbers(&self) -> Vec<f64> {
        self.tunable.values(&self.state.tuned()).iter().filter_map(|value| value.as_number()).collect()
    }

    fn credit(&self) -> Credit {
        let watch = Watch::quiet(Control::unwatched(1));
        Search::new(&self.task, &self.tunable).credit(&self.state, &self.trial, watch).unwrap()
    }

    fn shares(&self) -> Vec<Share> {
        let Credit::Shares(shares) = self.credit() else { panic!("the gain was not shared out") };
        shares
    }
}

/// The policy has the numbers `x0` to `x23`, the whole number `n` and the choice `mode`. In mode `b`, one game in
/// 1,000 takes `stall` queries more.
fn tune(top: &str, ranges: &str, budget: u64, mean: Mean) -> Result<Tuned> {
    let (games, looped_queries) = (Arc::<AtomicU64>::default(), Arc::<AtomicU64>::default());
    let mut parameters = Vec::from_iter((0..24).map(|it| Parameter::number(&format!("x{it}"), 0.0, [-1e6, 1e6], "")));
    parameters.extend([Parameter::integer("n", 1, [0, 1000], ""), Parameter::choice("mode", &["a", "b", "c"], "")]);
    parameters.push(Parameter::number("stall", 0.0, [0.0, 1e6], ""));
    let blank =
        MadeUp { settings: Settings::default(), mean, games: games.clone(), looped_queries: looped_queries.clone() };
    let mut registry = Registry::built_in();
    registry.add(Kind::new("made-up", 1, "", parameters, move |settings| {
        Ok(Arc::new(MadeUp { settings: settings.clone(), ..blank.clone() }))
    }));
    let text = format!("{top}\n[[suite]]\nname = 'small'\n[[policy]]\nkind = 'made-up'\n{ranges}");
    let tunable = Tunable::parse(Text::new("x.toml", text), Path::new(""), None, &registry)?;
    let task = MazeTask::new(&registry);
    let search = Search::prepare(&task, &tunable, Control::unwatched(1))?;
    let mut state = State::new(&tunable);
    while let Some(generation) = search.next(&state, budget, Watch::quiet(Control::unwatched(1)))? {
        state.generations.push(generation);
    }
    let games = games.load(Ordering::Relaxed);
    let trial = search.trial(&state, Watch::quiet(Control::unwatched(1)))?;
    Ok(Tuned { tunable, task, state, trial, games, looped_queries: looped_queries.load(Ordering::Relaxed) })
}

fn bowl(losses: impl IntoIterator<Item = f64>) -> f64 {
    100.0 * (1.0 + losses.into_iter().map(|loss| loss * loss).sum::<f64>())
}

#[test]
fn every_sort_of_parameter_is_found_within_the_budget() {
    let ranges = "x0 = { from = 0, to = 10 }\nx1 = { from = 0.001, to = 1000, log = true }\nn = { from = 0, to = 9 }\n\
                  mode = { choices = ['a', 'b', 'c'] }\nx2 = { from = -1, to = 1 }";
    let tuned = tune("", ranges, 60_000, |set, _| {
        let mode = if set.text("mode") == "c" { 0.0 } else { 0.4 };
        bowl([
            (set.number("x0") - 7.0) / 4.0,
            (set.number("x1") / 0.05).log10() / 2.0,
            (set.number("n") - 6.0) / 3.0,
            mode,
        ])
    })
    .unwrap();
    let [x0, x1, n, _] = tuned.numbers()[..] else { panic!() };
    assert!((x0 - 7.0).abs() < 0.4 && (0.03..0.08).contains(&x1) && n == 6.0, "{x0} {x1} {n}");
    assert_eq!(tuned.tunable.values(&tuned.state.tuned())[3].to_string(), "c");
    assert!((59_000..=60_000).contains(&tuned.games) && tuned.games == tuned.state.spent(), "{}", tuned.games);
    assert_eq!(tuned.trial.verdict().0, Verdict::Better);
    let estimate = tuned.state.generations.last().unwrap().estimate;
    assert!((estimate - 100.5).abs() < 10.0, "{estimate}");
}

#[test]
fn each_parameter_is_credited_with_its_shapley_value() {
    // The gains of `x0` and `x1` multiply, that of `mode` adds to them, and `x2` has none.
    let ranges = "x0 = { choices = [0, 1] }\nx1 = { choices = [0, 1] }\nmode = { choices = ['a', 'c'] }\n\
                  x2 = { from = -1, to = 1 }";
    let tuned = tune("games = 20_000", ranges, 20_000, |set, _| {
        let mode = if set.text("mode") == "a" { 20.0 } else { 0.0 };
        200.0 * (1.0 - 0.5 * set.number("x0")) * (1.0 - 0.2 * set.number("x1")) + mode
    })
    .unwrap();
    // Of 140 queries, `x0` gains 100 if it changes first and 80 if last, and `x1` gains 40 or 20.
    for (share, gain) in tuned.shares().iter().zip([90.0, 30.0, 20.0, 0.0]) {
        let Share { value, standard_error } = *share;
        assert!(
            (value - gain / 140.0).abs() <= 4.0 * standard_error && standard_error < 0.02,
            "{value} ± {standard_error}"
        );
    }
}

#[test]
fn values_that_win_only_together_get_no_shares() {
    let ranges = "x0 = { choices = [0, 1] }\nx1 = { choices = [0, 1] }";
    let mean = |set: &Settings, _| match [set.number("x0"), set.number("x1")] {
        [0.0, 0.0] => 100.0,
        [1.0, 1.0] => 50.0,
        _ => f64::NAN,
    };
    let mut tuned = tune("", ranges, 200, mean).unwrap();
    tuned.state.generations.last_mut().unwrap().next.centre = vec![1.0, 1.0];
    assert!(matches!(tuned.credit(), Credit::Inseparable(0)));
}

#[test]
fn rare_long_games_count_as_what_they_are_in_the_search_and_the_verdict() {
    // Mode `b` has a mean of 50 + 30. If its long games counted as lost, that would be 50 + 1,000.
    let ranges = "stall = 30_000\nmode = { choices = ['a', 'b'] }\nx0 = { from = -1, to = 1 }";
    let mean = |set: &Settings, _| if set.text("mode") == "b" { 50.0 } else { 140.0 };
    let tuned = tune("games = 50_000", ranges, 100_000, mean).unwrap();
    // Only a long game among the first two of a generation is still cut short. There are about 60 generations.
    let has_a_loss = |generation: &&Generation| generation.settings.iter().any(|setting| setting.unwon > 0);
    assert!(tuned.state.generations.iter().filter(has_a_loss).count() <= 2);
    let (verdict, ratio, _) = tuned.trial.verdict();
    assert_eq!((verdict, tuned.trial.unwon()), (Verdict::Better, [0, 0]));
    assert!((ratio.unwrap() - 80.0 / 140.0).abs() < 0.12, "{ratio:?}");
}

#[test]
fn many_ranges_with_many_choices_find_the_few_that_matter() {
    let choices = Vec::from_iter(0..16);
    let ranges = String::from_iter((0..24).map(|it| format!("x{it} = {{ choices = {choices:?} }}\n")));
    let mean = |set: &Settings, _| bowl([(set.number("x3") - 12.0) / 6.0, (set.number("x20") - 9.0) / 6.0]);
    let tuned = tune("", &ranges, 20_000, mean).unwrap();
    let numbers = tuned.numbers();
    assert!((numbers[3] - 12.0).abs() <= 2.0 && (numbers[20] - 9.0).abs() <= 2.0, "{numbers:?}");
}

/// A terminal, which keeps the labels of its progress bars.
#[derive(Clone, Default)]
struct Labels(Arc<Mutex<Vec<String>>>);

impl Observer for Labels {
    fn progress(&self, _: u64, _: &str) -> Box<dyn Progress + '_> {
        Box::new(self.clone())
    }
}

impl Progress for Labels {
    fn set_label(&self, label: &str) {
        self.0.lock().unwrap().push(label.to_owned());
    }

    fn is_visible(&self) -> bool {
        true
    }
}

#[test]
fn progress_figures_are_of_the_same_games_and_steer_nothing() {
    // `toll` changes no game of this policy, so figures that can be compared are equal.
    let text = "games = 2\n[[suite]]\nname = 'small'\n[[policy]]\nkind = 'expectimax'\ndepth = 1\nleaf = 'learned'\n\
                toll = { from = 0, to = 100 }";
    let registry = Registry::built_in();
    let tunable = Tunable::parse(Text::new("x.toml", text), Path::new(""), None, &registry).unwrap();
    let search = |control: Control| {
        let home = tempfile::TempDir::new().unwrap();
        let describe = |_: &Tunable, reading: &Reading| format!("{:?}", reading.mean);
        let request =
            Request { experiment: "x.toml".into(), out: Some(home.path().join("out")), budget: 1500, describe };
        super::tune(&MazeTask::new(&registry), &tunable, &request, control).unwrap().state
    };
    let labels = Labels::default();
    assert_eq!(search(Control { observer: &labels, ..Control::unwatched(1) }), search(Control::unwatched(1)));
    let labels = labels.0.lock().unwrap();
    let figures = Vec::from_iter(labels.iter().filter(|label| label.starts_with("Some")));
    assert!(figures.len() > 1 && figures.iter().all(|figure| *figure == figures[0]), "{labels:?}");
}

#[test]
fn two_dozen_parameters_come_close_to_their_best() {
    let ranges = String::from_iter((0..24).map(|it| format!("x{it} = {{ from = -1, to = 1 }}\n")));
    let loss = |index: usize, x: f64| 0.5 * (x - [0.5, -0.4][index % 2]);
    let tuned = tune("", &ranges, 100_000, |set, _| {
        bowl((0..24).map(|index| 0.5 * (set.number(&format!("x{index}")) - [0.5, -0.4][index % 2])))
    })
    .unwrap();
    // The start has 223.
    let mean = bowl(tuned.numbers().into_iter().enumerate().map(|(index, x)| loss(index, x)));
    assert!(mean < 104.0, "{mean}");
}

#[test]
fn suites_weigh_by_their_geometric_mean() {
    // The product is least at 2, and the sum close to 3.
    let tuned = tune("[[suite]]\nname = 'medium'", "x0 = { from = 0, to = 5 }", 30_000, |set, size| match size {
        5 => 20.0 * (0.2 * (set.number("x0") - 1.0).powi(2)).exp(),
        _ => 2000.0 * (0.2 * (set.number("x0") - 3.0).powi(2)).exp(),
    })
    .unwrap();
    assert!((tuned.numbers()[0] - 2.0).abs() < 0.2, "{:?}", tuned.numbers());
}

#[test]
fn a_parameter_without_effect_is_seldom_called_better() {
    let (mut better, mut moved) = (0, 0);
    for seed in 0..200 {
        let tuned =
            tune(&format!("seed = {seed}\ngames = 200"), "x0 = { from = -1, to = 1 }", 600, |_, _| 50.0).unwrap();
        better += usize::from(tuned.trial.verdict().0 == Verdict::Better);
        moved += usize::from(tuned.numbers() != [0.0]);
    }
    println!("{better} of 200 better, {moved} moved");
    // Values that have not moved would play the same games, and could not be called better.
    assert!(better <= 10 && moved > 150, "{better} better, {moved} moved");
}

#[test]
fn settings_that_loop_or_panic_cost_little_even_at_the_start() {
    let tuned = tune("", "x0 = { from = 0, to = 10, start = 9 }", 20_000, |set, _| match set.number("x0") {
        ..1.0 => f64::NAN,
        8.0.. => f64::INFINITY,
        x => bowl([(x - 4.0) / 3.0]),
    })
    .unwrap();
    assert!((tuned.numbers()[0] - 4.0).abs() < 0.6, "{:?}", tuned.numbers());
    let settings = tuned.state.generations.iter().flat_map(|generation| &generation.settings);
    let lost: u64 = settings.map(|setting| setting.unwon).sum();
    assert!((1..200).contains(&lost), "{lost}");
    // Five games at the experiment's own cap.
    assert!(tuned.looped_queries < 5_000_000, "{}", tuned.looped_queries);
    assert_eq!((tuned.trial.verdict().0, tuned.trial.unwon()), (Verdict::Better, [32, 0]));
}

#[test]
fn a_policy_that_never_wins_ends_the_search_at_once() {
    let error = tune("", "x0 = { from = 0, to = 10 }", 1_000_000_000, |_, _| f64::NAN).err().unwrap();
    // Three generations of at most twelve settings, with two games each.
    let games: u64 = error.to_string().split("the last ").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap();
    assert!(games <= 72, "{error}");
}

#[test]
fn a_choice_that_is_settled_leaves_the_budget_unspent() {
    let mean = |set: &Settings, _| if set.text("mode") == "b" { 50.0 } else { 70.0 };
    let tuned = tune("", "mode = { choices = ['a', 'b', 'c'] }", 1_000_000, mean).unwrap();
    assert!(tuned.state.tuned() == [1.0] && tuned.games < 10_000, "{:?} in {}", tuned.state.tuned(), tuned.games);
}

#[test]
fn the_regression_finds_a_plane_with_its_textbook_error() {
    use super::regression::{Observation, Posterior};
    let corner = |[x, y]: [f64; 2]| Observation { features: vec![x, x + y], response: 3.0 * x + y, weight: 1e4 };
    let corners = [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]].map(corner);
    let in_turn = Posterior::fit(&corners, &[0, 0], vec![vec![0], vec![1]]);
    assert!((in_turn.mean[0] - 2.0).abs() < 1e-3 && (in_turn.mean[1] - 1.0).abs() < 1e-3, "{:?}", in_turn.mean);
    let fit = Posterior::fit(&corners, &[0, 0], vec![vec![0, 1]]);
    assert!((fit.mean[0] - 2.0).abs() < 1e-3 && (fit.mean[1] - 1.0).abs() < 1e-3, "{:?}", fit.mean);
    // The slope in y alone, from four points of variance 1e-4.
    assert!((fit.error(&[0.0, 1.0]) - 0.005).abs() < 1e-5);
}
