//! `lab train`: self-play for every band of boards, with checkpoints and a learning curve.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::fs::{create_folder, write_atomically};
use crate::base::table::{Field, Format, Table};
use crate::maze::{Boards, Ends};
use crate::maze_task::SinglePolicy;
use crate::policy::PolicyFactory;
use crate::policy::learned::{self, BANDS, MOVES_PER_ROUND, Trainer, Weights};
use crate::report::chart::{self, Axis, Chart, Figure, Ink, Lines, Plot, Point, Scale, Series, Trace};
use crate::stats::{Estimate, Interval};

/// When checkpoints are taken, in thousandths of the training. Most is learned early.
const CHECKPOINTS: [u64; 10] = [1, 3, 10, 30, 100, 200, 400, 600, 800, 1000];
/// The sizes of the evaluation boards, and how many games each has for each million moves of training.
const EVALUATIONS: [(usize, u64); 3] = [(5, 1000), (10, 300), (30, 40)];
const EVALUATION_DENSITY: f64 = 0.2;
const EVALUATION_CAP: u64 = 20_000;

pub(crate) struct Request {
    pub out: PathBuf,
    pub seed: u64,
    /// Each band gets its share of these.
    pub moves: u64,
    /// Weights to start from.
    pub from: Option<PathBuf>,
}

/// How one checkpoint played on one size.
struct Evaluation {
    moves: u64,
    size: usize,
    games: u64,
    mean: f64,
    se: f64,
}

/// Trains, and returns the learning curve.
pub(crate) fn train(request: &Request, control: Control) -> Result<Table> {
    let start = request.from.as_deref().map(Weights::read).transpose()?;
    let checkpoints = make_folders(&request.out)?;
    let mut trainers = BANDS.each_ref().map(|band| Trainer::new(band, request.seed, request.moves, start.as_ref()));

    let rounds = request.moves.div_ceil(MOVES_PER_ROUND);
    let mut ends = CHECKPOINTS.map(|thousandths| (rounds * thousandths).div_ceil(1000)).to_vec();
    ends.dedup();
    let bar = control.progress(trainers.iter().map(Trainer::moves).sum(), "moves");
    let mut evaluations = Vec::new();
    for (stage, end) in (1..).zip(ends) {
        trainers.par_iter_mut().for_each(|trainer| trainer.train_until(end, rounds, || bar.advance(MOVES_PER_ROUND)));
        let bytes = learned::weights_file(&trainers.par_iter().map(Trainer::result).collect::<Vec<_>>());
        // The file's rounded weights are the ones to evaluate.
        let factory = learned::with_weights(Arc::new(Weights::from_bytes(&bytes)?));
        write_atomically(&checkpoints.join(format!("{stage:02}.weights")), &bytes)?;
        if end == rounds {
            write_atomically(&request.out.join("trained.weights"), &bytes)?;
        }
        for (size, per_million) in EVALUATIONS {
            let games = (per_million * request.moves.min(20_000_000) / 1_000_000).max(4);
            let moves = end * MOVES_PER_ROUND;
            evaluations.push(evaluate(Arc::clone(&factory), request.seed, moves, size, games, control)?);
        }
        write_atomically(&request.out.join("learning.csv"), tabulate(&evaluations).render(Format::Csv))?;
    }
    drop(bar);
    chart::write_all(&request.out.join("charts"), &[learning_curve(&evaluations)], control)?;
    Ok(tabulate(&evaluations))
}

/// Returns the folder for the checkpoints.
fn make_folders(out: &Path) -> Result<PathBuf> {
    if fs::read_dir(out).is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(Error::input(format!("{} is not empty; name another folder with --out", out.display())));
    }
    let checkpoints = out.join("checkpoints");
    create_folder(&checkpoints)?;
    Ok(checkpoints)
}

/// Every checkpoint meets the same boards and dice, none of which training sees.
fn evaluate(
    policy: Arc<dyn PolicyFactory>,
    seed: u64,
    moves: u64,
    size: usize,
    games: u64,
    control: Control,
) -> Result<Evaluation> {
    let boards = Boards::Scatter { size, density: EVALUATION_DENSITY, ends: Ends::default() };

    let played = SinglePolicy { name: "learned", factory: policy, boards, seed, games, max_queries: EVALUATION_CAP }
        .results(control)?;
    let estimate = Estimate::mean_of(played.iter().map(|played| played.queries() as f64));
    Ok(Evaluation { moves, size, games, mean: estimate.value, se: estimate.se().expect("there are several games") })
}

fn tabulate(evaluations: &[Evaluation]) -> Table {
    let mut table = Table::new(["moves", "size", "games", "mean", "se"]);
    for &Evaluation { moves, size, games, mean, se } in evaluations {
        table.push(vec![
            moves.into(),
            (size as u64).into(),
            games.into(),
            Field::Number(mean, 2),
            Field::Number(se, 2),
        ]);
    }
    table
}

fn learning_curve(evaluations: &[Evaluation]) -> Figure {
    let point = |evaluation: &Evaluation| Point {
        interval: Some(Interval { low: evaluation.mean - evaluation.se, high: evaluation.mean + evaluation.se }),
        ..Point::new(evaluation.moves as f64, evaluation.mean)
    };
    let series = EVALUATIONS.iter().enumerate().map(|(index, &(size, _))| Series {
        name: format!("{size} × {size}"),
        ink: Ink(index),
        trace: Trace::Joined,
        points: evaluations.iter().filter(|evaluation| evaluation.size == size).map(point).collect(),
    });
    let (x, y) = (Axis::new("Moves of self-play", Scale::Log), Axis::new("Mean queries per game", Scale::Log));
    let chart = Chart {
        title: "Learning curve".to_owned(),
        subtitle: format!(
            "Each checkpoint on scattered boards of density {EVALUATION_DENSITY}. Bars are one standard error"
        ),
        plot: Plot::Lines(Lines::new(x, y, series.collect())),
    };
    Figure::new("learning", "", chart)
}
