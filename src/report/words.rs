//! Numbers, written as people read them.

use std::collections::BTreeSet;

use crate::base::text::grouped;
use crate::stats::{Estimate, Interval};

const MOST_DECIMALS: f64 = 15.0;

/// A number with its thousands grouped and a true minus sign.
pub(super) fn figure(number: f64, decimals: usize) -> String {
    let digits = format!("{:.decimals$}", number.abs());
    let (whole, fraction) = digits.split_at(digits.find('.').unwrap_or(digits.len()));
    let Ok(whole) = whole.parse() else { return format!("{number:.1e}").replace('-', "−") };
    let sign = if number < 0.0 && digits.contains(|digit| ('1'..='9').contains(&digit)) { "−" } else { "" };
    format!("{sign}{}{fraction}", grouped(whole))
}

/// Like `figure`, with a plus sign before a positive number.
pub(super) fn signed(number: f64, decimals: usize) -> String {
    format!("{}{}", if number > 0.0 { "+" } else { "" }, figure(number, decimals))
}

/// A number to about three digits.
pub(super) fn rough(number: f64) -> String {
    match number.abs() {
        0.0 => "0".to_owned(),
        size if !(1e-6..1e12).contains(&size) => format!("{number:.1e}").replace('-', "−"),
        size => figure(number, (2.0 - size.log10().floor()).max(0.0) as usize),
    }
}

/// A share in whole percent. A share near 0 or 1 gets decimals, so that it is not rounded to 0% or 100%.
pub(super) fn rough_percent(share: f64) -> String {
    let nearest_end = share.min(1.0 - share).max(1e-14);
    let decimals = if share == 0.0 || share == 1.0 { 0.0 } else { (-1.0 - nearest_end.log10().floor()).max(0.0) };
    format!("{}%", figure(100.0 * share, decimals as usize))
}

/// Returns a function that writes a ratio or an end of its interval. It writes about three digits, and more if the
/// interval is too narrow for those to show its width.
pub(crate) fn to_fit(interval: Option<Interval>) -> impl Fn(f64) -> String + Copy {
    let width = interval.map(|interval| interval.high - interval.low).filter(|&width| width > 0.0);
    let decimals = width.map_or(0.0, |width| (1.0 - width.log10().floor()).min(MOST_DECIMALS));
    move |ratio: f64| {
        let rough_decimals = 2.0 - ratio.abs().log10().floor();
        if (decimals >= rough_decimals && decimals > 0.0) || (width.is_some() && ratio.abs() >= 1e12) {
            figure(ratio, decimals as usize)
        } else {
            rough(ratio)
        }
    }
}

/// An interval as `low to high`.
pub(crate) fn span(interval: Interval, write: impl Fn(f64) -> String) -> String {
    format!("{} to {}", write(interval.low), write(interval.high))
}

/// A ratio as in `0.80 times as many (95% interval 0.75 to 0.85)`, where `what` is `as many`.
pub(super) fn times_with_interval(ratio: f64, what: &str, interval: Option<Interval>, confidence: f64) -> String {
    let write = to_fit(interval);
    let ends = interval.map(|interval| format!(" ({} interval {})", percent(confidence), span(interval, write)));
    format!("{} times {what}{}", write(ratio), ends.unwrap_or_default())
}

/// `0.95` as `95%`.
pub(crate) fn percent(share: f64) -> String {
    format!("{}%", (share * 1e12).round() / 1e10)
}

pub(super) fn p_value(p: f64) -> String {
    if p < 0.001 { "< 0.001".to_owned() } else { format!("{p:.3}") }
}

/// Enough decimals to tell the ends of the narrowest interval apart.
pub(super) fn decimals_for(estimates: impl Iterator<Item = Estimate>) -> usize {
    let for_digits = |size: f64, digits: f64| (digits - 1.0 - size.log10().floor()).min(MOST_DECIMALS);
    let wanted = |estimate: Estimate| match estimate.se() {
        Some(se) if se > 0.0 => {
            (-(se / 2.0).log10().floor()).clamp(0.0, for_digits(estimate.value.abs() + se, 4.0).max(4.0)) as usize
        }
        _ if estimate.value.fract() == 0.0 => 0,
        _ => for_digits(estimate.value.abs(), 3.0).max(1.0) as usize,
    };
    estimates.map(wanted).max().unwrap_or(0)
}

/// The lab's own words at the start of a sentence. It is not for text that may begin with a user's name.
pub(super) fn capitalised(words: &str) -> String {
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// The items without repeats, in the order of their first appearance.
pub(super) fn distinct<T: Clone + Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut seen = BTreeSet::new();
    items.filter(|item| seen.insert(item.clone())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_are_grouped_and_never_minus_zero() {
        assert_eq!(figure(-1234567.891, 1), "−1,234,567.9");
        assert_eq!(figure(999.96, 1), "1,000.0");
        assert_eq!(figure(-0.004, 2), "0.00");
        assert_eq!([0.41234, 12.345, 4321.6, 3e20].map(rough), ["0.412", "12.3", "4,322", "3.0e20"]);
        assert_eq!([0.7912, 0.997, 0.0004, 1.0].map(rough_percent), ["79%", "99.70%", "0.040%", "100%"]);
        let spans = [(0.99831, 1.00364), (0.19812, 0.26349), (2.0, 45.0)].map(|(low, high)| Interval { low, high });
        assert_eq!(
            spans.map(|ends| span(ends, to_fit(Some(ends)))),
            ["0.9983 to 1.0036", "0.198 to 0.263", "2.00 to 45.0"]
        );
        assert_eq!([0.95, 0.999, 0.57].map(percent), ["95%", "99.9%", "57%"]);
    }
}
