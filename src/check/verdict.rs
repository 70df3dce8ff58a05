//! One case, two methods, and whether they agree.

use crate::base::table::{Field, Table};
use crate::stats::Estimate;

/// Sound methods differ by more than this in about one case of 16,000.
const STANDARD_ERRORS: f64 = 4.0;
const DECIMALS: usize = 3;

#[derive(Clone, Debug)]
pub(crate) struct Check {
    pub case: String,
    methods: [&'static str; 2],
    values: [Field; 2],
    /// How far apart the values may be, where chance has a part.
    tolerance: Field,
    pub agrees: bool,
}

impl Check {
    pub fn equal<T: Into<Field>>(case: String, methods: [&'static str; 2], values: [T; 2]) -> Self {
        let values = values.map(Into::into);
        Self { case, methods, agrees: values[0] == values[1], values, tolerance: Field::Empty }
    }

    /// Compares item by item. It shows the totals, or else the first pair that differs. `None` is no answer.
    pub(super) fn all_equal(case: String, methods: [&'static str; 2], pairs: Vec<[Option<u64>; 2]>) -> Self {
        match pairs.iter().position(|[first, second]| first != second) {
            Some(index) => Self::equal(format!("{case}: number {}", index + 1), methods, pairs[index]),
            None => {
                Self::equal(case, methods, [0, 1].map(|side| pairs.iter().map(|pair| pair[side]).sum::<Option<u64>>()))
            }
        }
    }

    /// Compares two figures whose difference has the standard error of `noise`.
    pub(super) fn near(case: String, methods: [&'static str; 2], values: [f64; 2], noise: Estimate) -> Self {
        let tolerance = noise.se().filter(|se| se.is_finite()).map(|se| STANDARD_ERRORS * se);
        let agrees = values[0] == values[1] || tolerance.is_some_and(|most| (values[0] - values[1]).abs() <= most);
        let number = |value| Field::Number(value, DECIMALS);
        Self { case, methods, values: values.map(number), tolerance: tolerance.map(number).into(), agrees }
    }

    /// Compares two shares of some games.
    pub(super) fn shares(case: String, methods: [&'static str; 2], values: [f64; 2], tolerance: f64) -> Self {
        let agrees = (values[0] - values[1]).abs() <= tolerance;
        let number = |value| Field::Number(value, 2 * DECIMALS);
        Self { case, methods, values: values.map(number), tolerance: number(tolerance), agrees }
    }
}

pub(crate) fn table_of(checks: &[Check]) -> Table {
    let mut table = Table::new(["case", "method", "value", "other_method", "other_value", "tolerance", "verdict"]);
    for Check { case, methods, values, tolerance, agrees } in checks {
        table.push(vec![
            case.as_str().into(),
            methods[0].into(),
            values[0].clone(),
            methods[1].into(),
            values[1].clone(),
            tolerance.clone(),
            if *agrees { "agree" } else { "disagree" }.into(),
        ]);
    }
    table
}

/// Asserts that checks fail in each of these kinds of case.
#[cfg(test)]
#[track_caller]
pub(super) fn assert_caught(checks: &[Check], kinds: &[&str]) {
    let failed: Vec<&str> = checks.iter().filter(|check| !check.agrees).map(|check| check.case.as_str()).collect();
    assert_eq!(failed.is_empty(), kinds.is_empty(), "{failed:?}");
    for kind in kinds {
        assert!(failed.iter().any(|case| case.contains(kind)), "no {kind:?} among {failed:?}");
    }
}
