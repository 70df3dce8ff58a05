//! `lab list`.

use super::output::{Status, print};
use crate::base::error::Result;
use crate::base::table::{Field, Format, Table};
use crate::maze::{Boards, Ends};
use crate::plan::{EXTERNAL, standard_suites};
use crate::policy::{Registry, external};

/// List the policies, their parameters and the standard suites
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lab list
  lab list --format json")]
pub(super) struct Args {
    /// How to print the list. CSV and JSON have one row for each policy, parameter and suite
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
}

/// A kind of policy, or a suite.
struct Listed {
    name: String,
    about: String,
    /// The key, the default, the values and the purpose of each.
    parameters: Vec<[String; 4]>,
}

pub(super) fn execute(args: Args, registry: &Registry) -> Result<Status> {
    let suite =
        |(name, boards): &(String, Boards)| Listed { name: name.clone(), about: describe(boards), parameters: vec![] };
    let suites = Vec::from_iter(standard_suites().iter().map(suite));
    let policies = policies(registry);
    print(match args.format {
        Format::Table => format!("Policies\n{}\nStandard suites\n{}", outline(&policies), outline(&suites)),
        format => table(&policies, &suites).render(format),
    })?;
    Ok(Status::Done)
}

fn policies(registry: &Registry) -> Vec<Listed> {
    let built_in = registry.kinds().iter().map(|kind| Listed {
        name: kind.name.clone(),
        about: kind.about.clone(),
        parameters: kind
            .parameters
            .iter()
            .map(|known| [known.key.clone(), known.default.to_string(), known.domain.to_string(), known.about.clone()])
            .collect(),
    });
    let timeout = external::DEFAULT_TIMEOUT.as_secs().to_string();
    let keys = [
        ["command", "", "a list of words", "The program and its arguments, run in the experiment's folder"],
        ["params", "", "a table", "Values for each {key} in the command"],
        ["timeout", &timeout, "seconds", "The time for one game"],
        ["persistent", "false", "true or false", "One process plays many games, each after a line with its seed"],
        ["files", "", "a list of paths", "What the bot depends on, besides the files in its command"],
        ["outputs", "", "a list of paths", "Files and folders that the bot writes or never reads"],
        ["version", "", "a word", "Stands for its code and files when stored games are checked"],
    ];
    let about = "Any program that speaks the contest protocol".to_owned();
    let parameters = keys.map(|key| key.map(str::to_owned)).into();
    built_in.chain([Listed { name: EXTERNAL.to_owned(), about, parameters }]).collect()
}

fn describe(boards: &Boards) -> String {
    let size = boards.sizes()[0];
    let (layout, ends) = match *boards {
        Boards::Scatter { density: 0.0, ends, .. } => ("no blocks".to_owned(), ends),
        Boards::Scatter { density: 1.0, ends, .. } => ("all blocks".to_owned(), ends),
        Boards::Scatter { density, ends, .. } => (format!("scatter of density {density}"), ends),
        Boards::Corridors { ends, .. } => ("corridors".to_owned(), ends),
        Boards::Given(ref mazes) => {
            ("the contest's sample".to_owned(), Ends { start: Some(mazes[0].piece()), finish: Some(mazes[0].finish()) })
        }
    };
    let route = match ends.start.zip(ends.finish) {
        Some((a, b)) => format!("from ({}, {}) to ({}, {})", a.row(), a.column(), b.row(), b.column()),
        None => "random start and finish".to_owned(),
    };
    format!("{size} × {size}, {layout}, {route}")
}

fn outline(things: &[Listed]) -> String {
    let width = things.iter().map(|thing| thing.name.chars().count()).max().unwrap_or(0);
    let mut text = String::new();
    for Listed { name, about, parameters } in things {
        text += &format!("  {name:width$}  {about}\n");
        for [key, default, values, about] in parameters {
            let setting = if default.is_empty() { key.clone() } else { format!("{key} = {default}") };
            text += &format!("  {:width$}    {setting:18}  {about} ({values})\n", "");
        }
    }
    text
}

fn table(policies: &[Listed], suites: &[Listed]) -> Table {
    let mut table = Table::new(["type", "name", "parameter", "default", "values", "about"]);
    let mut push = |row: [&str; 6]| table.push(row.map(|text| Field::from((!text.is_empty()).then_some(text))).into());
    for (sort, things) in [("policy", policies), ("suite", suites)] {
        for Listed { name, about, parameters } in things {
            push([sort, name, "", "", "", about]);
            for [key, default, values, about] in parameters {
                push(["parameter", name, key, default, values, about]);
            }
        }
    }
    table
}
