//! Writes, reads and checks the answers that `lab hat solve` and `lab hat search` print.

use std::fmt;

use super::strategy::Counterexample;
use super::{Rule, Strategy, fewest_symbols};
use crate::base::error::Result;
use crate::base::text::{Text, Token, counted, grouped, quoted};
use crate::puzzle::Judgement;

/// Writes the answer for a number of students that has no strategy.
pub(crate) fn denial(students: usize) -> String {
    format!("No strategy exists for {students} students, with two symbols or with three.")
}

/// The line that ends the output of a search: how many rules are valid, and how many of them were listed.
#[derive(Clone, Copy)]
pub(crate) struct RuleCount {
    pub students: usize,
    pub symbols: usize,
    pub count: u64,
    pub listed: u64,
}

impl fmt::Display for RuleCount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { students, symbols, count, listed } = *self;
        write!(f, "{} valid rules for {students} students and {symbols} symbols", grouped(count))?;
        if listed < count { write!(f, "; {} are listed, and --limit lists more", grouped(listed)) } else { Ok(()) }
    }
}

/// Checks an answer, which is a strategy, a claim that none exists, or a list of rules that may end with their count.
/// Only a malformed answer is an error.
pub(crate) fn verify(students: usize, text: &Text) -> Result<Judgement> {
    let mut words = text.tokens().map(|token| token.text);
    match (words.next(), words.next()) {
        (Some("No"), _) => verify_denial(students, text),
        (Some(first), second) if is_rule(first) || second == Some("valid") => verify_rules(students, text),
        _ => Ok(verify_strategy(&Strategy::parse(students, text)?)),
    }
}

pub(crate) fn verify_strategy(strategy: &Strategy) -> Judgement {
    if let Some(counterexample) = strategy.counterexample() {
        return Err(refutation("", &counterexample));
    }
    let Strategy { students, symbols, .. } = *strategy;
    let fewest = fewest_symbols(students);
    let remark = if symbols == fewest { "the fewest possible".to_owned() } else { format!("but {fewest} would do") };
    Ok(format!("valid: right for {}, with {symbols} symbols, {remark}\n", all_cases(students)))
}

fn all_cases(students: usize) -> String {
    format!("all {} patterns and {students} students", grouped(1 << students))
}

fn refutation(subject: &str, counterexample: &Counterexample) -> String {
    format!("invalid: {subject}the outsider guesses wrong here, with the students listed clockwise\n{counterexample}")
}

/// Tells a rule, which is a run of digits, from the first word of a strategy, which is a single digit.
fn is_rule(word: &str) -> bool {
    word.len() > 2 && word.bytes().all(|byte| byte.is_ascii_digit())
}

fn verify_denial(students: usize, text: &Text) -> Result<Judgement> {
    expect_words(text, &Vec::from_iter(text.tokens().take(32)), &denial(students))?;
    Ok(match Rule::construct(students) {
        None => Ok(format!("valid: {students} students have no strategy\n")),
        Some(rule) => Err(format!("invalid: {students} students have a strategy, such as the rule {rule}\n")),
    })
}

fn expect_words(text: &Text, tokens: &[Token], line: &str) -> Result<()> {
    if !tokens.iter().map(|token| token.text).eq(line.split(' ')) {
        return Err(text.error(tokens[0].line, format!("from here on, the answer should be just `{line}`")));
    }
    Ok(())
}

/// Checks each rule as it is read, because there may be millions.
fn verify_rules(students: usize, text: &Text) -> Result<Judgement> {
    let mut tokens = text.tokens().peekable();
    let mut listed = 0;
    let mut refuted = None;
    let mut count = None;
    while let Some(token) = tokens.next() {
        if tokens.peek().is_some_and(|next| next.text == "valid") {
            count = Some(read_count(students, text, &Vec::from_iter([token].into_iter().chain(tokens).take(32)))?);
            break;
        }
        let rule = read_rule(students, text, token)?;
        listed += 1;
        if refuted.is_none() && !rule.is_valid() {
            let counterexample = rule.strategy().counterexample().expect("a tally that stands for both hats fails");
            refuted = Some(refutation(&format!("with the rule {rule} of line {}, ", token.line), &counterexample));
        }
    }
    if let Some(refutation) = refuted {
        return Ok(Err(refutation));
    }
    let mut findings = Vec::new();
    if listed > 0 {
        findings.push(format!("{} right for {}", counted(listed, "rule"), all_cases(students)));
    }
    if let Some(RuleCount { symbols, count, .. }) = count {
        let found = Rule::search(students, symbols, |_| ());
        if found != count {
            let [found, count] = [found, count].map(grouped);
            return Ok(Err(format!("invalid: the valid rules with {symbols} symbols are {found}, not {count}\n")));
        }
        findings.push(format!("the count of {} is right", grouped(count)));
    }
    Ok(Ok(format!("valid: {}\n", findings.join("; "))))
}

fn read_rule(students: usize, text: &Text, token: Token) -> Result<Rule> {
    if token.text.len() != students || !token.text.bytes().all(|byte| (b'0'..=b'2').contains(&byte)) {
        let problem = format!(
            "{} is no rule for {students} students; write {students} digits from 0 to 2 without spaces, \
             or start a strategy with its number of symbols",
            quoted(token.text)
        );
        return Err(text.error(token.line, problem));
    }
    let symbols = if token.text.contains('2') { 3 } else { 2 };
    Ok(Rule::new(symbols, token.text.bytes().map(|digit| digit - b'0').collect()))
}

fn read_count(students: usize, text: &Text, tokens: &[Token]) -> Result<RuleCount> {
    let number = |place: usize| tokens.get(place).and_then(|token| token.text.replace(',', "").parse::<u64>().ok());
    let count = number(0).unwrap_or(0);
    let symbols = if number(7) == Some(2) { 2 } else { 3 };
    let read = RuleCount { students, symbols, count, listed: number(9).unwrap_or(count) };
    expect_words(text, tokens, &read.to_string())?;
    Ok(read)
}
