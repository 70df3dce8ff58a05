//! `lab hat test` and `lab screw test`: somebody's program, on input after input until it fails.

use std::fmt::Write as _;
use std::io::Write as _;
use std::time::{Duration, Instant};

use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::fs::shell_word;
use crate::base::outcome::last_lines;
use crate::base::text::{Text, counted, grouped, listed};
use crate::judge::interruptible;
use crate::policy::Limits;
use crate::policy::external::Bot;
use crate::process::Reply;
use crate::puzzle::Judgement;
use crate::puzzle::hat::{self, Strategy};
use crate::puzzle::screw::{self, Answer, Lock};

/// Shrinking stops after this many runs, or once the program has used this many timeouts.
const MOST_SHRINKING_RUNS: usize = 600;
const MOST_SHRINKING_TIMEOUTS: u32 = 3;
/// In bytes. A longer input is put in a file.
const LONGEST_PASTED: usize = 256;
const OUTPUT: &str = "its output";

/// An input that the program failed.
struct Fault {
    input: String,
    reply: Reply,
    reason: String,
}

struct Tester<'a> {
    program: &'a Bot,
    limits: Limits<'a>,
    runs: usize,
    /// The total time of all runs, as counted against the timeout.
    used: Duration,
    longest_wait: Duration,
}

impl<'a> Tester<'a> {
    fn new(program: &'a Bot, limits: Limits<'a>) -> Self {
        Self { program, limits, runs: 0, used: Duration::ZERO, longest_wait: Duration::ZERO }
    }

    /// `judge` says what is wrong with an output, if anything. Its errors are the program's faults too.
    fn run(&mut self, input: String, judge: impl FnOnce(&Text) -> Result<Option<String>>) -> Result<Option<Fault>> {
        let start = Instant::now();
        let reply = self.program.reply_to(input.as_bytes(), self.limits)?;
        self.longest_wait = self.longest_wait.max(start.elapsed());
        self.runs += 1;
        self.used += reply.time;
        let reason = match &reply.failure {
            Some(failure) => Some(format!("the program {failure}")),
            None => Text::decode(OUTPUT, &reply.stdout)
                .and_then(|output| judge(&output))
                .unwrap_or_else(|error| Some(error.to_string())),
        };
        Ok(reason.map(|reason| Fault { input, reply, reason }))
    }

    fn passed(&self, inputs: &str) -> String {
        let count = counted(self.runs as u64, "input");
        let seconds = self.longest_wait.as_secs_f64();
        format!("passed: all {count}, {inputs}; the slowest took {seconds:.2} s\n")
    }
}

/// Tries every circle of the contest, the smallest first.
pub(crate) fn test_hats(program: &Bot, control: Control) -> Result<Judgement> {
    interruptible(0, control, |limits| {
        let mut tester = Tester::new(program, limits);
        let mut wasteful = Vec::new();
        let bar = control.progress(hat::CONTEST.count() as u64, "inputs");
        for students in hat::CONTEST {
            let judge = |output: &Text| {
                let strategy = Strategy::parse(students, output)?;
                if strategy.symbols > hat::fewest_symbols(students) {
                    wasteful.push(students.to_string());
                }
                Ok(hat::verify_strategy(&strategy).err())
            };
            if let Some(fault) = tester.run(format!("{students}\n"), judge)? {
                let heading = format!("failed: N = {students} is the smallest that fails");
                return Ok(Err(fault.account(&heading, program, None)));
            }
            bar.advance(1);
        }
        let mut words = tester.passed(&format!("N = {} to {}", hat::CONTEST.start(), hat::CONTEST.end()));
        if !wasteful.is_empty() {
            words += &format!("Two symbols would do for N = {}, where it uses three.\n", listed(&wasteful));
        }
        Ok(Ok(words))
    })
}

