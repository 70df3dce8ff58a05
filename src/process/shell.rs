//! Commands that are given as text, and so run in the system's shell.

use std::path::Path;
use std::process::{Command, Stdio};

use crate::base::error::{Error, Result};
use crate::base::outcome::last_lines;
use crate::base::text::quoted;

/// The most lines of a failed build's output that are shown.
const LINES_SHOWN: usize = 60;

/// The program and the arguments that run a text in the shell.
pub(crate) fn shell_command(text: &str) -> Vec<String> {
    let shell = if cfg!(windows) { ["cmd", "/C"] } else { ["/bin/sh", "-c"] };
    shell.into_iter().chain([text]).map(str::to_owned).collect()
}

/// Runs a build to its end. If it fails, the error has its output.
pub(crate) fn build(text: &str, folder: &Path) -> Result<()> {
    let words = shell_command(text);
    let mut command = Command::new(&words[0]);
    let output = command.args(&words[1..]).current_dir(Path::new(".").join(folder)).stdin(Stdio::null()).output();
    let output = output.map_err(|cause| Error::input(format!("cannot start the shell for the build: {cause}")))?;
    if output.status.success() {
        return Ok(());
    }
    let lines = last_lines(&[output.stdout, output.stderr].concat(), LINES_SHOWN);
    Err(Error::input(format!("the build {} failed ({}); mend it, and run again{lines}", quoted(text), output.status)))
}

/// The words of a shell command: those that it redirects its output to, and the others.
fn written_and_others(text: &str) -> (Vec<String>, Vec<String>) {
    let spaced = text.replace(">&", " ").replace(['<', '|', '&', ';', '(', ')'], " ").replace('>', " > ");
    let mut written = Vec::new();
    let mut others = Vec::new();
    let mut is_written = false;
    for word in shlex::split(&spaced).unwrap_or_default() {
        let is_arrow = word == ">";
        match is_written {
            _ if is_arrow => {}
            true => written.push(word),
            false => others.push(word),
        }
        is_written = is_arrow;
    }
    (written, others)
}

/// The words that a shell command redirects its output to, and also uses elsewhere.
pub(crate) fn files_read_back(text: &str) -> Vec<String> {
    let (mut written, others) = written_and_others(text);
    written.retain(|file| others.contains(file) && !file.starts_with("/dev/"));
    written
}

/// A star on its own is more likely a product in arithmetic than a name for every file.
fn is_pattern(word: &str) -> bool {
    word != "*" && word.contains('*') && !word.contains("**") && Path::new(word).is_relative()
}

/// The files in or from a folder that a shell command names, also by a pattern such as `*.cpp`. A file that it
/// redirects its output to is not among them.
pub(crate) fn files_named_by(text: &str, folder: &Path) -> Vec<String> {
    let (written, others) = written_and_others(text);
    let mut files = Vec::new();
    for word in others.iter().filter(|word| !written.contains(word)) {
        if folder.join(word).is_file() {
            files.push(word.clone());
        } else if is_pattern(word) {
            let pattern = format!("{}/{word}", glob::Pattern::escape(&folder.to_string_lossy()));
            let matches = glob::glob(&pattern).into_iter().flatten().flatten().filter(|path| path.is_file());

            files.extend(matches.filter_map(|path| Some(path.strip_prefix(folder).ok()?.to_str()?.to_owned())));
        }
    }
    files
}
