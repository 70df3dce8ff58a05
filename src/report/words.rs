//! Figures as people read them.

use crate::base::text::grouped;
use crate::stats::{Estimate, Interval};

/// A number with its thousands grouped and a true minus sign.
pub(super) fn figure(number: f64, decimals: usize) -> String {
    let digits = format!("{:.decimals$}", number.abs());
    let (whole, fraction) = digits.split_at(digits.find('.').unwrap_or(digits.len()));
    let Ok(whole) = whole.parse() else { return format!("{number:.1e}").replace('-', "−") };
    let sign = if number < 0.0 && digits.contains(|digit| ('1'..='9').contains(&digit)) { "−" } else { "" };
    format!("{sign}{}{fraction}", grouped(whole))
}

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

/// A share in whole percent, but never as all or nothing unless it is.
pub(super) fn rough_percent(share: f64) -> String {
    let nearest_end = share.min(1.0 - share).max(1e-14);
    let decimals = if share == 0.0 || share == 1.0 { 0.0 } else { (-1.0 - nearest_end.log10().floor()).max(0.0) };
    format!("{}%", figure(100.0 * share, decimals as usize))
}

/// Writes a ratio and the ends of its interval: to about three digits, or as many more as show the interval's width.
pub(crate) fn to_fit(interval: Option<Interval>) -> impl Fn(f64) -> String + Copy {
    let width = interval.map(|it| it.high - it.low).filter(|&width| width > 0.0);
    let decimals = width.map_or(0.0, |width| (1.0 - width.log10().floor()).min(8.0));
    move |ratio: f64| match decimals >= 2.0 - ratio.abs().log10().floor() && decimals > 0.0 {
        true => figure(ratio, decimals as usize),
        false => rough(ratio),
    }
}

pub(crate) fn span(interval: Interval, write: impl Fn(f64) -> String) -> String {
    format!("{} to {}", write(interval.low), write(interval.high))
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
    let wanted = |estimate: Estimate| match estimate.se() {
        Some(se) if se > 0.0 => (-(se / 2.0).log10().floor()).clamp(0.0, 4.0) as usize,
        _ => usize::from(estimate.value.fract() != 0.0),
    };
    estimates.map(wanted).max().unwrap_or(0)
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
        assert_eq!(spans.map(|it| span(it, to_fit(Some(it)))), ["0.9983 to 1.0036", "0.198 to 0.263", "2.00 to 45.0"]);
        assert_eq!([0.95, 0.999, 0.57].map(percent), ["95%", "99.9%", "57%"]);
    }
}
