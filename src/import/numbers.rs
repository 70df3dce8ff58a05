//! Reading the scores of one table, whose decimal mark may be a point or a comma.

use crate::base::error::Result;
use crate::base::text::{Text, quoted};

/// Besides a point or a comma, these stand between groups of three digits.
const SPACES: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

/// A field of the table, and the number of its line.
#[derive(Clone, Copy)]
pub(super) struct Cell<'a> {
    pub text: &'a str,
    pub line: usize,
}

/// Reads all the scores by one decimal mark: the only one that they all allow, or else the one that goes with the `separator`.
pub(super) fn read_all(cells: &[Cell], separator: u8, file: &Text) -> Result<Vec<f64>> {
    let mut readings = [Vec::new(), Vec::new()];
    // For the point and for the comma, the first score that rules it out.
    let mut against: [Option<Cell>; 2] = [None; 2];
    for &cell in cells {
        let both = [read(cell.text, '.', ','), read(cell.text, ',', '.')];
        if both == [None; 2] {
            let problem = format!("the score {} is not a number; write one, or take this game out", quoted(cell.text));
            return Err(file.error(cell.line, problem));
        }
        for mark in 0..2 {
            readings[mark].extend(both[mark]);
            against[mark] = against[mark].or(both[mark].is_none().then_some(cell));
        }
    }
    let [by_point, by_comma] = readings;
    match against {
        [None, Some(_)] => Ok(by_point),
        [Some(_), None] => Ok(by_comma),
        [Some(comma), Some(point)] => Err(file.error(
            comma.line,
            format!(
                "the score {} has a decimal comma, and {} in line {} a decimal point; use one of the two throughout",
                quoted(comma.text),
                quoted(point.text),
                point.line
            ),
        )),
        [None, None] => {
            let mut doubtful = cells.iter().zip(by_point.iter().zip(&by_comma)).filter(|(_, (a, b))| a != b);
            let Some((first, _)) = doubtful.next() else { return Ok(by_point) };
            let has = |mark: char| cells.iter().any(|cell| cell.text.contains(mark));
            let all_have = |mark: char| cells.iter().all(|cell| cell.text.contains(mark));
            match separator {
                b';' if !has('.') => Ok(by_comma),
                b',' if !has(',') => Ok(by_point),
                // Whole numbers with thousands marked would hardly all have four to six digits.
                b'\t' | b' ' | b'|' if all_have('.') => Ok(by_point),
                _ => Err(file.error(
                    first.line,
                    format!(
                        "the mark in the score {} could be a decimal mark or a thousands separator; \
                         save the scores without thousands separators, and with two or four decimals",
                        quoted(first.text)
                    ),
                )),
            }
        }
    }
}

/// Reads a finite number that has this `decimal` mark, and may have the other between its `thousands`.
fn read(text: &str, decimal: char, thousands: char) -> Option<f64> {
    let text = text.replace('−', "-");
    let digits = text.trim_start_matches(['+', '-']);
    let sign = &text[..text.len() - digits.len()];
    let (whole, rest) = digits.split_at(digits.find([decimal, 'e', 'E']).unwrap_or(digits.len()));
    let groups = Vec::from_iter(whole.split(|mark| mark == thousands || SPACES.contains(&mark)));
    if let [first, later @ ..] = &groups[..]
        && !later.is_empty()
        && !((1..=3).contains(&first.len()) && !first.starts_with('0') && later.iter().all(|group| group.len() == 3))
    {
        return None;
    }
    if rest.contains(thousands) {
        return None;
    }
    format!("{sign}{}{}", groups.concat(), rest.replace(decimal, "."))
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scores(texts: &[&str], separator: u8) -> std::result::Result<Vec<f64>, String> {
        let cells = Vec::from_iter(texts.iter().zip(1..).map(|(text, line)| Cell { text, line }));
        read_all(&cells, separator, &Text::new("scores.csv", "")).map_err(|error| error.to_string())
    }

    #[test]
    fn one_score_can_show_the_decimal_mark_of_all() {
        assert_eq!(scores(&["1,234", "2,5"], b'\t').unwrap(), [1.234, 2.5]);
        assert_eq!(scores(&["1,234", "2.5"], b'\t').unwrap(), [1234.0, 2.5]);
        assert_eq!(scores(&["1.234", "1.234.567,5", "−1,5E-3"], b';').unwrap(), [1234.0, 1_234_567.5, -0.0015]);
        assert_eq!(scores(&["1\u{a0}234,5", "1'000"], b';').unwrap(), [1234.5, 1000.0]);
        assert_eq!(scores(&["1.234", "987"], b',').unwrap(), [1.234, 987.0]);
    }

    #[test]
    fn what_could_be_either_is_refused() {
        assert!(scores(&["987", "1.234"], b';').unwrap_err().contains("line 2: the mark in the score `1.234`"));
        assert!(scores(&["1,234"], b',').unwrap_err().contains("or a thousands separator"));
        assert!(scores(&["1.5", "2,5"], b';').unwrap_err().contains("in line 1 a decimal point"));
        assert!(scores(&["NaN"], b',').unwrap_err().contains("is not a number"));
    }
}
