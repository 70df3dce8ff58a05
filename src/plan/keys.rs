//! The keys of a TOML table, read as typed values. Every complaint shows its line with a caret.

use std::fmt::Display;
use std::ops::{Range, RangeInclusive};
use std::path::Path;

use console::measure_text_width;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::base::error::{Error, Result};
use crate::base::text::{Text, grouped, quoted, suggest};
use crate::policy::{EXACT_FLOATS, REVISION_REMEDY, Value};

pub(super) const RANGE_KEYS: [&str; 6] = ["from", "to", "start", "log", "whole", "choices"];
const PATH_REMEDY: &str = "write paths with `/`, or put them in 'single quotes'";

/// The value to read in place of the range that begins at an offset in the text.
pub(super) type StandIn = (usize, Value);

/// One table: the top of the file, a `[[suite]]` or a `[[policy]]`.
#[derive(Clone)]
pub(super) struct Keys<'a> {
    text: &'a Text,
    heading: Range<usize>,
    pub items: Vec<Item<'a>>,
}

/// A key and its value, or one element of its list.
#[derive(Clone)]
pub(super) struct Item<'a> {
    text: &'a Text,
    pub key: &'a str,
    key_span: Range<usize>,
    value: &'a Spanned<DeValue<'a>>,
    /// The value is one step of a sweep.
    pub swept: bool,
    stand_ins: &'a [StandIn],
}

pub(super) fn parse(text: &Text) -> Result<Spanned<DeTable<'_>>> {
    DeTable::parse(&text.content).map_err(|cause| {
        let span = cause.span().unwrap_or(0..0);
        let remedy = syntax_remedy(&text.content, span.clone());
        point_at(text, span, format!("{}; {remedy}", cause.message().trim()))
    })
}

/// Advice for a syntax error. It is chosen from the text at `span`, since the parser's wording may change.
fn syntax_remedy(content: &str, span: Range<usize>) -> &'static str {
    let line = &content[line_around(content, span.start)];
    let is_misspelt_flag = content.get(span.clone()).is_some_and(|word| word.starts_with(['t', 'T', 'f', 'F']))
        && content[..span.start].trim_end().ends_with(['=', '[', ',']);
    let has_comma_in_number = line.as_bytes().windows(3).any(|w| matches!(w, [b'0'..=b'9', b',', b'0'..=b'9']));
    let has_bare_point =
        line.as_bytes().windows(3).any(|w| matches!(w, [b' ' | b'=' | b'[' | b',', b'.', b'0'..=b'9']));
    match () {
        _ if is_duplicate(content, span) => "give each key once, and head each table `[[suite]]` or `[[policy]]`",
        _ if is_misspelt_flag => "put text in \"quotes\", and write true and false in small letters",
        _ if line.trim_start().starts_with("```") => "remove the lines of ``` that were copied with the experiment",
        _ if line.contains(['“', '”', '‘', '’', '„']) => "use straight quotes (\") in place of curly ones",
        _ if line.contains(|c: char| c.is_whitespace() && !c.is_ascii()) => "retype the unusual space on this line",
        _ if line.contains('\\') => PATH_REMEDY,
        _ if has_comma_in_number && !line.contains('[') => "write numbers as 0.25 or 10_000, with no comma",
        _ if has_bare_point => "put a digit before the point, as in 0.25",
        _ => "write `key = value`, one to a line, with text in \"quotes\" and lists in [brackets]",
    }
}

/// The `[[key]]` tables, of which there has to be one. `example` is a line that one might hold.
pub(super) fn tables<'a>(text: &Text, top: &Keys<'a>, key: &str, example: &str) -> Result<Vec<Keys<'a>>> {
    let wanted = format!("`[[{key}]]`, and under it a line such as `{example}`");
    let items = top.get(key).map(Item::one_or_more).unwrap_or_default();
    if items.is_empty() {
        return Err(text.error(text.last_line(), format!("the experiment has no {key}; add {wanted}")));
    }
    items.iter().map(|item| item.table(&wanted)).collect()
}

