//! Fitted numbers that an experiment can replace under `constants`, so that `lab tune` can fit them again.
//!
//! Unlike parameters they are no promise: their names may change with a policy's revision. A run stores only those that
//! its experiment sets.

use super::{Domain, Parameter, Settings, Value};

/// What the key of every constant starts with, among a policy's parameters.
pub(crate) const PREFIX: &str = "constants.";

/// A field that holds a constant, with the least and the most that it may be.
pub(crate) enum Constant<'a> {
    Whole(&'a mut u16, [i64; 2]),
    Real(&'a mut f32, [f64; 2]),
}

/// A group of constants.
pub(crate) trait Constants: Sized {
    fn fields(&mut self) -> Vec<(String, Constant<'_>)>;

    /// Gives a parameter for each constant, with its present value as the default.
    fn parameters(mut self) -> Vec<Parameter> {
        let parameter = |(name, constant): (String, Constant)| {
            let (default, domain) = match constant {
                Constant::Whole(value, [least, most]) => {
                    (Value::Integer((*value).into()), Domain::Integer(least, most))
                }
                // The f32 is converted through its digits, or else 0.67 would show as 0.6700000166893005.
                Constant::Real(value, [least, most]) => (
                    Value::Number(value.to_string().parse().expect("a number reads back")),
                    Domain::Number(least, most),
                ),
            };
            Parameter::new(&format!("{PREFIX}{name}"), default, domain, "")
        };
        self.fields().into_iter().map(parameter).collect()
    }

    /// Replaces the constants that the settings have a value for.
    fn replaced_by(mut self, settings: &Settings) -> Self {
        for (name, constant) in self.fields() {
            match (settings.values.get(&format!("{PREFIX}{name}")).and_then(Value::as_number), constant) {
                (Some(set), Constant::Whole(value, _)) => *value = set as u16,
                (Some(set), Constant::Real(value, _)) => *value = set as f32,
                (None, _) => {}
            }
        }
        self
    }
}
