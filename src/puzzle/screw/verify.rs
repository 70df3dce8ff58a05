//! Checks a user's plan by playing it.

use std::fmt;

use super::file::read_total;
use super::{Answer, Lock, least_total};
use crate::base::error::Result;
use crate::base::text::Text;

/// The findings about one answer.
pub(crate) struct PlanCheck {
    /// Each question about the plan, with the reason if its answer is no.
    questions: Vec<(&'static str, Option<String>)>,
    /// Whether the answer was checked as a plan but holds only a total.
    lacks_turns: bool,
}

impl PlanCheck {
    pub fn is_right(&self) -> bool {
        self.questions.iter().all(|(_, fault)| fault.is_none())
    }

    pub fn hint(&self) -> Option<&'static str> {
        self.lacks_turns.then_some("The answer is a total with no turns. To check the total alone, add --total-only")
    }
}

impl fmt::Display for PlanCheck {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (question, fault) in &self.questions {
            match fault {
                None => writeln!(f, "{question}: yes")?,
                Some(fault) => writeln!(f, "{question}: no, {fault}")?,
            }
        }
        Ok(())
    }
}

/// Reads an answer, and checks it as a plan or as the total alone.
pub(crate) fn verify_text(lock: &Lock, answer: &Text, total_only: bool) -> Result<PlanCheck> {
    if !total_only {
        return Ok(verify(lock, &Answer::parse(answer)?));
    }
    let total = read_total(answer)?;
    let least = least_total(lock);
    let fault = (total != least).then(|| format!("it states {total} and the least is {least}"));
    Ok(PlanCheck { questions: vec![("optimal", fault)], lacks_turns: false })
}

pub(crate) fn verify(lock: &Lock, answer: &Answer) -> PlanCheck {
    let screws = lock.current.len();
    let illegal = answer.turns.iter().zip(1..).find(|(turn, _)| !(1..=screws as i32).contains(&turn.screw));
    let illegal = illegal
        .map(|(turn, number)| format!("turn {number} is of screw {}, but the screws are 1 to {screws}", turn.screw));
    let miss = if illegal.is_some() { Some("it cannot be played".to_owned()) } else { first_miss(lock, answer) };
    let steps: u64 = answer.turns.iter().map(|turn| u64::from(turn.steps.unsigned_abs())).sum();
    let miscount = (steps != answer.total).then(|| format!("it states {} and takes {steps}", answer.total));
    let least = least_total(lock);
    let waste = match miss {
        Some(_) => Some(format!("it is no solution; the least total is {least}")),
        None => (steps != least).then(|| format!("it takes {steps} and the least is {least}")),
    };
    PlanCheck {
        questions: vec![
            ("legal", illegal),
            ("reaches the target", miss),
            ("matches its total", miscount),
            ("optimal", waste),
        ],
        lacks_turns: answer.turns.is_empty() && answer.total > 0,
    }
}

/// Plays the plan, and describes the first screw that misses its target. The order of turns does not matter, so they
/// are added up by screw, which takes linear time.
fn first_miss(lock: &Lock, answer: &Answer) -> Option<String> {
    let mut added = vec![[0u8; 2]; lock.current.len()];
    for turn in &answer.turns {
        let sum = &mut added[turn.screw as usize - 1][usize::from(turn.steps < 0)];
        *sum = (*sum + turn.steps.rem_euclid(10) as u8) % 10;
    }
    let mut carry = 0;
    for (index, [by_left, by_right]) in added.into_iter().enumerate() {
        carry = (carry + by_left) % 10;
        let digit = (lock.current[index] + carry + by_right) % 10;
        if digit != lock.target[index] {
            return Some(format!("screw {} ends on {digit}, not {}", index + 1, lock.target[index]));
        }
    }
    None
}
