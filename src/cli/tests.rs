use super::*;

/// Where clap wraps help that does not go to a terminal. A wrapped example cannot be pasted.
const HELP_WIDTH: usize = 100;

/// The calls of `lab` in a line of shell.
fn calls(line: &str) -> Vec<Vec<String>> {
    let words = shlex::split(&line.replace("<(", "").replace(')', "")).unwrap();
    let steps = words.split(|word| ["|", "&&", ">"].contains(&word.as_str()));
    steps.filter_map(|step| Some(step[step.iter().position(|word| word == "lab")?..].to_vec())).collect()
}

fn check_examples(command: &clap::Command, path: &[&str]) {
    let path = [path, &[command.get_name()]].concat();
    let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    let lines: Vec<&str> = help.lines().skip_while(|line| *line != "Examples:").skip(1).collect();
    assert!(lines.iter().all(|line| line.chars().count() <= HELP_WIDTH), "{help}");
    let examples = lines.iter().filter_map(|line| line.strip_prefix("  ")?.split("  ").next());
    let calls: Vec<Vec<String>> = examples.flat_map(calls).collect();
    assert!(calls.iter().any(|call| call.iter().take(path.len()).eq(&path)), "{path:?} has no example");
    for call in calls {
        // Asking for help is an error with status 0.
        if let Err(error) = Cli::try_parse_from(&call) {
            assert_eq!(error.exit_code(), 0, "{call:?}: {error}");
        }
    }
    command.get_subcommands().for_each(|subcommand| check_examples(subcommand, &path));
}

#[test]
fn every_command_has_examples_and_takes_their_flags() {
    check_examples(&Cli::command(), &[]);
}

#[test]
fn the_help_has_every_command_in_one_group() {
    let mut grouped = Vec::from_iter(help::GROUPS.iter().flat_map(|(_, names)| names.iter().copied()));
    let command = Cli::command();
    let mut all = Vec::from_iter(command.get_subcommands().map(clap::Command::get_name));
    grouped.sort_unstable();
    all.sort_unstable();
    assert_eq!(grouped, all);
    assert!(help::grouped(Cli::command()).render_help().to_string().contains("Make a policy better:\n  explain  "));
}
