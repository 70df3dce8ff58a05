//! `lab race`: from some commands to an experiment, and the folder that it goes to.

use std::path::{Path, PathBuf};

use toml::{Table, Value};

use crate::base::control::Control;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::fs::{self, path_between};
use crate::base::outputs::{Outputs, Subject};
use crate::base::text::Text;
use crate::plan::{COMMAND, Names, Plan, Question, Scoring, diff};
use crate::policy::Registry;
use crate::program_task::ProgramTask;
use crate::publish::Reporter;
use crate::report::Findings;
use crate::run::{self, Destination, Finished, FolderLock, Manifest, Task};
use crate::stats::Until;

const EXPERIMENT: &str = "experiment.toml";
const RESULTS: &str = "results";
const PREFIX: &str = "race-";
/// Commands up to this long are their own names.
const LONGEST_NAME: usize = 30;

pub(crate) struct Race {
    pub commands: Vec<String>,
    /// A name for each command, or none at all.
    pub names: Vec<String>,
    pub scoring: Scoring,
    pub question: Question,
    pub games: u64,
    pub seed: Option<u64>,
    pub inputs: Option<String>,
    pub timeout: Option<f64>,
    pub invalid: Option<Vec<f64>>,
    pub out: Option<PathBuf>,
}

impl Race {
    pub fn play(
        &self,
        registry: &Registry,
        reporter: &Reporter,
        control: Control,
    ) -> Result<Finished<ProgramTask, Findings>> {
        if !self.names.is_empty() && self.names.len() != self.commands.len() {
            return Err(Error::input("give `--name` once for each command, in their order, or not at all"));
        }
        let experiment = self.experiment();
        let plan = Plan::parse(&Text::new("the race", &experiment), Path::new(""), registry).map_err(without_place)?;
        let task = ProgramTask::new(registry);
        task.players(&plan, &plan.pairings())?;
        let manifest = Manifest::starting(plan);
        let destination = match &self.out {
            Some(folder) => checked(&task, manifest, folder, control)?,
            None => own_folder(&task, manifest, control)?,
        };
        let lock = FolderLock::take(&destination.folder)?;
        let home = path_between(lock.folder()?, Path::new("."))?;
        let text = format!("folder = {}\n{experiment}", Value::from(home.to_string_lossy().as_ref()));
        Outputs::open(lock.folder()?, "race", Vec::new)?.write(EXPERIMENT, Subject::of(&[&text]), &text, control)?;
        drop(lock);
        run::play(&task, destination, reporter, control)
    }

    /// The text of its experiment file, whose paths start from the working directory.
    fn experiment(&self) -> String {
        let is_alone = self.commands.len() == 1;
        let until = if is_alone { self.question.margin().map(|_| Until::Precise) } else { Some(Until::Best) };
        let mut text = self.scoring.to_toml() + &Question { until, ..self.question.clone() }.to_toml();
        text += &format!("games = {}\nseed = {}\n", self.games, self.seed.unwrap_or(0));
        text.extend(self.invalid.iter().map(|scores| format!("invalid = {}\n", Value::from(scores.clone()))));
        text.extend(self.inputs.iter().map(|path| format!("\n[[suite]]\ninputs = {}\n", Value::from(path.as_str()))));
        let names = if self.names.is_empty() { names_of(&self.commands) } else { self.names.clone() };
        for (name, command) in names.iter().zip(&self.commands) {
            let keys = [("name", name.as_str()), ("kind", COMMAND), ("command", command)];
            let mut table = Table::from_iter(keys.map(|(key, value)| (key.to_owned(), value.into())));
            table.extend(self.timeout.map(|seconds| ("timeout".to_owned(), seconds.into())));
            text += &format!("\n[[policy]]\n{table}");
        }
        text
    }
}

/// The user has never seen the experiment's text, so a place in it would say nothing.
fn without_place(error: Error) -> Error {
    let message = error.to_string();
    let first_line = message.lines().next().unwrap_or_default();
    Error::input(first_line.split_once(": ").map_or(first_line, |(_, problem)| problem))
}

