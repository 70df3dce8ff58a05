//! The games behind both Gymnasium environments.

use std::sync::{Mutex, MutexGuard};

use maze_lab::{Action, Direction, EpisodeStatus, Lab};
use numpy::{IntoPyArray, PyArray1, PyArray3, PyArrayMethods, PyReadonlyArray1, PyReadwriteArray4};
use pyo3::prelude::*;
use pyo3::sync::MutexExt;
use pyo3::types::PyType;

use crate::convert::{PLANES, decisions, exception};

const NO_PANIC: &str = "the games do not panic on checked actions";

type Array<'py, T> = Bound<'py, PyArray1<T>>;
/// Rewards, terminations, truncations, and the numbers of the faces and the directions that were thrown.
type Outcomes<'py> = (Array<'py, f32>, Array<'py, bool>, Array<'py, bool>, Array<'py, i64>, Array<'py, i64>);
/// The same for one game, with its observation in place of the reward.
type Outcome<'py> = (Bound<'py, PyArray3<u8>>, bool, bool, i64, i64);

#[pyclass(module = "_maze_lab._native", frozen)]
pub struct Environments(Mutex<maze_lab::Environments>);

#[pymethods]
impl Environments {
    /// Takes the bytes of `__reduce__`.
    #[new]
    fn new(saved: &[u8]) -> PyResult<Self> {
        Ok(Self(Mutex::new(maze_lab::Environments::from_bytes(saved).map_err(exception)?)))
    }

    #[staticmethod]
    fn open(experiment: &str, suite: &str, count: usize, experiment_games: bool) -> PyResult<Self> {
        let games = Lab::new().parse(experiment).and_then(|it| it.environments(suite, count)).map_err(exception)?;
        Ok(Self(Mutex::new(if experiment_games { games.experiment_games() } else { games })))
    }

    #[getter]
    fn size(&self, py: Python) -> usize {
        self.lock(py).size()
    }

    fn deal(&self, py: Python, index: usize) {
        self.lock(py).deal(index);
    }

    fn reseed(&self, py: Python, index: usize, seed: u64, first: u64, stride: u64) {
        self.lock(py).reseed(index, seed, first, stride);
    }

    fn is_any_over(&self, py: Python) -> bool {
        self.lock(py).statuses().iter().any(|status| status.is_over())
    }

    fn observe(&self, py: Python, mut out: PyReadwriteArray4<u8>) -> PyResult<()> {
        let out = out.as_slice_mut()?;
        py.detach(|| self.0.lock().expect(NO_PANIC).observe(out));
        Ok(())
    }

    fn step<'py>(
        &self,
        py: Python<'py>,
        actions: PyReadonlyArray1<i64>,
        mut out: PyReadwriteArray4<u8>,
    ) -> PyResult<Outcomes<'py>> {
        let (decisions, out) = (decisions(actions.as_slice()?)?, out.as_slice_mut()?);
        let (statuses, faces, directions) = py.detach(|| {
            let mut games = self.0.lock().expect(NO_PANIC);
            games.step(&decisions);
            games.observe(out);
            let faces = Vec::from_iter(games.throws().iter().map(|&throws| numbers(throws).0));
            let directions = Vec::from_iter(games.throws().iter().map(|&throws| numbers(throws).1));
            (games.statuses().to_vec(), faces, directions)
        });
        let rewards = Vec::from_iter(statuses.iter().map(|&it| if it == EpisodeStatus::Dealt { 0.0 } else { -1.0 }));
        let flags = |wanted: EpisodeStatus| Vec::from_iter(statuses.iter().map(|&it| it == wanted)).into_pyarray(py);
        let (won, capped) = (flags(EpisodeStatus::Won), flags(EpisodeStatus::Capped));
        Ok((rewards.into_pyarray(py), won, capped, faces.into_pyarray(py), directions.into_pyarray(py)))
    }

    /// For a batch of one, which is quicker done than the interpreter is released.
    fn observe_one<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray3<u8>>> {
        let size = self.size(py);
        let observation = PyArray3::zeros(py, [PLANES, size, size], false);
        self.lock(py).observe(observation.readwrite().as_slice_mut()?);
        Ok(observation)
    }

    fn step_one<'py>(&self, py: Python<'py>, action: i64) -> PyResult<Outcome<'py>> {
        let mut games = self.lock(py);
        games.step(&decisions(&[action])?);
        let status = games.statuses()[0];
        let (face, direction) = numbers(games.throws()[0]);
        drop(games);
        Ok((self.observe_one(py)?, status == EpisodeStatus::Won, status == EpisodeStatus::Capped, face, direction))
    }

    fn __deepcopy__(&self, py: Python, _memo: &Bound<PyAny>) -> Self {
        Self(Mutex::new(self.lock(py).clone()))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (Vec<u8>,)) {
        (py.get_type::<Self>(), (self.lock(py).to_bytes(),))
    }
}

impl Environments {
    /// Waits for any other thread's step, and lets Python go on meanwhile.
    fn lock(&self, py: Python) -> MutexGuard<'_, maze_lab::Environments> {
        self.0.lock_py_attached(py).expect(NO_PANIC)
    }
}

/// Gymnasium fills the places of games without a throw with zeros.
fn numbers(throws: Option<(Action, Direction)>) -> (i64, i64) {
    throws.map_or((0, 0), |(face, direction)| (face as i64, direction as i64))
}
