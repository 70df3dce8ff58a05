//! The ranges that `lab tune` searches: `{ from = 0, to = 300 }` or `{ choices = ["near", "far"] }` in place of a value.

use serde::{Deserialize, Serialize};

use super::keys::{Item, Keys, RANGE_KEYS};
use crate::base::error::Result;
use crate::base::text::quoted;
use crate::policy::{Domain, Parameter, Value};

const MOST_CHOICES: usize = 32;
/// Whole numbers are exact as floats up to here, and no difference of two ends overflows.
const LARGEST_END: f64 = 1e15;
/// Real values are rounded to about this share of their range, so that people can read them.
const RESOLUTION: f64 = 1e-3;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Range {
    /// The parameter's key, spelled as in `PolicySpec::parameters`.
    pub key: String,
    pub values: Values,
    pub start: Value,
}

/// The values of a range. The search works on positions: 0 to 1 between two ends, or the index of a choice.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Values {
    Between { from: f64, to: f64, log: bool, whole: bool },
    Choices(Vec<Value>),
}

impl Range {
    /// Reads a range. `parameter` is `None` for a bot's `params`, which take any value.
    pub(super) fn read(item: &Item, parameter: Option<&Parameter>) -> Result<Self> {
        let keys = item.table("a range")?;
        keys.allow_only(&RANGE_KEYS, "a range")?;
        let accept = |item: &Item| {
            let value = item.scalar()?;
            parameter.map_or(Ok(value.clone()), |known| known.accept(&value).map_err(|problem| item.error(problem)))
        };
        let values = match keys.get("choices") {
            Some(list) => choices(&keys, list, &accept)?,
            None => between(&keys, parameter, &accept)?,
        };
        let start = match keys.get("start") {
            Some(start) => values.member(&accept(start)?).ok_or_else(|| start.wrong(&values))?,
            None => parameter.and_then(|known| values.member(&known.default)).unwrap_or_else(|| values.middle()),
        };
        Ok(Self { key: parameter.map_or(item.key, |known| &known.key).to_owned(), values, start })
    }

    pub fn start_position(&self) -> f64 {
        self.values.position(&self.start)
    }

    /// The value at a position. It is rounded for reading, unless it is the starting value.
    pub fn value(&self, position: f64) -> Value {
        if position == self.start_position() { self.start.clone() } else { self.values.at(position) }
    }

    pub fn choices(&self) -> Option<usize> {
        match &self.values {
            Values::Choices(choices) => Some(choices.len()),
            Values::Between { .. } => None,
        }
    }

    /// Whether a stored number can be a position in this range.
    pub fn has_position(&self, position: f64) -> bool {
        match self.choices() {
            Some(count) => position.fract() == 0.0 && (0.0..count as f64).contains(&position),
            None => (0.0..=1.0).contains(&position),
        }
    }

    /// The distance from a position to the next whole number's, and 0 in a range of real numbers.
    pub fn integer_step_at(&self, position: f64) -> f64 {
        let (Values::Between { to, whole: true, .. }, Some(number)) = (&self.values, self.value(position).as_number())
        else {
            return 0.0;
        };
        let [low, high] = if number < *to { [number, number + 1.0] } else { [number - 1.0, number] };
        self.values.position(&Value::Number(high)) - self.values.position(&Value::Number(low))
    }

    /// Whether the parameter takes values below `from`, and above `to`.
    pub(super) fn can_widen(&self, parameter: Option<&Parameter>) -> [bool; 2] {
        match (&self.values, parameter.map(|known| &known.domain)) {
            (Values::Choices(_), _) => [false; 2],
            (&Values::Between { from, to, .. }, Some(&Domain::Number(least, most))) => [from > least, to < most],
            (&Values::Between { from, to, .. }, Some(&Domain::Integer(least, most))) => {
                [from > least as f64, to < most as f64]
            }
            _ => [true; 2],
        }
    }

    /// Every choice, or both ends.
    pub(super) fn extremes(&self) -> Vec<Value> {
        (0..self.choices().unwrap_or(2)).map(|position| self.values.at(position as f64)).collect()
    }
}

impl Values {
    pub fn position(&self, value: &Value) -> f64 {
        match *self {
            Self::Choices(ref choices) => choices.iter().position(|choice| choice == value).unwrap_or(0) as f64,
            Self::Between { from, to, log, .. } => {
                let [from, to, at] =
                    [from, to, value.as_number().unwrap_or(from)].map(|x| if log { x.ln() } else { x });
                ((at - from) / (to - from)).clamp(0.0, 1.0)
            }
        }
    }

