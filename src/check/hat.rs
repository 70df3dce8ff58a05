//! The hat constructions and the search, against trying everything.

use rayon::prelude::*;

use super::Check;
use super::evidence::Evidence;
use crate::puzzle::hat::{self, Rule, Strategy};
use crate::report::chart::{Axis, Chart, Figure, Ink, Lines, Plot, Point, Scale, Series, Trace};

pub(super) const MOST_STUDENTS: usize = *hat::CONTEST.end();

pub(super) struct HatSolvers {
    solve: fn(usize) -> Option<Strategy>,
    /// Finds the valid rules for a number of students and a number of symbols.
    search: fn(usize, usize) -> Vec<Rule>,
    /// Three-symbol rules from published solutions of the contest problem.
    published: [&'static str; 3],
}

pub(super) const SOLVERS: HatSolvers =
    HatSolvers { solve: hat::solve, search, published: ["0120101", "010210101", "0101021010101"] };

fn search(students: usize, symbols: usize) -> Vec<Rule> {
    let mut rules = Vec::new();
    Rule::search(students, symbols, |rule| rules.push(rule.clone()));
    rules
}

pub(super) fn check(solvers: &HatSolvers, most_students: usize) -> Evidence {
    let mut checks = Vec::new();
    let mut counts = [Vec::new(), Vec::new()];
    for students in 4..=most_students {
        let found = [2, 3].map(|symbols| (solvers.search)(students, symbols));
        checks.extend(check_construction(solvers, students, &found));
        for ((rules, symbols), counts) in found.iter().zip(2..).zip(&mut counts) {
            checks.extend(check_search(students, symbols, rules));
            counts.push(Point::new(students as f64, rules.len() as f64));
        }
    }
    checks.extend(solvers.published.iter().flat_map(|digits| check_published(solvers, digits)));
    checks.extend(
        [(3, 2), (3, 3), (4, 2), (5, 2)].map(|(students, symbols)| check_existence(solvers, students, symbols)),
    );
    Evidence { checks, figures: vec![figure(counts)], ..Evidence::default() }
}

fn works(strategy: &Strategy) -> bool {
    strategy.counterexample().is_none()
}

fn validity(is_valid: bool) -> &'static str {
    if is_valid { "valid" } else { "invalid" }
}

/// `found` has the valid rules of two symbols and of three.
fn check_construction(solvers: &HatSolvers, students: usize, found: &[Vec<Rule>; 2]) -> [Check; 2] {
    let strategy = (solvers.solve)(students);
    let verified = [true, strategy.as_ref().is_some_and(works)].map(validity);
    let fewest = found.iter().position(|rules| !rules.is_empty()).map(|index| index as u64 + 2);
    let symbols = [strategy.map(|strategy| strategy.symbols as u64), fewest];
    [
        Check::equal(format!("hats, N = {students}: the solution"), ["construction", "all patterns"], verified),
        Check::equal(format!("hats, N = {students}: fewest symbols"), ["construction", "search"], symbols),
    ]
}

fn check_search(students: usize, symbols: usize, rules: &[Rule]) -> [Check; 2] {
    let count = |others: usize| [rules.len() as u64, others as u64];
    let one_by_one = Rule::all(students, symbols).filter(Rule::is_valid).count();
    let verified = rules.par_iter().filter(|rule| works(&rule.strategy())).count();
    let case = |what| format!("hats, N = {students}: {what} of {symbols} symbols");
    [
        Check::equal(case("valid rules"), ["search", "each rule in turn"], count(one_by_one)),
        Check::equal(case("found rules"), ["search", "all patterns"], count(verified)),
    ]
}

fn check_published(solvers: &HatSolvers, digits: &str) -> [Check; 2] {
    let rule = Rule::new(3, digits.bytes().map(|digit| digit - b'0').collect());
    let others =
        [("all patterns", works(&rule.strategy())), ("search", (solvers.search)(digits.len(), 3).contains(&rule))];
    let case = format!("hats, N = {}: published rule {digits}", digits.len());
    others.map(|(method, is_valid)| Check::equal(case.clone(), ["published", method], [true, is_valid].map(validity)))
}

/// Tries every table of notes, those that use the seating order too.
fn check_existence(solvers: &HatSolvers, students: usize, symbols: usize) -> Check {
    let views = 1 << (students - 1);
    let notes = |number: usize| (0..views).map(|view| (number / symbols.pow(view) % symbols) as u8).collect();
    let mut strategies =
        (0..symbols.pow(views)).map(|number| Strategy::with_fitting_guesses(students, symbols, notes(number)));
    let claimed = (solvers.solve)(students).is_some_and(|strategy| strategy.symbols <= symbols);
    let answers =
        [claimed, strategies.any(|strategy| works(&strategy))].map(|exists| if exists { "exists" } else { "none" });
    Check::equal(
        format!("hats, N = {students}: any strategy of {symbols} symbols"),
        ["construction", "brute force"],
        answers,
    )
}

fn figure([two, three]: [Vec<Point>; 2]) -> Figure {
    let series = vec![
        Series { name: "3 symbols".to_owned(), ink: Ink(0), trace: Trace::Joined, points: three },
        Series { name: "2 symbols (none for odd N)".to_owned(), ink: Ink(1), trace: Trace::Dots, points: two },
    ];
    let x = Axis { whole: true, ..Axis::new("Students", Scale::Linear) };
    let chart = Chart {
        title: "Valid rules for the hats".to_owned(),
        subtitle: "Rules that look only at how many 1s a student sees.".to_owned(),
        plot: Plot::Lines(Lines::new(x, Axis::new("Valid rules", Scale::Log), series)),
    };
    Figure::new("rules", "", chart)
}

#[cfg(test)]
mod tests {
    use super::super::verdict::assert_caught;
    use super::*;

    #[track_caller]
    fn catches(solvers: HatSolvers, kinds: &[&str]) {
        assert_caught(&check(&solvers, 7).checks, kinds);
    }

    fn modulo(students: usize, symbols: usize) -> Rule {
        Rule::new(symbols, (0..students).map(|ones| (ones % symbols) as u8).collect())
    }

    #[test]
    fn the_real_solvers_pass() {
        catches(SOLVERS, &[]);
    }

    #[test]
    fn parity_for_every_circle_is_caught() {
        let solve = |students| Some(modulo(students, 2).strategy());
        catches(
            HatSolvers { solve, ..SOLVERS },
            &["7: the solution", "7: fewest", "3: any strategy", "5: any strategy"],
        );
    }

    #[test]
    fn a_needless_third_symbol_is_caught() {
        let solve = |students| search(students, 3).last().map(Rule::strategy);
        catches(HatSolvers { solve, ..SOLVERS }, &["6: fewest symbols", "4: any strategy"]);
    }

    #[test]
    fn a_search_that_misses_or_invents_rules_is_caught() {
        let misses = |students, symbols| search(students, symbols).into_iter().take(1).collect();
        catches(HatSolvers { search: misses, ..SOLVERS }, &["valid rules of 2", "valid rules of 3", "published"]);
        let invents = |students, symbols| search(students, symbols).iter().map(|_| modulo(students, symbols)).collect();
        catches(HatSolvers { search: invents, ..SOLVERS }, &["7: found rules"]);
    }

    #[test]
    fn a_miscopied_published_rule_is_caught() {
        catches(HatSolvers { published: ["0120101", "010210100", "01201"], ..SOLVERS }, &["010210100"]);
    }
}