/// The folder with its stored games checked, or the refusal to build on them.
fn checked(
    task: &ProgramTask,
    manifest: Manifest,
    folder: &Path,
    control: Control,
) -> Result<Destination<ProgramTask>> {
    let work = Destination::new(manifest.clone(), folder).plan_work(task, control).map_err(|error| {
        match error.to_string().split_once("\nTo keep them") {
            // The flags that `lab run` offers are not those of `lab race`.
            Some((problem, _)) => Error::input(format!("{problem}\nGive `--out` another folder, or leave it out.")),
            None => error,
        }
    })?;
    // The driver plans the work once more, and tells of it then. Only the fingerprints that were checked carry over.
    let policies = work.manifest.experiment.policies;
    let manifest = Manifest::new(Plan { policies, ..manifest.experiment }, None);
    Ok(Destination { is_checked: true, ..Destination::new(manifest, folder) })
}

/// The latest folder that holds this very race, or else a new one.
fn own_folder(task: &ProgramTask, manifest: Manifest, control: Control) -> Result<Destination<ProgramTask>> {
    let number_of = |folder: PathBuf| folder.file_name()?.to_str()?.strip_prefix(PREFIX)?.parse::<u32>().ok();
    let folder = |number: u32| Path::new(RESULTS).join(format!("{PREFIX}{number}"));
    let mut numbers = Vec::from_iter(fs::entries(Path::new(RESULTS)).filter_map(number_of));
    numbers.sort_unstable();
    let plan = &manifest.experiment;
    let is_same = |stored: &Plan| {
        let is_unedited = plan.policies.iter().zip(&stored.policies).all(|(now, was)| !diff::is_edited(now, was));
        stored.scoring == plan.scoring
            && stored.policies.len() == plan.policies.len()
            && is_unedited
            && diff::changes(plan, stored).is_empty()
    };
    let holds_it = |folder: &PathBuf| Manifest::read(folder).is_ok_and(|stored| is_same(&stored.experiment));
    if let Some(stored) = numbers.iter().rev().copied().map(folder).find(holds_it) {
        match checked(task, manifest.clone(), &stored, control) {
            Err(error) if error.kind() == ErrorKind::Input => {
                control.note(format!(
                    "The programs no longer play as they did in {}, so this is a new race.",
                    stored.display()
                ));
            }
            outcome => return outcome,
        }
    }
    Ok(Destination::new(manifest, &folder(numbers.last().map_or(1, |last| last.saturating_add(1)))))
}

/// Short commands are their own names. Long ones are named by the words in which they differ.
fn names_of(commands: &[String]) -> Vec<String> {
    let words = Vec::from_iter(commands.iter().map(|command| Vec::from_iter(command.split_whitespace())));
    let shortest = words.iter().map(Vec::len).min().unwrap_or(0);
    let all_share =
        |word_of: &dyn for<'a> Fn(&[&'a str]) -> &'a str| words.iter().all(|own| word_of(own) == word_of(&words[0]));
    let mut start = 0;
    let mut end = 0;
    if commands.iter().any(|command| command.chars().count() > LONGEST_NAME) && words.iter().any(|own| *own != words[0])
    {
        while start + 1 < shortest && all_share(&|own| own[start]) {
            start += 1;
        }
        // A flag or a number says little without the word before it.
        while start > 0
            && words
                .iter()
                .any(|own| !own[start].starts_with(|first: char| first.is_alphabetic() || "./".contains(first)))
        {
            start -= 1;
        }
        while start + end + 1 < shortest && all_share(&|own| own[own.len() - 1 - end]) {
            end += 1;
        }
    }
    let mut taken = Names::default();
    let name = |(own, number): (&Vec<&str>, usize)| {
        let mut plain = own[start..own.len() - end].join(" ");
        if let Some((cut, _)) = plain.char_indices().nth(LONGEST_NAME + 10) {
            plain.replace_range(cut.., "…");
        }
        let mut candidates = [plain.clone(), format!("{plain} #{number}")].into_iter();
        candidates.find(|name| taken.take(name).is_ok()).unwrap_or_else(|| format!("command {number}"))
    };
    words.iter().zip(1..).map(name).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(commands: [&str; 2]) -> Vec<String> {
        names_of(&commands.map(str::to_owned))
    }

    #[test]
    fn commands_are_named_by_what_sets_them_apart() {
        assert_eq!(names(["./old {seed}", "./new {seed}"]), ["./old {seed}", "./new {seed}"]);
        assert_eq!(
            names(["tools/tester --quiet ./old < {input}", "tools/tester --quiet ./new < {input}"]),
            ["./old", "./new"]
        );
        assert_eq!(
            names(["python3 train.py --rate 0.1 {seed}", "python3 train.py --rate 0.5 {seed}"]),
            ["train.py --rate 0.1", "train.py --rate 0.5"]
        );
        assert_eq!(names(["./same", "./same"]), ["./same", "./same #2"]);
    }
}