/// Tries the edge cases and seeded locks, and shrinks the first that fails.
pub(crate) fn test_screws(program: &Bot, total_only: bool, seed: u64, control: Control) -> Result<Judgement> {
    let try_lock = |tester: &mut Tester, lock: &Lock| {
        tester.run(lock.to_string(), |output| {
            let check = screw::verify_text(lock, output, total_only)?;
            Ok((!check.is_right()).then(|| format!("wrong answer\n{check}{}", check.hint().unwrap_or_default())))
        })
    };
    interruptible(0, control, |limits| {
        let mut tester = Tester::new(program, limits);
        let locks = screw::test_cases(seed);
        let bar = control.progress(locks.len() as u64, "inputs");
        for lock in &locks {
            let Some(mut fault) = try_lock(&mut tester, lock)? else {
                bar.advance(1);
                continue;
            };
            bar.set_label("shrinking a failure");
            let mut shrinker = Tester::new(program, limits);
            let smallest = screw::shrink(lock.clone(), |lock| {
                if shrinker.runs >= MOST_SHRINKING_RUNS || shrinker.used >= MOST_SHRINKING_TIMEOUTS * program.timeout()
                {
                    return Ok::<_, Error>(false);
                }
                let Some(smaller) = try_lock(&mut shrinker, lock)? else { return Ok(false) };
                fault = smaller;
                Ok(true)
            })?;
            let screws = grouped(smallest.current.len() as u64);
            let heading = format!(
                "failed: input {} of {}; the smallest failure found has {screws} screws",
                tester.runs,
                locks.len()
            );
            let Answer { total, turns } = screw::solve(&smallest);
            let right = Answer { total, turns: if total_only { Vec::new() } else { turns } };
            return Ok(Err(fault.account(&heading, program, Some(&right.to_string()))));
        }
        let screws = locks.iter().map(|lock| lock.current.len() as u64).max().unwrap_or(0);
        Ok(Ok(tester.passed(&format!("of up to {} screws", grouped(screws)))))
    })
}

impl Fault {
    fn account(&self, heading: &str, program: &Bot, right_answer: Option<&str>) -> String {
        let mut words = format!("{heading}\n\n");
        let command = program.words();
        let saved = if self.input.len() > LONGEST_PASTED { self.save_input() } else { None };
        let again = match saved {
            Some(file) => {
                words += &format!("Input: in {file}\n");
                format!("{command} < {file}")
            }
            None => {
                words += &format!("Input:\n{}", self.input);
                format!("printf '{}' | {command}", self.input.replace('\n', "\\n"))
            }
        };
        let sections = [
            ("Its output:", first_lines(&self.reply.stdout)),
            ("Its stderr ends with:", last_lines(&self.reply.stderr, 5)),
            ("A right answer:", right_answer.map(|answer| first_lines(answer.as_bytes())).unwrap_or_default()),
        ];
        for (title, lines) in sections.into_iter().filter(|(_, lines)| !lines.is_empty()) {
            writeln!(words, "\n{title}{lines}").expect("writing to memory succeeds");
        }
        words + &format!("\nVerdict: {}\n\nTo run it again: {again}\n", self.reason.trim_end())
    }

    /// Gives the file as it is typed into a shell. Where none can be written, the input is printed after all.
    fn save_input(&self) -> Option<String> {
        let mut file = tempfile::Builder::new().prefix("lab-input-").suffix(".txt").tempfile().ok()?;
        file.write_all(self.input.as_bytes()).ok()?;
        Some(shell_word(file.keep().ok()?.1))
    }
}

/// The first lines of an output, in the layout of `last_lines`.
fn first_lines(output: &[u8]) -> String {
    const SHOWN: usize = 8;
    let mut lines = output.split_inclusive(|&byte| byte == b'\n').filter(|line| !line.trim_ascii().is_empty());
    let shown = last_lines(&Vec::from_iter(lines.by_ref().take(SHOWN)).concat(), SHOWN);
    match lines.count() {
        0 => shown,
        more => format!("{shown}\n  and {}", counted(more as u64, "more line")),
    }
}
