//! `lab check`.

use std::path::{Path, PathBuf};

use super::output::{Status, print};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::table::Format;
use crate::check::{Check, Topic, check, table_of};
use crate::policy::Registry;

/// Cross-check the exact solutions against independent methods; exit with 1 on any disagreement
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lab check                       Everything, within about a minute
  lab check maze --out checked    Also measures how far each policy is from perfect play")]
pub(super) struct Args {
    /// What to check; left out, all three
    #[arg(value_enum, ignore_case = true)]
    topic: Option<Topic>,

    /// Where to write a folder of CSV files and charts for each topic
    #[arg(long, value_name = "DIR", default_value = "results/check")]
    out: PathBuf,

    /// How to print the table
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
}

pub(super) fn execute(args: Args, registry: &Registry, control: Control) -> Result<Status> {
    let mut checks = Vec::new();
    for topic in Topic::ALL.into_iter().filter(|&topic| args.topic.is_none_or(|asked| asked == topic)) {
        checks.extend(check(topic, &args.out, registry, control)?);
    }
    let printed = print(table_of(&checks).render(args.format));
    let status = judge(&checks, &args.out, control);
    // A reader who leaves early must not turn a disagreement into a success.
    if status == Status::Done { printed.map(|()| status) } else { Ok(status) }
}

fn judge(checks: &[Check], out: &Path, control: Control) -> Status {
    let count = checks.len();
    let out = out.display();
    let failed: Vec<&str> = checks.iter().filter(|check| !check.agrees).map(|check| check.case.as_str()).collect();
    if failed.is_empty() {
        control.note(format!("All {count} checks agree. Tables and charts are in {out}"));
        return Status::Done;
    }
    super::terminal::error(format!(
        "{} of {count} checks disagree; see {out}\n  {}",
        failed.len(),
        failed.join("\n  ")
    ));
    Status::CheckFailed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_disagreement_fails_the_command() {
        let checks = [1, 1, 2].map(|other: u64| Check::equal("a case".to_owned(), ["one", "other"], [1, other]));
        assert_eq!(judge(&checks[..2], Path::new("out"), Control::unwatched(1)), Status::Done);
        assert_eq!(judge(&checks, Path::new("out"), Control::unwatched(1)), Status::CheckFailed);
    }
}
