//! The compiled part of the Python package. It turns arrays and errors into the lab's and back, and knows no rule of
//! the game. What users see is in `packages/maze_lab/`.

mod convert;
mod environments;
mod host;
mod maps;
mod runs;
mod teacher;

#[pyo3::pymodule]
mod _native {
    use std::ffi::OsString;
    use std::path::PathBuf;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::environments::Environments;
    #[pymodule_export]
    use crate::maps::value_map;
    #[pymodule_export]
    use crate::runs::{Results, explain, load, replay, run};
    #[pymodule_export]
    use crate::teacher::Teacher;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pyfunction]
    fn main(py: Python, script: PathBuf, words: Vec<OsString>) -> u8 {
        py.detach(|| maze_lab::Lab::new().main_of_script(script, words))
    }
}
