//! `lab check`: every exact answer against one found another way.
//!
//! Each topic takes the solvers under test as an argument, so that its tests can show it catching wrong ones.

mod distance;
mod distribution;
mod evidence;
mod hat;
mod maze;
mod screw;
pub(crate) mod tester;
mod verdict;

use std::path::Path;

pub(crate) use verdict::{Check, table_of};

use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::fs::create_folder;
use crate::base::outputs::{Outputs, Subject, marked};
use crate::base::table::Format;
use crate::policy::Registry;
use crate::report::chart;
use evidence::Evidence;

/// A text near the start of each table, in every release.
const MARKS: [(&str, &str); 3] = [
    ("checks.csv", "case,method,value,other_method,"),
    ("totals.csv", "total,optimal,shorter_way"),
    ("distance.csv", "policy,size,games,capped,optimum,"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Topic {
    Maze,
    Hat,
    Screw,
}

impl Topic {
    pub const ALL: [Self; 3] = [Self::Maze, Self::Hat, Self::Screw];

    pub const fn name(self) -> &'static str {
        ["maze", "hat", "screw"][self as usize]
    }
}

/// Runs a topic's checks, and writes its tables and charts to a folder of its name in `out`.
pub(crate) fn check(topic: Topic, out: &Path, registry: &Registry, control: Control) -> Result<Vec<Check>> {
    let folder = out.join(topic.name());
    create_folder(&folder)?;
    let outputs = Outputs::open(&folder, "checks", || marked(&folder, &MARKS))?;
    let Evidence { checks, mut tables, figures } = match topic {
        Topic::Maze => maze::check(registry, control)?,
        Topic::Hat => hat::check(&hat::SOLVERS, hat::MOST_STUDENTS),
        Topic::Screw => screw::check(&screw::SOLVERS, screw::FULL),
    };
    tables.push(("checks.csv", table_of(&checks)));
    for (name, table) in tables {
        let table = table.render(Format::Csv);
        outputs.write(name, Subject::of(&[&table]), &table, control)?;
    }
    chart::write_all(&folder.join("charts"), &figures, control)?;
    Ok(checks)
}
