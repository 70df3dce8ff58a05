//! Decodes the files that people type, and phrases numbers and lists for messages.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};

use crate::base::error::{Error, Result};

/// One mebibyte in bytes, which is the size limit of an experiment or a board file.
pub(crate) const MEBIBYTE: u64 = 1 << 20;

/// A decoded file. Its lines end in `\n`, and errors refer to it by `name`.
#[derive(Clone, Debug)]
pub(crate) struct Text {
    pub name: String,
    pub content: String,
}

/// A run of characters between white space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Token<'a> {
    pub text: &'a str,
    /// The number of the token's line, counted from 1.
    pub line: usize,
}

impl Text {
    pub fn new(name: impl Into<String>, content: impl Into<String>) -> Self {
        let mut content = content.into();
        if content.contains('\r') {
            content = content.replace("\r\n", "\n").replace('\r', "\n");
        }
        let name = name.into();
        Self { name, content }
    }

    /// Reads a file of at most `limit` bytes, or stdin for `-`.
    pub fn read(path: &Path, limit: u64) -> Result<Self> {
        let from_stdin = path == Path::new("-");
        let name = if from_stdin { "stdin".to_owned() } else { path.display().to_string() };
        let read = if from_stdin { read_up_to(io::stdin(), limit) } else { read_file_up_to(path, limit) };
        let problem = match read {
            Ok(Some(bytes)) => return Self::decode(name, &bytes),
            Ok(None) => format!(
                "{name} is over the limit of {} MiB for such a file; check that it is the right one",
                limit.div_ceil(MEBIBYTE)
            ),
            Err(_) if path.is_dir() => format!("{name} is a folder; name a file in it"),
            Err(cause) => {
                return Err(Error::input(format!("cannot read {name}: {cause}; check the path")).caused_by(cause));
            }
        };
        Err(Error::input(problem))
    }

    /// Decodes the bytes as UTF-8, unless a byte order mark names another encoding.
    pub fn decode(name: impl Into<String>, bytes: &[u8]) -> Result<Self> {
        let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
        let (content, malformed) = encoding.decode_without_bom_handling(&bytes[mark..]);
        let text = Self::new(name, content);
        let unreadable = |c: char| c == '\0' || (malformed && c == char::REPLACEMENT_CHARACTER);
        match text.content.find(unreadable) {
            None => Ok(text),
            Some(offset) => {
                let line = 1 + text.content[..offset].matches('\n').count();
                let problem = format!("this is not {} text; save it as UTF-8", encoding.name());
                Err(text.error(line, problem))
            }
        }
    }

    pub fn tokens(&self) -> impl Iterator<Item = Token<'_>> {
        let lines = self.content.lines().zip(1..);
        lines.flat_map(|(words, line)| words.split_whitespace().map(move |text| Token { text, line }))
    }

    /// Returns the number of the last line that is not blank. A file that ends too early is reported there.
    pub fn last_line(&self) -> usize {
        self.content.trim_end().lines().count().max(1)
    }

    /// Makes an input error that names this file and one of its lines.
    pub fn error(&self, line: usize, problem: impl Display) -> Error {
        Error::input(format!("{}, line {line}: {problem}", self.name))
    }
}

/// Reads to the end, or returns `None` if there are more than `limit` bytes.
fn read_up_to(source: impl Read, limit: u64) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    let length = source.take(limit + 1).read_to_end(&mut bytes)?;
    Ok((length as u64 <= limit).then_some(bytes))
}

/// Does what `read_up_to` does, but refuses a regular file that is too long without reading it.
fn read_file_up_to(path: &Path, limit: u64) -> io::Result<Option<Vec<u8>>> {
    let file = File::open(path)?;
    if file.metadata().is_ok_and(|file| file.is_file() && file.len() > limit) {
        return Ok(None);
    }
    read_up_to(file, limit)
}

/// Quotes a user's input for a message. Long input is cut short, and control characters are escaped.
pub(crate) fn quoted(input: &str) -> String {
    const LONGEST: usize = 48;
    let mut shown = String::from('`');
    for c in input.chars().take(LONGEST) {
        if c.is_control() {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    if input.chars().nth(LONGEST).is_some() {
        shown.push('…');
    }
    shown + "`"
}

/// Advises what to write for an unknown word: the nearest known word, or the whole list if none is near.
pub(crate) fn suggest(word: &str, known: &[&str]) -> String {
    let word: String = word.to_lowercase().chars().take(64).collect();
    let likeness = |other: &str| strsim::jaro_winkler(&word, &other.to_lowercase());
    let nearest = known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    match nearest {
        Some(nearest) if likeness(nearest) > 0.8 => format!("did you mean `{nearest}`?"),
        Some(_) => format!("use one of `{}`", known.join("`, `")),
        None => "leave it out".to_owned(),
    }
}

/// Writes a number with commas between thousands, as in `1,234,567`.
pub(crate) fn grouped(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}

/// Writes a number of bytes in decimal units, as in `512 B` or `1.50 GB`.
pub(crate) fn byte_size(bytes: u64) -> String {
    match bytes.max(1).ilog(1000) {
        0 => format!("{bytes} B"),
        power => {
            let unit = ["kB", "MB", "GB", "TB", "PB", "EB"][power as usize - 1];
            format!("{:.2} {unit}", bytes as f64 / 1000u64.pow(power) as f64)
        }
    }
}

/// Writes a count with its noun, as in `1 game` or `2,000 games`.
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// Keeps the first `most` items, and replaces the rest by one such as `and 7 more`. A single extra item stays.
pub(crate) fn first_few(mut items: Vec<String>, most: usize) -> Vec<String> {
    if items.len() > most + 1 {
        let more = items.split_off(most).len();
        items.push(format!("and {more} more"));
    }
    items
}

/// Joins items as in `a, b and c`. A long list is cut short.
pub(crate) fn listed(items: &[impl AsRef<str>]) -> String {
    let shown = first_few(items.iter().map(|item| item.as_ref().to_owned()).collect(), 5);
    match shown.split_last() {
        Some((more, first)) if shown.len() < items.len() => format!("{} {more}", first.join(", ")),
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => shown.concat(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_and_line_ends_do_not_change_the_text() {
        let utf16: Vec<u8> = "\u{feff}é 1\r\n2\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in ["\u{feff}é 1\r\n2\r\n".as_bytes(), "é 1\r2\r".as_bytes(), &utf16] {
            assert_eq!(Text::decode("a", bytes).unwrap().content, "é 1\n2\n");
        }
    }

    #[test]
    fn undecodable_bytes_are_reported_with_their_line() {
        for bytes in [&b"1\n\xe9\n"[..], b"1\n2\0"] {
            let message = Text::decode("a.txt", bytes).unwrap_err().to_string();
            assert!(message.starts_with("a.txt, line 2: this is not UTF-8"), "{message}");
        }
    }

    #[test]
    fn numbers_are_grouped_and_sizes_get_a_unit() {
        assert_eq!([0, 999, 1000, 1_002_030].map(grouped), ["0", "999", "1,000", "1,002,030"]);
        assert_eq!([0, 999, 1000, 1_500_000_000].map(byte_size), ["0 B", "999 B", "1.00 kB", "1.50 GB"]);
    }

    #[test]
    fn near_misses_get_the_word_and_far_ones_the_list() {
        assert_eq!(suggest("dept", &["depth", "leaf"]), "did you mean `depth`?");
        assert_eq!(suggest("zzz", &["depth", "leaf"]), "use one of `depth`, `leaf`");
    }
}