    fn at(&self, position: f64) -> Value {
        match *self {
            Self::Choices(ref choices) => choices[position as usize].clone(),
            Self::Between { from, to, log, whole } => {
                let (number, width) = if log {
                    let number = (from.ln() + position * (to.ln() - from.ln())).exp();
                    (number, number * (to.ln() - from.ln()).min(1.0))
                } else {
                    (from + position * (to - from), to - from)
                };
                let number = match position {
                    ..=0.0 => from,
                    1.0.. => to,
                    _ if whole => number.round(),
                    _ => {
                        let decimals = (-(RESOLUTION * width).log10().floor()).clamp(0.0, 330.0) as usize;
                        format!("{number:.decimals$}").parse().expect("a number reads back")
                    }
                };
                // Adding 0 turns -0 into 0.
                let number = number.clamp(from, to) + 0.0;
                if whole { Value::Integer(number as i64) } else { Value::Number(number) }
            }
        }
    }

    /// The value halfway between the ends, or the first choice.
    fn middle(&self) -> Value {
        self.at(if matches!(self, Self::Choices(_)) { 0.0 } else { 0.5 })
    }

    /// The value as the range spells it, if it is one of the range's.
    fn member(&self, value: &Value) -> Option<Value> {
        match *self {
            Self::Choices(ref choices) => choices.iter().find(|choice| is_same(choice, value)).cloned(),
            Self::Between { from, to, whole, .. } => {
                let number = value.as_number().filter(|x| (from..=to).contains(x) && (!whole || x.fract() == 0.0))?;
                Some(if whole { Value::Integer(number as i64) } else { Value::Number(number + 0.0) })
            }
        }
    }
}

impl std::fmt::Display for Values {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Between { from, to, whole: true, .. } => write!(f, "a whole number from {from} to {to}"),
            Self::Between { from, to, .. } => write!(f, "a number from {from} to {to}"),
            Self::Choices(choices) => f.write_str(&Vec::from_iter(choices.iter().map(Value::to_string)).join(" or ")),
        }
    }
}

/// Compares values as text, because 2 and 2.0 give a bot the same command.
fn is_same(a: &Value, b: &Value) -> bool {
    a.to_string() == b.to_string()
}

fn choices(keys: &Keys, list: &Item, accept: &dyn Fn(&Item) -> Result<Value>) -> Result<Values> {
    if let Some(other) = keys.items.iter().find(|item| !["choices", "start"].contains(&item.key)) {
        return Err(other.key_error(format!("`{}` does not go with `choices`; take one of them out", other.key)));
    }
    let items = list.elements().filter(|items| (2..=MOST_CHOICES).contains(&items.len()));
    let mut choices = Vec::new();
    for item in items.ok_or_else(|| list.wrong(format!("a list of 2 to {MOST_CHOICES} values")))? {
        let choice = accept(&item)?;
        if choices.iter().any(|other| is_same(other, &choice)) {
            return Err(item.error(format!("{} is among the choices twice; list it once", quoted(&choice.to_string()))));
        }
        choices.push(choice);
    }
    Ok(Values::Choices(choices))
}

fn between(keys: &Keys, parameter: Option<&Parameter>, accept: &dyn Fn(&Item) -> Result<Value>) -> Result<Values> {
    if let Some(known) = parameter.filter(|known| matches!(known.domain, Domain::Choice(_) | Domain::File)) {
        let Parameter { key, domain, .. } = known;
        return Err(keys.error(format!("`{key}` takes {domain}, so it has no ends; write `{{ choices = [...] }}`")));
    }
    let takes_only_whole = parameter.is_some_and(|known| matches!(known.domain, Domain::Integer(..)));
    let whole = keys.read("whole", Item::flag)?.unwrap_or(takes_only_whole);
    if takes_only_whole && !whole {
        return Err(keys.error_at("whole", "this parameter takes only whole numbers; leave `whole` out"));
    }
    let log = keys.read("log", Item::flag)?.unwrap_or(false);
    let end = |key: &str| {
        let missing = || keys.error(format!("this range has no `{key}`; write it as `{{ from = 1, to = 10 }}`"));
        let item = keys.get(key).ok_or_else(missing)?;
        let number = item.number(|x| x.abs() <= LARGEST_END, "a number from -1e15 to 1e15")?;
        accept(item)?;
        if whole && number.fract() != 0.0 {
            Err(item.wrong("a whole number, or leave `whole` out"))
        } else if log && number <= 0.0 {
            Err(item.wrong("a number above 0, or leave `log` out"))
        } else {
            Ok(number + 0.0)
        }
    };
    let (from, to) = (end("from")?, end("to")?);
    if from >= to || (log && from.ln() >= to.ln()) {
        let remedy = if from > to { "swap them" } else { "widen the range, or write the value alone" };
        return Err(keys.error_at("to", format!("`to` has to be above `from`; {remedy}")));
    }
    Ok(Values::Between { from, to, log, whole })
}
