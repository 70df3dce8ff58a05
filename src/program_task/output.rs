//! Finding the score and the data in what a command prints, as it comes and in bounded memory.

use regex_lite::Regex;

use super::rows::HEADER;
use crate::base::table::without_formula;
use crate::base::text::quoted;

/// Of a longer line, only this many bytes at its end are read.
const LONGEST_LINE: usize = 1 << 16;
const MOST_DATA: usize = 64;
const LONGEST_DATUM: usize = 200;

/// What one stream has held so far.
pub(super) struct Scanner<'a> {
    pattern: Option<&'a Regex>,
    line: Vec<u8>,
    /// The score of the last line that gave one.
    pub marked: Option<String>,
    /// The first line of any other sort, and how many there were. Empty lines do not count.
    pub other: Option<String>,
    pub others: u64,
    pub data: Vec<(String, String)>,
}

impl<'a> Scanner<'a> {
    /// Without a `pattern`, a score is marked by `Score =`.
    pub fn new(pattern: Option<&'a Regex>) -> Self {
        Self { pattern, line: Vec::new(), marked: None, other: None, others: 0, data: Vec::new() }
    }

    /// A carriage return ends a line too, as progress bars use it.
    pub fn take(&mut self, bytes: &[u8]) {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n' || byte == b'\r') {
            self.line.extend_from_slice(piece);
            if matches!(piece.last(), Some(b'\n' | b'\r')) {
                self.end_line();
            } else if self.line.len() > 2 * LONGEST_LINE {
                self.line.drain(..self.line.len() - LONGEST_LINE);
            }
        }
    }

    /// Reads the line so far as a whole one.
    pub fn end_line(&mut self) {
        let mut bytes = std::mem::take(&mut self.line);
        let line = String::from_utf8_lossy(&bytes);
        if line.contains('\x1b') {
            self.read(console::strip_ansi_codes(&line).trim());
        } else {
            self.read(line.trim_start_matches('\u{feff}').trim());
        }
        bytes.clear();
        self.line = bytes;
    }

    fn read(&mut self, line: &str) {
        if let Some(datum) = line.strip_prefix("[DATA]") {
            self.read_datum(datum);
            // A pattern may take its score from such a line.
            self.marked = self.score_in(line).or(self.marked.take());
        } else if let Some(score) = self.score_in(line) {
            self.marked = Some(score);
        } else if !line.is_empty() {
            self.others += 1;
            self.other.get_or_insert_with(|| line.to_owned());
        }
    }

    fn score_in(&self, line: &str) -> Option<String> {
        if let Some(pattern) = self.pattern {
            let found = pattern.captures_iter(line).last()?;
            return found.get(1).or(found.get(0)).map(|score| score.as_str().trim().to_owned());
        }
        let rest = line.strip_prefix("Score")?.trim_start().strip_prefix('=')?.trim_start();
        // More may follow, as in `Score = 12.5, RunTime = 30 ms`. A comma between digits stays, and makes it no number.
        let word = rest.split_whitespace().next().unwrap_or_default();
        let ends_number = |&(at, _): &(usize, &str)| !word[at + 1..].starts_with(|next: char| next.is_ascii_digit());
        Some(word[..word.match_indices([',', ';']).find(ends_number).map_or(word.len(), |(at, _)| at)].to_owned())
    }

    fn read_datum(&mut self, datum: &str) {
        let Some((name, value)) = datum.split_once('=').map(|(name, value)| (name.trim(), value.trim())) else {
            return;
        };
        if name.is_empty() || value.is_empty() {
            return;
        }
        let plain = |letter: char| if letter.is_alphanumeric() || letter == '.' { letter } else { '_' };
        let mut name: String = name.chars().take(LONGEST_DATUM).map(plain).collect();
        if HEADER.trim_end().split(',').any(|own| own == name) {
            name.insert_str(0, "data_");
        }
        let value: String = value.chars().take(LONGEST_DATUM).collect();
        let value = without_formula(value.replace(char::is_control, " ").trim().to_owned());
        self.set(name, value);
    }

    /// A later value replaces an earlier one of the same name.
    pub fn set(&mut self, name: String, value: String) {
        if let Some((_, earlier)) = self.data.iter_mut().find(|(known, _)| *known == name) {
            *earlier = value;
        } else if self.data.len() < MOST_DATA {
            self.data.push((name, value));
        }
    }

    /// The only line, if there was nothing else but data. With a pattern, that is no score.
    pub fn lone_line(&self) -> Option<&str> {
        self.other.as_deref().filter(|_| self.others == 1 && self.pattern.is_none())
    }
}

/// Reads a score, or says why it is none in words that follow "it".
pub(super) fn parse_score(text: &str) -> Result<f64, String> {
    text.parse().map_err(|_| format!("printed {} for its score; print a plain number, such as 1234.5", quoted(text)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scanned<'a>(output: &str, pattern: Option<&'a Regex>) -> Scanner<'a> {
        let mut scanner = Scanner::new(pattern);
        for piece in output.as_bytes().chunks(3) {
            scanner.take(piece);
        }
        scanner.end_line();
        scanner
    }

    #[test]
    fn the_last_marked_line_has_the_score() {
        for (output, score) in [
            ("Score = 1\nnoise\nScore = -2.5e3\r\nbye", "-2.5e3"),
            ("Score = 12.5, RunTime = 30 ms\n", "12.5"),
            ("Score=7,RunTime=3", "7"),
            ("10%\r99%\r\x1b[1mScore = 4\x1b[0m\n", "4"),
            ("Score = 1,234\n", "1,234"),
        ] {
            assert_eq!(scanned(output, None).marked.as_deref(), Some(score), "{output}");
        }
        assert_eq!(scanned("Best Score = 3\n", None).marked, None);
        let pattern = Regex::new(r"cost: (\S+)").unwrap();
        assert_eq!(scanned("cost: 9\nScore = 1\nfinal cost: 8 (ok)", Some(&pattern)).marked.as_deref(), Some("8"));
    }

    #[test]
    fn data_stay_text_and_keep_clear_of_the_labs_own_columns() {
        let scanner = scanned("[DATA] N = 5\n[DATA] seed = 3\n[DATA] a,b = =1+1\n[DATA] N = 6\n42\n", None);
        let data = Vec::from_iter(scanner.data.iter().map(|(name, value)| [name.as_str(), value]));
        assert_eq!(data, [["N", "6"], ["data_seed", "3"], ["a_b", "'=1+1"]]);
        assert_eq!(scanner.lone_line(), Some("42"));
    }
}
