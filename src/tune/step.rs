//! How the model moves a region, and changes its widths.

use super::model::Model;
use super::region::{FIRST_WIDTH, MARGIN, Region, WIDTHS, least_width, narrowing, with_position};
use crate::plan::Range;

/// The factors by which one generation can change a width.
const WIDTH_CHANGE: [f64; 2] = [0.75, 1.15];
/// A width is right where a step of that size costs this many standard errors, shared out over the parameters.
/// A narrower region drowns in noise, and in a wider one the polynomial is biased.
const TARGET_LOSS_PER_WIDTH: f64 = 10.0;
/// The most widths that the centre moves in one generation.
const LONGEST_STEP: f64 = 1.0;
/// The weight, in standard errors, of a Cauchy prior around the starting values. It keeps a parameter that has no
/// effect from wandering, and hardly holds back one whose best value is far away.
const START_PRIOR_WEIGHT: f64 = 0.15;

impl Region {
    /// The next generation's region, by a model that was fitted in this one.
    pub(super) fn moved(&self, ranges: &[Range], model: &Model) -> Self {
        let centre = self.best_nearby(ranges, model);
        let loss = TARGET_LOSS_PER_WIDTH * model.noise * (narrowing(ranges) / ranges.len() as f64).sqrt();
        let spread = |(index, range): (usize, &Range)| match range.choices() {
            Some(count) => {
                // Soft racing: a choice that is four standard errors behind is seldom drawn.
                let weight = |choice: usize| {
                    let (gap, error) =
                        model.contrast(&[(1.0, &with_position(&centre, index, choice as f64)), (-1.0, &centre)]);
                    (-(gap.max(0.0) / error.max(1e-12)).powi(2) / 8.0).exp()
                };
                let weights: Vec<f64> = (0..count).map(weight).collect();
                weights.iter().map(|weight| weight / weights.iter().sum::<f64>()).collect()
            }
            None => {
                let width = self.spreads[index][0];
                let (curvature, _) = self.curvature(index, model);
                // At an end of the range, a steep slope also narrows the region, since only then can the centre get
                // nearer.
                let [least, most] = self.limits(index, range.start_position());
                let inwards = f64::from(centre[index] <= least) - f64::from(centre[index] >= most);
                let slope =
                    model.at(&with_position(&centre, index, centre[index] + inwards * width)) - model.at(&centre);
                let change =
                    (loss / curvature.max(6.0 * slope).max(1e-12)).sqrt().clamp(WIDTH_CHANGE[0], WIDTH_CHANGE[1]);
                vec![
                    (width * change)
                        .clamp(WIDTHS[0], WIDTHS[1] * narrowing(ranges))
                        .max(least_width(range, centre[index])),
                ]
            }
        };
        Self { spreads: ranges.iter().enumerate().map(spread).collect(), centre }
    }

    /// The lowest and highest position for the centre. It keeps a margin from the ends, where the model has no data,
    /// unless it started there.
    fn limits(&self, index: usize, start: f64) -> [f64; 2] {
        let margin = MARGIN * self.spreads[index][0];
        [margin.min(start), (1.0 - margin).max(start)]
    }

    /// What a step of one width costs, averaged over both ways, and its standard error.
    fn curvature(&self, index: usize, model: &Model) -> (f64, f64) {
        let [down, up] = [-1.0, 1.0]
            .map(|way| with_position(&self.centre, index, self.centre[index] + way * self.spreads[index][0]));
        model.contrast(&[(0.5, &down), (0.5, &up), (-1.0, &self.centre)])
    }

    /// The lowest point of the model within the trust region, by coordinate descent.
    fn best_nearby(&self, ranges: &[Range], model: &Model) -> Vec<f64> {
        const SWEEPS: usize = 3;
        const STEPS: i32 = 25;
        let mut best = self.centre.clone();
        for (index, range) in ranges.iter().enumerate().cycle().take(SWEEPS * ranges.len()) {
            let centre = self.centre[index];
            let start = range.start_position();
            // Each is a position, and what it has to gain to be worth the move.
            let options: Vec<(f64, f64)> = match range.choices() {
                Some(count) => {
                    let doubt =
                        |choice| model.contrast(&[(1.0, &with_position(&best, index, choice)), (-1.0, &best)]).1;
                    (0..count)
                        .map(|choice| choice as f64)
                        .map(|choice| (choice, START_PRIOR_WEIGHT * doubt(choice)))
                        .collect()
                }
                None => {
                    // Levenberg's damping: where the curvature is in doubt, the step assumes more of it.
                    let (curvature, doubt) = self.curvature(index, model);
                    let damping = doubt + (-curvature).max(0.0);
                    let [least, most] = self.limits(index, start);
                    let option = |step: i32| {
                        let offset = LONGEST_STEP * f64::from(step) / f64::from(STEPS);
                        let position = (centre + offset * self.spreads[index][0]).clamp(least, most);
                        let widths = (position - start) / (FIRST_WIDTH * narrowing(ranges));
                        let pulled = START_PRIOR_WEIGHT * model.noise * widths.powi(2).ln_1p();
                        (position, damping * self.offset(index, position).powi(2) + pulled)
                    };
                    (-STEPS..=STEPS).map(option).collect()
                }
            };
            let costs = options
                .iter()
                .map(|&(position, extra)| (position, model.at(&with_position(&best, index, position)) + extra));
            best[index] = costs.min_by(|a, b| a.1.total_cmp(&b.1)).expect("there are options").0;
        }
        best
    }
}
