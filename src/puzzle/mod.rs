//! Two puzzles that have exact answers at every size. Nothing here uses files or clocks.

pub(crate) mod hat;
pub(crate) mod screw;

use std::ops::RangeInclusive;

use crate::base::error::Result;
use crate::base::text::{Text, Token, grouped, quoted};

/// The result of checking an answer: `Ok` explains why it is right, and `Err` why it is wrong. Both end in a newline.
pub(crate) type Judgement = std::result::Result<String, String>;

/// Reads a whole number, which `what` names in the error.
fn read_number(text: &Text, token: Token, what: &str, range: RangeInclusive<usize>) -> Result<usize> {
    whole_number(token.text, what, range).map_err(|problem| text.error(token.line, problem))
}

/// Parses a whole number in `range`. The error says what is wrong and what to write instead.
fn whole_number(word: &str, what: &str, range: RangeInclusive<usize>) -> std::result::Result<usize, String> {
    word.parse().ok().filter(|number| range.contains(number)).ok_or_else(|| {
        let [least, most] = [range.start(), range.end()].map(|&end| grouped(end as u64));
        let wanted = match range.end() - range.start() {
            1 => format!("{least} or {most}"),
            _ => format!("a whole number from {least} to {most}"),
        };
        format!("{what} is {}; write {wanted}", quoted(word))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::streams::Rng;

    /// Changes a few characters of valid files, since that gets much further into a parser than random bytes would.
    #[test]
    fn no_mangled_file_panics_and_every_refusal_names_a_line() {
        const PIECES: [&str; 14] = [
            "",
            "0",
            "1",
            "2",
            "3",
            "-",
            "+",
            " ",
            "\n",
            "é",
            "٣",
            "\u{a0}",
            "99999999999999999999",
            "-9223372036854775808",
        ];
        let lock_file = "3\n326\n446\n";
        let plan_file = "4\n1 1\n2 1\n3 -2\n";
        let hat_file = hat::solve(4).unwrap().to_string();
        let lock = screw::Lock::parse(&Text::new("a", lock_file)).unwrap();
        let mut rng = Rng::from_seed(8);
        let mut accepted = [0; 4];
        let rounds = 20_000;
        for _ in 0..rounds {
            let [a, b, c, d] = [lock_file, plan_file, &hat_file, "13\n"].map(|file| {
                let mut pieces: Vec<&str> = file.split("").collect();
                for _ in 0..=rng.below(3) {
                    let at = rng.below(pieces.len());
                    pieces[at] = PIECES[rng.below(PIECES.len())];
                }
                Text::new("a", pieces.concat())
            });
            let results = [
                screw::Lock::parse(&a).map(|lock| drop(screw::solve(&lock))),
                screw::Answer::parse(&b).map(|answer| drop(screw::verify(&lock, &answer).to_string())),
                hat::verify(4, &c).map(drop),
                hat::read_students(&d).map(drop),
            ];
            for (result, accepted) in results.into_iter().zip(&mut accepted) {
                match result {
                    Ok(()) => *accepted += 1,
                    Err(error) => assert!(error.to_string().starts_with("a, line "), "{error}"),
                }
            }
        }
        assert!(accepted.iter().all(|&count| count > 100 && count < rounds), "{accepted:?}");
    }
}