/// Whether the error at `span` is a duplicate key. The test is whether renaming the key makes that error go away.
fn is_duplicate(content: &str, span: Range<usize>) -> bool {
    const FRESH_KEY: &str = "a-key-that-no-experiment-has";
    let (Some(before), Some(key), Some(after)) =
        (content.get(..span.start), content.get(span.clone()), content.get(span.end..))
    else {
        return false;
    };
    let is_valid_key = DeTable::parse(&format!("{key} = 0")).is_ok();
    let renamed = format!("{before}{FRESH_KEY}{after}");
    let fails_later = |cause: toml::de::Error| cause.span().is_some_and(|at| at.start > span.start + FRESH_KEY.len());
    is_valid_key && DeTable::parse(&renamed).err().is_none_or(fails_later)
}

impl<'a> Keys<'a> {
    pub fn new(text: &'a Text, heading: Range<usize>, table: &'a DeTable<'a>) -> Self {
        let items = table.iter().map(|(key, value)| Item {
            text,
            key: key.get_ref(),
            key_span: key.span(),
            value,
            swept: false,
            stand_ins: &[],
        });
        Self { text, heading, items: items.collect() }
    }

    pub fn with_stand_ins(mut self, stand_ins: &'a [StandIn]) -> Self {
        for item in &mut self.items {
            item.stand_ins = stand_ins;
        }
        self
    }

    pub fn get(&self, key: &str) -> Option<&Item<'a>> {
        self.items.iter().find(|item| item.key == key)
    }

    /// Reads a key that may be left out.
    pub fn read<T>(&self, key: &str, read: impl FnOnce(&Item<'a>) -> Result<T>) -> Result<Option<T>> {
        self.get(key).map(read).transpose()
    }

    pub fn require(&self, key: &str, example: &str) -> Result<&Item<'a>> {
        self.get(key)
            .ok_or_else(|| self.error(format!("`{key}` is missing here; add a line such as `{key} = {example}`")))
    }

    /// Refuses any key but the `known`. `owner` is what the table describes.
    pub fn allow_only(&self, known: &[&str], owner: &str) -> Result<()> {
        let Some(item) = self.items.iter().find(|item| !known.contains(&item.key)) else { return Ok(()) };
        let mut settings = super::SETTINGS.iter().chain(&super::OF_MAZE).chain(&super::OF_PROGRAMS);
        let remedy = if settings.any(|key| *key == item.key) {
            "move it to the top of the file, above the first `[[suite]]` or `[[policy]]`".to_owned()
        } else if item.key == "revision" {
            REVISION_REMEDY.to_owned()
        } else {
            suggest(item.key, known)
        };
        Err(item.key_error(format!("{owner} has no key {}; {remedy}", quoted(item.key))))
    }

    pub fn error(&self, problem: impl Display) -> Error {
        point_at(self.text, self.heading.clone(), problem)
    }

    /// An error at the key's value, or at the heading where the key is left out.
    pub fn error_at(&self, key: &str, problem: impl Display) -> Error {
        match self.get(key) {
            Some(item) => item.error(problem),
            None => self.error(problem),
        }
    }

    /// How many tables `combinations` would give.
    pub fn count_combinations(&self, lists: &[&str]) -> usize {
        let sweeps = self.items.iter().filter(|item| !lists.contains(&item.key));
        sweeps
            .filter_map(|item| item.value.get_ref().as_array())
            .fold(1, |count, steps| count.saturating_mul(steps.len()))
    }

    /// A table for each way to take one value from every list, but for the keys that take `lists` as they are.
    /// The key that sorts last varies fastest, so that the swept names come out in order.
    pub fn combinations(&self, lists: &[&str]) -> Result<impl Iterator<Item = Self>> {
        let mut sweeps: Vec<(usize, Vec<Item>)> = Vec::new();
        for (index, item) in self.items.iter().enumerate().filter(|(_, item)| !lists.contains(&item.key)) {
            match item.elements() {
                Some(steps) if steps.is_empty() => return Err(item.error("a sweep is empty; list at least one value")),
                Some(steps) => sweeps.push((index, steps)),
                None => {}
            }
        }
        sweeps.sort_by_key(|(_, steps)| steps[0].key);
        let combination = move |mut number: usize| {
            let mut table = self.clone();
            for (index, steps) in sweeps.iter().rev() {
                table.items[*index] = Item { swept: true, ..steps[number % steps.len()].clone() };
                number /= steps.len();
            }
            table
        };
        Ok((0..self.count_combinations(lists)).map(combination))
    }
}

