//! The Rust API: the values that it returns are those of the command's files, and it leaves its host alone.

use std::error::Error as _;
use std::ops::ControlFlow;

use maze_lab::{
    Action, BatchPolicy, Coin, Decision, Die, Environments, EpisodeStatus, ErrorKind, Lab, Maze, Policy, PolicyKind,
    Results, Rng, Verdict,
};

use crate::support::{Sandbox, number};

const EXPERIMENT: &str = "seed = 3\ngames = 300\n[[suite]]\nname = 'small'\n\
                          [[policy]]\nkind = 'random'\n[[policy]]\nkind = 'greedy'\n";

fn played_by_the_command(experiment: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("x.toml", experiment);
    sandbox.lab(&["run", "x.toml", "--out", "run", "--no-charts"]).exits(0);
    sandbox
}

#[test]
fn every_way_to_results_gives_the_figures_of_the_commands_files() {
    let (sandbox, lab) = (played_by_the_command(EXPERIMENT), Lab::new());
    let built = lab.experiment().set("seed", 3).set("games", 300).suite("small").policy("random").policy("greedy");
    for results in [
        lab.parse(&format!("\u{feff}{}", EXPERIMENT.replace('\n', "\r\n"))).unwrap().threads(3).play(),
        built.build().unwrap().threads(1).play(),
        lab.read(sandbox.path("x.toml")).unwrap().play_into(sandbox.path("mine")),
        Results::load(sandbox.path("run")),
    ] {
        let results = results.unwrap();
        assert!(results.summaries().len() == 2 && !results.is_partial());
        for (ours, row) in results.summaries().iter().zip(sandbox.rows("run/summary.csv")) {
            let figures = [ours.mean, ours.se.unwrap(), ours.ci.unwrap().1, ours.won as f64];
            assert_eq!(
                (&ours.policy, figures),
                (&row["policy"], ["mean", "se", "ci_high", "won"].map(|it| number(&row, it)))
            );
        }
        let (ours, row) = (&results.comparisons()[0], &sandbox.rows("run/comparisons.csv")[0]);
        let figures = [ours.difference, ours.ratio_ci.unwrap().0, ours.p_holm.unwrap()];
        assert_eq!(
            (ours.verdict, figures),
            (Verdict::Better, ["difference", "ratio_low", "p_holm"].map(|it| number(row, it)))
        );
        let rows = sandbox.rows("run/distribution.csv").into_iter().filter(|row| row["policy"] == "greedy");
        let counts = Vec::from_iter(rows.map(|row| (number(&row, "queries") as u64, number(&row, "games") as u64)));
        assert_eq!(results.distribution("small", "greedy"), Some(&counts[..]));
    }
    assert_eq!(sandbox.read("mine/games.csv"), sandbox.read("run/games.csv"));
    sandbox.lab(&["run", "mine", "--no-charts"]).exits(0).says("Nothing to play");
}

#[test]
fn a_stepped_game_is_the_game_of_a_run() {
    let experiment =
        "games = 30\nmax_queries = 25\n[[suite]]\nname = 'small'\n[[policy]]\nkind = 'fixed'\ndie = 'DICE2'";
    let (sandbox, experiment) = (played_by_the_command(experiment), Lab::new().parse(experiment).unwrap());
    for (row, game) in sandbox.rows("run/games.csv").iter().zip(0..) {
        let (mut game, mut slides) = (experiment.game("small", game).unwrap(), 0.0);
        while let Some((action, _)) = game.query(Coin::Move, |_, _| Die::Eight) {
            slides += f64::from(action == maze_lab::Action::Slide);
        }
        assert_eq!((game.queries() as f64, slides), (number(row, "queries"), number(row, "slides")));
        assert_eq!(game.maze().is_won(), row["outcome"] == "won");
    }
}

