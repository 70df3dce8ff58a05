//! Reading the numbers of flags.

use std::ops::RangeInclusive;

use crate::base::text::grouped;
use crate::plan::whole_number;

/// Reads a flag's whole number as an experiment file does: `1000000`, `1_000_000` or `1e6`.
pub(super) fn whole(range: RangeInclusive<u64>) -> impl Fn(&str) -> std::result::Result<u64, String> + Clone {
    move |typed| {
        whole_number(typed).filter(|number| range.contains(number)).ok_or_else(|| {
            format!("write a whole number from {} to the limit of {}", range.start(), grouped(*range.end()))
        })
    }
}

pub(super) fn seed(typed: &str) -> std::result::Result<u64, String> {
    whole(0..=u64::MAX)(typed)
}
