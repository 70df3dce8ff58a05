//! A target for each parser. `fuzz/run` drives them with libFuzzer, and `cargo test` with seeded damage.

mod stored;
mod tuning;
mod typed;

use rand::seq::IndexedRandom;

use crate::base::error::Result;
use crate::base::streams::Rng;

/// A parser, and whatever relies on the input that it accepts.
pub struct Target {
    pub name: &'static str,
    /// Sound inputs to start from.
    pub samples: fn() -> Vec<Vec<u8>>,
    read: fn(&[u8]) -> Result<()>,
}

pub const TARGETS: [Target; 16] = [
    typed::EXPERIMENT,
    typed::SCORES,
    typed::BOARD,
    typed::JUDGE,
    typed::REPLIES,
    typed::HAT,
    typed::SCREW,
    stored::WEIGHTS,
    stored::TABLE,
    stored::MANIFEST,
    stored::TALLIES,
    stored::GAMES,
    stored::BOT_GAMES,
    stored::OUTPUTS,
    tuning::RANGES,
    tuning::SEARCH,
];

impl Target {
    /// Whether the input is accepted. Anything but that or a refusal as bad input is a panic.
    pub fn accepts(&self, input: &[u8]) -> bool {
        (self.read)(input).inspect_err(|error| assert_eq!(error.kind(), crate::ErrorKind::Input, "{error}")).is_ok()
    }
}

/// Puts a number from the edge of some range in place of one of the input's. That keeps the syntax whole, which
/// changes to single bytes seldom do.
pub fn with_awkward_number(input: &[u8], seed: u64) -> Vec<u8> {
    const NUMBERS: &str = "0 1 2 3 5 40 41 255 256 -1 0.5 1e-320 1e308 0.9999999999999999 999999999 1000000000 \
        1000000000000 2147483647 4294967295 4294967296 9223372036854775807 -9223372036854775808 18446744073709551615 \
        170141183460469231731687303715884105727 -170141183460469231731687303715884105728 \
        340282366920938463463374607431768211455";
    let mut rng = Rng::from_seed(seed);
    let (mut pieces, places) = cut_at_numbers(input);
    let numbers: Vec<&str> = NUMBERS.split_whitespace().collect();
    if let Some((&place, number)) = places.choose(&mut rng).zip(numbers.choose(&mut rng)) {
        pieces[place] = number.as_bytes();
    }
    pieces.concat()
}

/// The input in pieces, and the places of those that are digits.
fn cut_at_numbers(input: &[u8]) -> (Vec<&[u8]>, Vec<usize>) {
    let pieces: Vec<&[u8]> = input.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).collect();
    let places = (0..pieces.len()).filter(|&place| pieces[place][0].is_ascii_digit()).collect();
    (pieces, places)
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    fn spoiled(sample: &[u8], rng: &mut Rng) -> Vec<u8> {
        let mut input = sample.to_vec();
        let at = rng.random_range(0..sample.len());
        match rng.random_range(0..6) {
            0 => input[at] = rng.random(),
            1 => input.insert(at, *sample.choose(rng).unwrap()),
            2 => drop(input.drain(at..sample.len().min(at + rng.random_range(1..=8)))),
            _ => input = with_awkward_number(sample, rng.random()),
        }
        input
    }

    #[test]
    fn every_parser_accepts_its_samples_and_survives_their_damage() {
        let mut rng = Rng::from_seed(1);
        for target in TARGETS {
            let samples = (target.samples)();
            assert!(samples.iter().all(|sample| target.accepts(sample)), "{}", target.name);
            let inputs = samples.iter().cycle().take(200).map(|sample| spoiled(sample, &mut rng));
            assert!(inputs.filter(|input| !target.accepts(input)).count() > 0, "{} takes anything", target.name);
        }
    }

    #[test]
    fn tallies_that_no_games_could_reach_are_refused() {
        let sample = (stored::TALLIES.samples)().remove(1);
        let (pieces, places) = cut_at_numbers(&sample);
        for key in ["actions", "count", "won_queries", "won_squares", "unwon", "luck"] {
            let follows_key =
                |&&place: &&usize| String::from_utf8_lossy(pieces[place - 1]).contains(&format!("\"{key}\":"));
            let values: Vec<usize> = places.iter().filter(follows_key).copied().collect();
            assert!(!values.is_empty(), "{key}");
            let huge = if key == "count" { i64::MAX.to_string() } else { i128::MAX.to_string() };
            for place in values {
                let spoiled = [&pieces[..place], &[huge.as_bytes()], &pieces[place + 1..]].concat().concat();
                assert!(!stored::TALLIES.accepts(&spoiled), "{key}, piece {place}");
            }
        }
    }
}