#[test]
fn environments_step_as_single_games_do() {
    for size in [3, 4, 5, 6, 7, 40] {
        let suite = Lab::new().experiment().set("max_queries", 30).suite("s").set("generator", "scatter");
        let experiment = suite.set("size", size).set("density", 0.3).policy("random").build().unwrap();
        let mut environments = experiment.environments("s", 4).unwrap().experiment_games();
        let mut rng = Rng::from_seed(1);
        let mut games = [0, 1, 2, 3].map(|number| (number, experiment.game("s", number).unwrap()));
        let (mut all, mut one) = (vec![9; 4 * 3 * size * size], vec![9; 3 * size * size]);
        for step in 0..500 {
            if step % 31 == 30 {
                environments = Environments::from_bytes(&environments.to_bytes()).unwrap();
            }
            let decisions = [(); 4].map(|()| Decision::ALL[rng.below(8)]);
            environments.step(&decisions);
            environments.observe(&mut all);
            for (index, ((number, game), decision)) in games.iter_mut().zip(decisions).enumerate() {
                let status = match game.query(decision.coin(), |_, face| decision.die(face)) {
                    None => {
                        *number += 4;
                        *game = experiment.game("s", *number).unwrap();
                        EpisodeStatus::Dealt
                    }
                    _ if game.maze().is_won() => EpisodeStatus::Won,
                    _ if game.is_over() => EpisodeStatus::Capped,
                    _ => EpisodeStatus::Playing,
                };
                game.maze().observe(&mut one);
                assert_eq!((environments.statuses()[index], &all[index * one.len()..][..one.len()]), (status, &*one));
            }
        }
    }
}

#[test]
fn training_meets_none_of_the_experiments_boards() {
    let experiment = Lab::new().experiment().suite("medium").policy("random").build().unwrap();
    let judged = Vec::from_iter((0..200).map(|game| experiment.game("medium", game).unwrap().maze().clone()));
    let mut observations = vec![0; 200 * 300];
    experiment.environments("medium", 200).unwrap().observe(&mut observations);
    assert!(observations.chunks(300).all(|seen| !judged.contains(&Maze::from_observation(seen).unwrap())));
}

#[test]
fn a_batch_policy_has_to_decide_for_every_game() {
    let lab =
        Lab::new().with_batch_policy(BatchPolicy::new("terse", |_, _| ControlFlow::Continue(vec![Decision::ALL[0]])));
    let error = lab.experiment().set("games", 5).suite("small").build().unwrap().play().unwrap_err();
    assert!(error.to_string().contains("1 decisions for 5 games"), "{error}");
}

