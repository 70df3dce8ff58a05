//! A built-in policy, asked about a batch of observations.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use maze_lab::{Error, Lab, Maze};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray4, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::convert::exception;

/// How long Ctrl-C may have to wait.
const POLL: Duration = Duration::from_millis(50);

#[pyclass(module = "_maze_lab._native")]
pub struct Teacher {
    /// Never locked: the mutex only lets Python pass the teacher between threads.
    teacher: Mutex<maze_lab::Teacher>,
    /// The exception that cancelled a wait for a table.
    raised: Arc<Mutex<Option<PyErr>>>,
}

#[pymethods]
impl Teacher {
    /// `on_wait` is called every 20 ms while a table is solved or read.
    #[new]
    fn new(experiment: &str, policy: &str, on_wait: Py<PyAny>) -> PyResult<Self> {
        let raised = Arc::new(Mutex::new(None));
        let kept = Arc::clone(&raised);
        let wait = move |_, _| match Python::attach(|py| py.check_signals().and_then(|()| on_wait.call0(py).map(drop)))
        {
            Ok(()) => ControlFlow::Continue(()),
            Err(exception) => {
                *kept.lock().expect("storing does not panic") = Some(exception);
                ControlFlow::Break(())
            }
        };
        let teacher = Lab::new().parse(experiment).and_then(|it| it.on_progress(wait).teacher(policy));
        Ok(Self { teacher: Mutex::new(teacher.map_err(exception)?), raised })
    }

    fn reseed(&mut self, seed: u64) {
        self.teacher.get_mut().expect("it is never locked").reseed(seed);
    }

    fn actions<'py>(&mut self, batch: PyReadonlyArray4<'py, u8>) -> PyResult<Bound<'py, PyArray1<i64>>> {
        Ok(self.ask(&batch, |teacher, maze| Ok(teacher.decide(maze)?.number() as i64))?.into_pyarray(batch.py()))
    }

    /// Eight for each observation, one after another.
    fn costs<'py>(&mut self, batch: PyReadonlyArray4<'py, u8>) -> PyResult<Bound<'py, PyArray1<f32>>> {
        Ok(self.ask(&batch, maze_lab::Teacher::costs)?.into_flattened().into_pyarray(batch.py()))
    }

    fn values<'py>(&mut self, batch: PyReadonlyArray4<'py, u8>) -> PyResult<Bound<'py, PyArray1<f64>>> {
        Ok(self.ask(&batch, maze_lab::Teacher::exact_value)?.into_pyarray(batch.py()))
    }
}

impl Teacher {
    fn ask<T: Send>(
        &mut self,
        batch: &PyReadonlyArray4<u8>,
        question: fn(&mut maze_lab::Teacher, &Maze) -> Result<T, Error>,
    ) -> PyResult<Vec<T>> {
        let (py, bytes, count) = (batch.py(), batch.as_slice()?, batch.shape()[0]);
        let (teacher, mut answers) = (self.teacher.get_mut().expect("it is never locked"), Vec::with_capacity(count));
        while answers.len() < count {
            let (start, length) = (Instant::now(), bytes.len() / count);
            let answered = py.detach(|| {
                // Reading the clock takes as long as the quickest answers.
                while answers.len() < count && (answers.len() % 16 != 0 || start.elapsed() < POLL) {
                    let index = answers.len();
                    let maze = Maze::from_observation(&bytes[index * length..][..length])
                        .map_err(|error| PyValueError::new_err(format!("observation {index}: {error}")))?;
                    answers.push(question(teacher, &maze).map_err(exception)?);
                }
                Ok(())
            });
            self.raised.lock().expect("storing does not panic").take().map_or(answered, Err)?;
            py.check_signals()?;
        }
        Ok(answers)
    }
}
