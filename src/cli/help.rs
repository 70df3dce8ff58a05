//! `lab --help`, with the commands grouped by job.

use clap::Command;

pub(super) const GROUPS: [(&str, &[&str]); 8] = [
    ("Play", &["new", "list", "run"]),
    ("Compare any seeded programs", &["race", "import"]),
    ("Read the results", &["compare", "report", "replay", "export"]),
    ("Make a policy better", &["explain", "map", "tune", "train"]),
    ("Work with outside bots", &["judge", "bot"]),
    ("Play on many machines", &["submit", "merge"]),
    ("Get exact answers", &["solve", "check", "hat", "screw"]),
    ("Other", &["bench", "completions"]),
];

/// Clap has one heading for all commands, so the groups are part of the template.
pub(super) fn grouped(command: Command) -> Command {
    let heading = command.get_styles().get_header();
    let literal = command.get_styles().get_literal();
    let mut groups = String::new();
    for (title, names) in GROUPS {
        groups += &format!("{heading}{title}:{heading:#}\n");
        for name in names {
            let about = command.find_subcommand(name).and_then(Command::get_about).expect("every command is described");
            groups += &format!("  {literal}{name:12}{literal:#} {about}\n");
        }
        groups += "\n";
    }
    let options = format!("{heading}Options:{heading:#}\n{{options}}{{after-help}}");
    command.help_template(format!("{{about-with-newline}}\n{{usage-heading}} {{usage}}\n\n{groups}{options}"))
}
