//! How much each parameter matters.

use super::Generation;
use super::model::Model;
use super::region::{Region, with_position};
use crate::plan::Range;

/// An effect counts only where it is this many times the size of its standard error.
const LEAST_STANDARD_ERRORS: f64 = 2.5;

/// For each range, its share of the variation between the settings that were tried: the variance of its main effect
/// in a wide fit, as in functional ANOVA (Hutter and others, 2014). An effect that noise could explain counts as 0.
pub(crate) fn importance(ranges: &[Range], generations: &[Generation]) -> Vec<f64> {
    const LEVELS: usize = 8;
    let Some(last) = generations.last() else { return vec![0.0; ranges.len()] };
    let region = Region::around(last.next.centre.clone(), ranges);
    let model = Model::fit(ranges, &region, generations);
    let variance = |(index, range): (usize, &Range)| {
        let mut tried = Vec::from_iter(
            generations.iter().flat_map(|generation| &generation.settings).map(|setting| setting.positions[index]),
        );
        tried.sort_by(f64::total_cmp);
        let levels: Vec<f64> = match range.choices() {
            Some(count) => (0..count).map(|choice| choice as f64).collect(),
            None => (0..LEVELS).map(|level| tried[(2 * level + 1) * tried.len() / (2 * LEVELS)]).collect(),
        };
        let settings = Vec::from_iter(levels.iter().map(|&level| with_position(&region.centre, index, level)));
        let share = 1.0 / settings.len() as f64;
        let mut effect = 0.0;
        let mut noise = 0.0;
        for setting in &settings {
            let others = settings.iter().map(|other| (-share, &other[..]));
            let (deviation, error) = model.contrast(&Vec::from_iter(others.chain([(1.0, &setting[..])])));
            effect += share * deviation.powi(2);
            noise += share * error.powi(2);
        }
        if effect > LEAST_STANDARD_ERRORS.powi(2) * noise && effect > 1e-12 { effect - noise } else { 0.0 }
    };
    let variances: Vec<f64> = ranges.iter().enumerate().map(variance).collect();
    let total = variances.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    variances.iter().map(|variance| variance / total).collect()
}
