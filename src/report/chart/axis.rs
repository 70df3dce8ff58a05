//! Axes: the range that shows some data, and the ticks that fit along it.

use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, ValueFormatter};
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::{IntoLogRange, LogCoord, Ranged};

use crate::report::words::figure;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Scale {
    #[default]
    Linear,
    /// A log scale leaves out values that are not positive.
    Log,
    /// A log scale if the values are positive and far apart, and otherwise a linear one.
    Auto,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Axis {
    pub label: String,
    pub scale: Scale,
    /// Values to show whatever the data are, such as 0.
    pub include: Vec<f64>,
    /// Writes 0.5 as 50%.
    pub percent: bool,
    /// Puts ticks on whole numbers only.
    pub whole: bool,
    /// Values and their labels, to use in place of round ticks if there is room for them all.
    pub ticks: Vec<(f64, String)>,
}

impl Axis {
    pub fn new(label: impl Into<String>, scale: Scale) -> Self {
        Self { label: label.into(), scale, ..Self::default() }
    }

    pub fn including(self, values: &[f64]) -> Self {
        Self { include: values.to_vec(), ..self }
    }

    /// Writes a tick's value with no more digits than it needs, and as a power of ten if it is huge or tiny.
    fn format(&self, value: f64) -> String {
        let (value, unit) = if self.percent { (value * 100.0, "%") } else { (value, "") };
        let scientific = format!("{value:.9e}");
        let (mantissa, exponent) = scientific.split_once('e').expect("the value is finite");
        let mantissa = mantissa.trim_end_matches('0').trim_end_matches('.');
        let exponent: i32 = exponent.parse().unwrap_or(0);
        let digits = mantissa.bytes().filter(u8::is_ascii_digit).count() as i32;
        if (-4..7).contains(&exponent) || digits > 3 {
            return figure(value, (digits - 1 - exponent).max(0) as usize) + unit;
        }
        let raised = |c: char| c.to_digit(10).and_then(|digit| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(digit as usize)).unwrap_or('⁻');
        let factor = if mantissa == "1" { String::new() } else { format!("{}×", mantissa.replace('-', "−")) };
        format!("{factor}10{}{unit}", exponent.to_string().chars().map(raised).collect::<String>())
    }
}

/// An axis fitted to its data, as a coordinate of plotters.
#[derive(Clone, Debug)]
pub(super) struct FittedAxis {
    axis: Axis,
    log: bool,
    range: Range<f64>,
    ticks: Vec<(f64, String)>,
}

impl FittedAxis {
    /// Fits a finite range to any `values`, or to none. It also holds the ends of intervals, unless they are far off.
    pub fn new(axis: &Axis, values: impl IntoIterator<Item = f64>, interval_ends: &[f64]) -> Self {
        let drawable = |value: &f64| value.abs() < 1e100;
        let values: Vec<f64> = values.into_iter().chain(axis.include.clone()).filter(drawable).collect();
        let is_wide = extent(values.clone()).is_some_and(|[least, most]| least > 0.0 && most > 20.0 * least);
        let log = axis.scale == Scale::Log || axis.scale == Scale::Auto && is_wide;

        // On a log scale the range is worked out in powers of ten.
        let position = |value: f64| if log { value.log10() } else { value };
        let [least, most] = extent(values.into_iter().map(position)).unwrap_or([0.0, 1.0]);
        let is_near = |end: &f64| !log || (least - 1.5..=most + 1.5).contains(end);
        let ends = interval_ends.iter().copied().filter(drawable).map(position).filter(is_near);
        let [mut low, mut high] = extent(ends.chain([least, most])).expect("there are two values");
        if high - low <= 1e-7 * high.abs().max(if log { 1.0 } else { 1e-90 }) {
            [low, high] = match low {
                _ if log => [low - 0.3, high + 0.3],
                0.0 => [0.0, 1.0],
                _ => [low - low.abs() / 2.0, high + low.abs() / 2.0],
            };
        }
        let margin = 0.04 * (high - low);
        let widen = |end: f64, by: f64| match end {
            _ if log => 10f64.powf(end + by),
            0.0 => 0.0,
            _ => end + by,
        };
        Self { axis: axis.clone(), log, range: widen(low, -margin)..widen(high, margin), ticks: Vec::new() }
    }

    /// A vertical axis without ticks, on which row `n` from the top is centred at `-n`.
    pub fn rows(count: usize) -> Self {
        Self { axis: Axis::default(), log: false, range: 0.5 - count.max(1) as f64..0.5, ticks: Vec::new() }
    }

    pub fn label(&self) -> String {
        format!("{}{}", self.axis.label, if self.log { " (log scale)" } else { "" })
    }

    pub fn tick_labels(&self) -> impl Iterator<Item = &String> {
        self.ticks.iter().map(|(_, label)| label)
    }

    pub fn contains(&self, value: f64) -> bool {
        (self.range.start..=self.range.end).contains(&value)
    }

    /// Takes the densest ticks whose labels do not touch along `length`, where `room` measures a label.
    pub fn with_ticks(self, length: i32, room: impl Fn(&str) -> i32) -> Self {
        let round = self.round_values().into_iter().map(|values| {
            let allowed = values.into_iter().filter(|value| !self.axis.whole || value.fract() == 0.0);
            allowed.filter(|&value| self.contains(value)).map(|value| (value, self.axis.format(value))).collect()
        });
        let are_apart = |[(a, a_label), (b, b_label)]: &[(f64, String); 2]| {
            self.map(b, (0, length)) - self.map(a, (0, length)) >= (room(a_label) + room(b_label)) / 2
        };
        let mut choices = [self.axis.ticks.clone()].into_iter().chain(round);
        let ticks = choices.find(|ticks| !ticks.is_empty() && ticks.array_windows().all(are_apart));
        Self { ticks: ticks.unwrap_or_default(), ..self }
    }

    /// Sets of round values, from dense to sparse. They may reach beyond the axis.
    fn round_values(&self) -> Vec<Vec<f64>> {
        let Range { start, end } = self.range;
        if self.log && end > 8.0 * start {
            // Plotters' key points on a log scale lack 2 and 5, and all that lies below the first power of ten.
            let decades = start.log10().floor() as i32..=end.log10().ceil() as i32;
            let multiples = |leads: &[f64], stride: i32| {
                let shown = decades.clone().filter(|decade| decade % stride == 0);
                shown.flat_map(|decade| leads.iter().map(move |lead| lead * 10f64.powi(decade))).collect()
            };
            let powers = (1..=decades.clone().count()).map(|stride| multiples(&[1.0], stride as i32));
            return [multiples(&[1.0, 2.0, 5.0], 1), multiples(&[1.0, 3.0], 1)].into_iter().chain(powers).collect();
        }
        // Rounding errors can cost plotters its last key point, or give it 1e-17 for 0.
        let span = end - start;
        let doubled = RangedCoordf64::from(start..end + span);
        let exact = |value: f64| if (value - value.round()).abs() < 1e-9 * span { value.round() + 0.0 } else { value };
        (2..=24usize).rev().map(|most| doubled.key_points(most).into_iter().map(exact).collect()).collect()
    }
}

impl Ranged for FittedAxis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    /// A value beyond the axis lies at the nearer end.
    fn map(&self, value: &f64, limits: (i32, i32)) -> i32 {
        let value = value.clamp(self.range.start, self.range.end);
        if self.log {
            LogCoord::from(self.range().log_scale()).map(&value, limits)
        } else {
            RangedCoordf64::from(self.range()).map(&value, limits)
        }
    }

    fn key_points<Hint: KeyPointHint>(&self, _: Hint) -> Vec<f64> {
        self.ticks.iter().map(|&(value, _)| value).collect()
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

impl ValueFormatter<f64> for FittedAxis {
    fn format_ext(&self, value: &f64) -> String {
        self.ticks.iter().find(|(tick, _)| tick == value).map(|(_, label)| label.clone()).unwrap_or_default()
    }
}

/// The least and the greatest of the finite values.
fn extent(values: impl IntoIterator<Item = f64>) -> Option<[f64; 2]> {
    let finite = values.into_iter().filter(|value| value.is_finite());
    finite.map(|value| [value; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: &Axis, values: &[f64]) -> Vec<String> {
        FittedAxis::new(axis, values.to_vec(), &[]).with_ticks(400, |_| 60).tick_labels().cloned().collect()
    }

    #[test]
    fn ticks_are_round_and_readable() {
        assert_eq!(
            labels(&Axis::new("", Scale::Linear), &[0.0, 0.31]),
            ["0", "0.05", "0.1", "0.15", "0.2", "0.25", "0.3"]
        );
        assert_eq!(labels(&Axis::new("", Scale::Auto), &[1.0, 1e4]), ["1", "10", "100", "1,000", "10,000"]);
        assert_eq!(
            labels(&Axis::new("", Scale::Log), &[1e-9, 1e9]),
            ["10⁻⁹", "10⁻⁶", "0.001", "1", "1,000", "1,000,000", "10⁹"]
        );
        assert_eq!(labels(&Axis::default(), &[-0.31, 0.21]), ["−0.3", "−0.2", "−0.1", "0", "0.1", "0.2"]);
        assert_eq!(labels(&Axis { whole: true, ..Axis::default() }, &[1.0, 3.0]), ["1", "2", "3"]);
    }

    #[test]
    fn any_data_give_an_axis_with_ticks() {
        let odd = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 0.0, -3.0, 1e-80, 1.0, 1.0 + 1e-15, 1e9, 1e99, f64::MAX];
        for scale in [Scale::Linear, Scale::Log, Scale::Auto] {
            for values in odd.iter().flat_map(|&a| odd.map(|b| [a, b])) {
                assert!(!labels(&Axis::new("", scale), &values).is_empty(), "{scale:?} {values:?}");
            }
        }
    }

    #[test]
    fn what_a_scale_cannot_show_lies_at_its_ends() {
        let fitted = FittedAxis::new(&Axis::new("", Scale::Log), [0.0, 1.0, 100.0], &[]);
        assert_eq!([0.0, f64::NAN, 1e6].map(|value| fitted.contains(value)), [false; 3]);
        assert_eq!([-1.0, 10.0, 1e6].map(|value| fitted.map(&value, (0, 100))), [0, 50, 100]);
    }
}