impl<'a> Item<'a> {
    pub fn error(&self, problem: impl Display) -> Error {
        point_at(self.text, self.value.span(), problem)
    }

    pub fn key_error(&self, problem: impl Display) -> Error {
        point_at(self.text, self.key_span.clone(), problem)
    }

    pub fn wrong(&self, wanted: impl Display) -> Error {
        let found = match self.value.get_ref() {
            DeValue::String(text) if text.trim().parse::<f64>().is_ok() => {
                format!("the text {}, as its quotes make it", quoted(text))
            }
            DeValue::String(text) => format!("the text {}", quoted(text)),
            DeValue::Table(_) => "a table".to_owned(),
            DeValue::Array(_) => "this list".to_owned(),
            _ => quoted(self.text.content.get(self.value.span()).unwrap_or_default()),
        };
        self.error(format!("{} cannot be {found}; write {wanted}", quoted(self.key)))
    }

    pub fn elements(&self) -> Option<Vec<Self>> {
        Some(self.value.get_ref().as_array()?.iter().map(|value| Self { value, ..self.clone() }).collect())
    }

    /// The elements of a list, or the value itself.
    pub fn one_or_more(&self) -> Vec<Self> {
        self.elements().unwrap_or_else(|| vec![self.clone()])
    }

    pub fn table(&self, wanted: &str) -> Result<Keys<'a>> {
        let table = self.value.get_ref().as_table().ok_or_else(|| self.wrong(wanted))?;
        Ok(Keys::new(self.text, self.value.span(), table).with_stand_ins(self.stand_ins))
    }

    /// Where its key begins in the text.
    pub fn offset(&self) -> usize {
        self.key_span.start
    }

    pub fn is_range(&self) -> bool {
        self.table("").is_ok_and(|keys| keys.items.iter().any(|item| RANGE_KEYS.contains(&item.key)))
    }

    fn stand_in(&self) -> Option<&'a Value> {
        self.stand_ins.iter().find(|(offset, _)| *offset == self.offset()).map(|(_, value)| value)
    }

    /// Refuses a range as a parameter's value, unless `lab tune` has supplied a value to stand in for it.
    pub fn refuse_range(&self) -> Result<()> {
        if !self.is_range() || self.stand_in().is_some() {
            return Ok(());
        }
        if self.swept {
            return Err(self.error("a range cannot be a step of a sweep; take away the [brackets]"));
        }
        Err(self.error(format!(
            "{} is a range, and a run needs one value; write one, or search the range with `lab tune {} --games 1e5`",
            quoted(self.key),
            crate::base::fs::shell_word(&self.text.name)
        )))
    }

    /// The value as TOML, with each range replaced by its stand-in.
    pub fn to_toml(&self) -> Result<toml::Value> {
        match (self.stand_in(), self.elements(), self.table("")) {
            (None, Some(items), _) => items.iter().map(Self::to_toml).collect::<Result<_>>().map(toml::Value::Array),
            (None, _, Ok(keys)) => {
                let entries = keys.items.iter().map(|item| Ok((item.key.to_owned(), item.to_toml()?)));
                entries.collect::<Result<_>>().map(toml::Value::Table)
            }
            _ => Ok(toml::Value::try_from(self.scalar()?).expect("a scalar is a plain value")),
        }
    }

    /// The text exactly as it is typed.
    pub fn verbatim(&self) -> Result<&'a str> {
        if let Some(Value::Text(text)) = self.stand_in() {
            return Ok(text);
        }
        self.value.get_ref().as_str().ok_or_else(|| self.wrong("one piece of text, in \"quotes\""))
    }

    pub fn text(&self) -> Result<&'a str> {
        self.verbatim().map(str::trim)
    }

    /// Reads a path. It refuses control characters, since TOML reads the `\n` of `"boards\new.maze"` as a line break.
    pub fn path(&self) -> Result<&'a str> {
        let path = self.verbatim()?;
        if path.contains(char::is_control) {
            Err(self.error(format!("in \"double quotes\", `\\` starts an escape; {PATH_REMEDY}")))
        } else {
            Ok(path.trim())
        }
    }

    pub fn flag(&self) -> Result<bool> {
        self.value.get_ref().as_bool().ok_or_else(|| self.wrong("true or false, with no quotes"))
    }

    pub fn number(&self, accept: impl Fn(f64) -> bool, wanted: &str) -> Result<f64> {
        let number = self.scalar().ok().and_then(|value| value.as_number());
        number.filter(|&number| accept(number)).ok_or_else(|| self.wrong(wanted))
    }

    pub fn whole(&self, range: RangeInclusive<u64>) -> Result<u64> {
        let number = match self.value.get_ref() {
            DeValue::Integer(integer) => u64::from_str_radix(integer.as_str(), integer.radix()).ok(),
            DeValue::Float(float) => whole_number(float.as_str()),
            _ => None,
        };
        number.filter(|number| range.contains(number)).ok_or_else(|| {
            self.wrong(format!("a whole number from {} to the limit of {}", range.start(), grouped(*range.end())))
        })
    }

    pub fn scalar(&self) -> Result<Value> {
        let value = match self.value.get_ref() {
            DeValue::String(text) => Some(Value::Text(text.to_string())),
            DeValue::Boolean(flag) => Some(Value::Flag(*flag)),
            DeValue::Integer(integer) => {
                i64::from_str_radix(integer.as_str(), integer.radix()).ok().map(Value::Integer)
            }
            DeValue::Float(float) => float.as_str().parse().ok().filter(|x: &f64| x.is_finite()).map(Value::Number),
            _ => self.stand_in().cloned(),
        };
        value.ok_or_else(|| self.wrong("a finite number, some text, or true or false"))
    }
}

