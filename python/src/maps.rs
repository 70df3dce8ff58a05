//! Mapping a policy's value function.

use std::path::PathBuf;

use maze_lab::MapOptions;
use pyo3::prelude::*;

use crate::host::{Function, serve};

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct MapRequest {
    board: PathBuf,
    policy: String,
    versus: Option<String>,
    experiment: Option<PathBuf>,
    games: Option<u64>,
    seed: Option<u64>,
    out: Option<PathBuf>,
    threads: usize,
}

/// Gives the table as CSV, the SVG, the PNG, and the warnings.
#[pyfunction]
pub fn value_map(
    py: Python,
    request: MapRequest,
    functions: Vec<Function>,
    on_progress: &Bound<PyAny>,
) -> PyResult<(String, String, Vec<u8>, Vec<String>)> {
    let mut options = MapOptions::default();
    options.versus = request.versus;
    options.experiment = request.experiment;
    options.games = request.games;
    options.seed = request.seed;
    options.out = request.out;
    options.threads = request.threads;
    serve(py, &functions, on_progress, |lab, link| {
        let map = lab.map(request.board, &request.policy, options, move |played, games| link.follow(played, games))?;
        let (svg, png) = map.svg_and_png();
        Ok((map.csv(), svg, png, map.warnings().to_vec()))
    })
}
