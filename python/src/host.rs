//! Runs the lab on other threads, while the caller's own thread does all that needs Python.
//!
//! So a policy is called as any function would be: one call at a time, with the caller's thread-local state (such as
//! `torch.no_grad`), and open to Ctrl-C and to a debugger.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{panic, thread};

use maze_lab::{BatchPolicy, Error, Lab, Maze, Rng, SeededPolicy};
use numpy::{IntoPyArray, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::convert::{PLANES, decisions, exception};

const POLL: Duration = Duration::from_millis(20);

#[derive(FromPyObject)]
pub enum Function {
    Agent(Agent),
    Scorer(Scorer),
}

/// A policy for the maze. `decide` takes observations and a random fraction for each, and gives an array of actions.
#[derive(FromPyObject)]
pub struct Agent {
    name: String,
    version: Option<String>,
    batch_size: usize,
    decide: Py<PyAny>,
}

/// A function from a seed to a score.
#[derive(FromPyObject)]
pub struct Scorer {
    name: String,
    version: Option<String>,
    /// Whether `score` only waits for another process, so that the lab's threads can call it side by side.
    is_remote: bool,
    score: Py<PyAny>,
}

/// A call into Python. If it is dropped without being made, the run stops.
type Call = Box<dyn FnOnce(Python) -> PyResult<()> + Send>;

enum Message {
    Ask(Call),
    Finished,
}

/// What the work is given, to hear of an exception and to tell how far it is.
#[derive(Clone, Default)]
pub struct Link {
    is_cancelled: Arc<AtomicBool>,
    progress: Arc<Mutex<(u64, u64)>>,
}

impl Link {
    pub fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed)
    }

    pub fn follow(&self, played: u64, games: u64) -> ControlFlow<()> {
        *self.progress.lock().expect("copying does not panic") = (played, games);
        if self.is_cancelled() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

/// Does the work with a lab that has the functions. The first exception cancels it, and is raised once it has ended.
pub fn serve<T: Send>(
    py: Python,
    functions: &[Function],
    on_progress: &Bound<PyAny>,
    work: impl FnOnce(Lab, Link) -> Result<T, Error> + Send,
) -> PyResult<T> {
    let ((sender, mut messages), link) = (mpsc::channel(), Link::default());
    let lab = functions.iter().fold(Lab::new(), |lab, function| match function {
        Function::Agent(agent) => lab.with_batch_policy(agent.proxy(py, sender.clone())),
        Function::Scorer(scorer) => lab.with_seeded_policy(scorer.proxy(py, sender.clone())),
    });
    let (guard, their_link) = (FinishGuard(sender), link.clone());
    thread::scope(|scope| {
        let worker = thread::Builder::new().spawn_scoped(scope, move || {
            let _guard = guard;
            work(lab, their_link)
        })?;
        let mut raised = None;
        loop {
            let call = match receive(py, &mut messages) {
                Some(Message::Finished) => break,
                _ if raised.is_some() => continue,
                Some(Message::Ask(call)) => Some(call),
                None => None,
            };
            let progress = *link.progress.lock().expect("copying does not panic");
            let answered = call.map_or(Ok(()), |call| call(py));
            raised = answered.and_then(|()| py.check_signals()).and_then(|()| on_progress.call1(progress)).err();
            link.is_cancelled.store(raised.is_some(), Ordering::Relaxed);
        }
        let ending = worker.join().unwrap_or_else(|panic| panic::resume_unwind(panic));
        raised.map_or_else(|| ending.map_err(exception), Err)
    })
}

fn receive(py: Python, messages: &mut Receiver<Message>) -> Option<Message> {
    py.detach(move || messages.recv_timeout(POLL).ok())
}

/// Says that the work has ended, even if by a panic.
struct FinishGuard(Sender<Message>);

impl Drop for FinishGuard {
    fn drop(&mut self) {
        let _ = self.0.send(Message::Finished);
    }
}

/// Has the caller's thread make a call, and waits for its answer. It breaks if the call raises an exception.
fn ask<T: Send + 'static>(
    host: &Sender<Message>,
    call: impl FnOnce(Python) -> PyResult<T> + Send + 'static,
) -> ControlFlow<(), T> {
    let (answer, answers) = mpsc::channel();
    let _ = host.send(Message::Ask(Box::new(move |py| {
        let _ = answer.send(call(py)?);
        Ok(())
    })));
    answers.recv().map_or(ControlFlow::Break(()), ControlFlow::Continue)
}

impl Agent {
    /// Stands in for it on the lab's threads.
    fn proxy(&self, py: Python, host: Sender<Message>) -> BatchPolicy {
        let decide = Arc::new(self.decide.clone_ref(py));
        let act = move |mazes: &[&Maze], rngs: &mut [&mut Rng]| {
            let size = mazes[0].size();
            let mut observations = vec![0; mazes.len() * PLANES * size * size];
            for (maze, out) in mazes.iter().zip(observations.chunks_mut(PLANES * size * size)) {
                maze.observe(out);
            }
            let fractions = Vec::from_iter(rngs.iter_mut().map(|rng| rng.fraction()));
            let decide = Arc::clone(&decide);
            ask(&host, move |py| {
                let observations = observations.into_pyarray(py).reshape([fractions.len(), PLANES, size, size])?;
                let actions = decide.bind(py).call1((observations, fractions.into_pyarray(py)))?;
                decisions(actions.extract::<PyReadonlyArray1<i64>>()?.as_slice()?)
            })
        };
        let policy = BatchPolicy::new(&self.name, act).batch_size(self.batch_size);
        self.version.iter().fold(policy, |policy, version| policy.version(version))
    }
}

impl Scorer {
    /// Stands in for it on the lab's threads.
    fn proxy(&self, py: Python, host: Sender<Message>) -> SeededPolicy {
        let function = Arc::new(self.score.clone_ref(py));
        let is_remote = self.is_remote;
        let score = move |seed: u64| {
            let function = Arc::clone(&function);
            let call = move |py: Python| function.bind(py).call1((seed,))?.extract::<f64>();
            if !is_remote {
                return ask(&host, call);
            }
            match Python::attach(call) {
                Ok(score) => ControlFlow::Continue(score),
                // Only the caller's thread can raise it.
                Err(error) => ask(&host, |_| Err(error)),
            }
        };
        let policy = SeededPolicy::interruptible(&self.name, score);
        self.version.iter().fold(policy, |policy, version| policy.version(version))
    }
}