/// Reads `1000000`, `1_000_000` or `1e6`.
pub(crate) fn whole_number(typed: &str) -> Option<u64> {
    let digits = typed.trim().replace('_', "");
    let float = || digits.parse().ok().filter(|x: &f64| x.fract() == 0.0 && (0.0..EXACT_FLOATS).contains(x));
    digits.parse().ok().or_else(|| float().map(|x| x as u64))
}

/// Turns `\` into `/` unless the path exists in `folder` as typed, so that a path typed on Windows works everywhere.
pub(super) fn portable(folder: &Path, typed: &str) -> String {
    if folder.join(typed).exists() { typed.to_owned() } else { typed.replace('\\', "/") }
}

fn line_around(content: &str, offset: usize) -> Range<usize> {
    let offset = content.floor_char_boundary(offset);
    let start = content[..offset].rfind('\n').map_or(0, |end| end + 1);
    start..content[offset..].find('\n').map_or(content.len(), |length| offset + length)
}

fn point_at(text: &Text, span: Range<usize>, problem: impl Display) -> Error {
    /// Characters shown on either side of the start of the span.
    const REACH: usize = 70;
    let content = &text.content;
    let start = content.floor_char_boundary(span.start.min(content.trim_end().len()));
    let line = line_around(content, start);
    let end = content.floor_char_boundary(span.end.clamp(start, line.end));
    let shown = |part: &str, skip: usize| -> String {
        part.chars().skip(skip).take(REACH).map(|c| if c.is_control() { ' ' } else { c }).collect()
    };
    let before = &content[line.start..start];
    let before = shown(before, before.chars().count().saturating_sub(REACH));
    let indent = " ".repeat(measure_text_width(&before));
    let carets = "^".repeat(measure_text_width(&shown(&content[start..end], 0)).max(1));
    let number = 1 + content[..start].matches('\n').count();
    let after = shown(&content[start..line.end], 0);
    text.error(number, format!("{problem}\n{number:>5} | {before}{after}\n      | {indent}{carets}"))
}
