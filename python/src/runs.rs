//! Playing, opening, explaining and replaying runs.

use std::path::PathBuf;

use maze_lab::{ExplainOptions, ReplayOptions};
use pyo3::prelude::*;

use crate::convert::exception;
use crate::host::{Function, serve};

#[pyclass(module = "_maze_lab._native", frozen)]
pub struct Results(maze_lab::Results);

#[pymethods]
impl Results {
    fn csv(&self, py: Python, file: &str) -> Option<Vec<u8>> {
        py.detach(|| self.0.csv(file))
    }

    fn text(&self) -> String {
        self.0.to_string()
    }

    fn winner(&self) -> Option<&str> {
        self.0.winner()
    }

    fn headline(&self) -> String {
        self.0.headline()
    }

    fn report_html(&self, py: Python) -> String {
        py.detach(|| self.0.report_html())
    }

    fn notebook_html(&self, py: Python) -> String {
        py.detach(|| self.0.notebook_html())
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings().to_vec()
    }

    fn is_partial(&self) -> bool {
        self.0.is_partial()
    }
}

#[derive(FromPyObject)]
pub enum Source {
    Text(String),
    File(PathBuf),
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct RunRequest {
    experiment: Source,
    out: PathBuf,
    reuse: Option<PathBuf>,
    fresh: bool,
    charts: bool,
    threads: usize,
}

#[pyfunction]
pub fn run(py: Python, request: RunRequest, functions: Vec<Function>, on_progress: &Bound<PyAny>) -> PyResult<Results> {
    let RunRequest { experiment, out, reuse, fresh, charts, threads } = request;
    serve(py, &functions, on_progress, |lab, link| {
        let experiment = match experiment {
            Source::Text(toml) => lab.parse(&toml)?,
            Source::File(path) => lab.read(path)?,
        };
        let experiment = reuse.iter().fold(experiment, |experiment, run| experiment.reuse(run));
        let experiment = experiment.fresh(fresh).charts(charts).threads(threads);
        experiment.on_progress(move |played, games| link.follow(played, games)).play_into(out).map(Results)
    })
}

#[pyfunction]
pub fn load(py: Python, folder: PathBuf) -> PyResult<Results> {
    py.detach(|| maze_lab::Results::load(folder)).map(Results).map_err(exception)
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct ExplainRequest {
    run: PathBuf,
    policy: String,
    suites: Vec<String>,
    against: Option<String>,
    games: Option<u64>,
    out: PathBuf,
    threads: usize,
    trust: bool,
}

/// Gives the text, the summary as CSV, and the warnings.
#[pyfunction]
pub fn explain(
    py: Python,
    request: ExplainRequest,
    functions: Vec<Function>,
    on_progress: &Bound<PyAny>,
) -> PyResult<(String, String, Vec<String>)> {
    let ExplainRequest { run, policy, suites, against, games, out, threads, trust } = request;
    let mut options = ExplainOptions::default();
    (options.suites, options.against, options.games) = (suites, against, games);
    (options.out, options.threads, options.trust) = (Some(out), threads, trust);
    serve(py, &functions, on_progress, |lab, link| {
        let found = lab.explain(run, &policy, options, || link.is_cancelled())?;
        Ok((found.to_string(), found.summary_csv(), found.warnings()))
    })
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct ReplayRequest {
    run: PathBuf,
    policy: String,
    suite: Option<String>,
    game: Option<u64>,
    versus: Option<String>,
    against: Option<String>,
    trust: bool,
}

/// Gives the text, the page, and the warnings.
#[pyfunction]
pub fn replay(
    py: Python,
    request: ReplayRequest,
    functions: Vec<Function>,
    on_progress: &Bound<PyAny>,
) -> PyResult<(String, String, Vec<String>)> {
    let mut options = ReplayOptions::default();
    options.suite = request.suite;
    options.game = request.game;
    options.versus = request.versus;
    options.against = request.against;
    options.trust = request.trust;
    serve(py, &functions, on_progress, |lab, link| {
        let game = lab.replay(request.run, &request.policy, options, move || link.is_cancelled())?;
        Ok((game.to_string(), game.html().to_owned(), game.warnings().to_vec()))
    })
}