#[test]
fn a_cancelled_run_keeps_its_games_and_the_next_one_goes_on() {
    let (sandbox, lab) = (played_by_the_command(&EXPERIMENT.replace("300", "30000")), Lab::new());
    let experiment = lab.read(sandbox.path("x.toml")).unwrap();
    let impatient = experiment.clone().on_progress(|played, all| {
        assert!(all == 60_000 || all == 0);
        if played > 100 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    assert_eq!(impatient.play().unwrap_err().kind(), ErrorKind::Interrupted);
    assert_eq!(impatient.threads(1).play_into(sandbox.path("mine")).unwrap_err().kind(), ErrorKind::Interrupted);
    let partial = Results::load(sandbox.path("mine")).unwrap();
    assert!(partial.is_partial() && partial.summaries()[0].games > 0);
    experiment.play_into(sandbox.path("mine")).unwrap();
    assert!(sandbox.read("mine/games.csv") == sandbox.read("run/games.csv"));
}

#[test]
fn errors_have_a_kind_and_a_source() {
    let (sandbox, lab) = (Sandbox::new(), Lab::new());
    let cause =
        |error: &maze_lab::Error| error.source().and_then(|it| it.downcast_ref::<std::io::Error>()).map(|it| it.kind());
    let missing = lab.read(sandbox.path("absent.toml")).unwrap_err();
    assert_eq!((missing.kind(), cause(&missing)), (ErrorKind::Input, Some(std::io::ErrorKind::NotFound)));
    sandbox.write("file", "");
    let unwritable = lab.parse(EXPERIMENT).unwrap().play_into(sandbox.path("file/run")).unwrap_err();
    assert!(unwritable.kind() == ErrorKind::Failed && cause(&unwritable).is_some());
    for (built, words) in [
        (lab.experiment().suite("small").policy("mdp").set("tol", 1), "did you mean `toll`"),
        (lab.experiment().set("games", ()), "`games` cannot be set"),
        (lab.experiment().suite("small").policy("random\"\n[[policy]]"), "there is no policy kind"),
    ] {
        let error = built.build().unwrap_err();
        assert!(error.kind() == ErrorKind::Input && error.to_string().contains(words), "{error}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn the_library_takes_no_signal_and_no_child_of_its_host() {
    let (sandbox, lab) = (Sandbox::new(), Lab::new());
    let bot =
        format!("[[policy]]\nkind = 'external'\ncommand = ['{}', 'bot', '--policy', 'greedy']", crate::support::LAB);
    sandbox.write("x.toml", format!("games = 4\n[[suite]]\nname = 'small'\n{bot}"));
    let (experiment, out) = (sandbox.path("x.toml"), sandbox.path("run"));
    lab.read(&experiment).unwrap().play().unwrap();
    let words = ["run", experiment.to_str().unwrap(), "--out", out.to_str().unwrap(), "--no-charts", "--quiet"];
    assert_eq!(lab.run(words), std::process::ExitCode::SUCCESS);

    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let caught = status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigCgt:")?.trim(), 16).ok());
    let [hangup, interrupt, terminate] = [1, 2, 15].map(|signal| 1 << (signal - 1));
    assert_eq!(caught.unwrap() & (hangup | interrupt | terminate), 0);
    assert_eq!(rustix::process::child_subreaper().unwrap(), None);
}

/// Takes the move coin and the small die, except in the game that starts on the board `odd`.
struct Stubborn {
    odd: Option<Maze>,
    die: Die,
}

impl Policy for Stubborn {
    fn begin(&mut self, maze: &Maze) {
        self.die = if self.odd.as_ref() == Some(maze) { Die::Eight } else { Die::Four };
    }

    fn choose_coin(&mut self, _: &Maze, _: &mut Rng) -> Coin {
        if self.die == Die::Four { Coin::Move } else { Coin::Edit }
    }

    fn choose_die(&mut self, _: &Maze, _: Action, _: &mut Rng) -> Die {
        self.die
    }
}

#[test]
fn a_rust_policy_that_was_edited_does_not_get_its_old_games() {
    let sandbox = Sandbox::new();
    let experiment = |revision: u32, odd: Option<Maze>| {
        let kind = PolicyKind::new("mine", revision, move |_| Stubborn { odd: odd.clone(), die: Die::Four });
        Lab::new()
            .register(kind)
            .experiment()
            .set("games", 30)
            .set("max_queries", 50)
            .suite("small")
            .policy("mine")
            .build()
            .unwrap()
    };
    let play = |revision, odd| experiment(revision, odd).play_into(sandbox.path("run")).map(drop);
    let odd = Some(experiment(1, None).game("small", 7).unwrap().maze().clone());
    play(1, None).unwrap();
    assert!(play(2, odd.clone()).unwrap_err().to_string().contains("no longer plays game 7"));

    // An edit gives the program another executable, which a test can only imitate.
    let mut manifest: serde_json::Value = serde_json::from_str(&sandbox.read("run/manifest.json")).unwrap();
    let hash = &mut manifest["experiment"]["policies"][0]["executable"];
    assert!(hash.is_string());
    *hash = "another".into();
    sandbox.write("run/manifest.json", manifest.to_string());
    assert!(play(1, odd).unwrap_err().to_string().contains("the program that it is part of has changed"));
    play(1, None).unwrap();
}
