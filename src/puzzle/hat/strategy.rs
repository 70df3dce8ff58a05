//! Checks a strategy on every pattern of hats. Unlike a rule, a strategy may use the order of the seats.

use std::fmt;

use rayon::prelude::*;

use super::{MOST_STUDENTS, NoteCounts};

/// What the students write, and what the outsider makes of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Strategy {
    pub students: usize,
    pub symbols: usize,
    /// The note for each view. Bit j of a view is the hat of the student j + 1 seats clockwise.
    pub notes: Vec<u8>,
    /// The guess for each tally, indexed by `NoteCounts::place`.
    pub guesses: Vec<u8>,
}

/// A case in which the outsider guesses wrong. Students are listed clockwise.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Counterexample {
    pub hats: Vec<u8>,
    pub notes: Vec<u8>,
    /// The student whose note is left out, counted from 0.
    pub student: usize,
    /// The count of each symbol among the other notes.
    told: Vec<u8>,
    /// The index of the wrong guess.
    place: usize,
}

/// One pattern of hats, with its notes written.
struct Round {
    /// Bit i is the hat of student i.
    hats: u64,
    notes: [u8; MOST_STUDENTS],
    tally: NoteCounts,
}

impl Round {
    fn hat(&self, student: usize) -> u8 {
        (self.hats >> student & 1) as u8
    }

    fn told(&self, student: usize) -> NoteCounts {
        self.tally.without(self.notes[student])
    }
}

impl Strategy {
    /// Makes a strategy from notes, by guessing for each tally a hat that produces it. The guesses are all right if any
    /// guesses for these notes can be.
    pub fn with_fitting_guesses(students: usize, symbols: usize, notes: Vec<u8>) -> Self {
        let mut strategy = Self { students, symbols, notes, guesses: vec![0; NoteCounts::ways(students, symbols)] };
        for hats in 0..1 << students {
            let round = strategy.round(hats);
            for student in 0..students {
                strategy.guesses[round.told(student).place(symbols)] = round.hat(student);
            }
        }
        strategy
    }

    /// Finds the first case in which the strategy fails, among all 2^N patterns and N students.
    pub fn counterexample(&self) -> Option<Counterexample> {
        const PATTERNS_PER_JOB: usize = 1 << 14;
        let patterns = (0..1u32 << self.students).into_par_iter().with_min_len(PATTERNS_PER_JOB);
        patterns.find_map_first(|hats| self.mistake(&self.round(hats.into())))
    }

    #[inline]
    fn round(&self, hats: u64) -> Round {
        let twice_round = hats | hats << self.students;
        let mut round = Round { hats, notes: [0; MOST_STUDENTS], tally: NoteCounts::default() };
        for student in 0..self.students {
            let note = self.notes[(twice_round >> (student + 1)) as usize & (self.notes.len() - 1)];
            round.notes[student] = note;
            round.tally = round.tally.with(note, 1);
        }
        round
    }

    #[inline]
    fn mistake(&self, round: &Round) -> Option<Counterexample> {
        let place = |student| round.told(student).place(self.symbols);
        let student = (0..self.students).find(|&student| self.guesses[place(student)] != round.hat(student))?;
        Some(Counterexample {
            hats: (0..self.students).map(|student| round.hat(student)).collect(),
            notes: round.notes[..self.students].to_vec(),
            student,
            told: round.told(student).0[..self.symbols].to_vec(),
            place: place(student),
        })
    }
}

impl fmt::Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let row = |digits: &[u8]| digits.iter().map(|digit| format!("{digit:3}")).collect::<String>();
        let seats: Vec<u8> = (1..=self.hats.len() as u8).collect();
        writeln!(f, "student{}\nhat    {}\nnote   {}", row(&seats), row(&self.hats), row(&self.notes))?;
        let told: Vec<String> =
            self.told.iter().zip(0..).map(|(count, symbol)| format!("{count} × `{symbol}`")).collect();
        let student = self.student + 1;
        let hat = self.hats[self.student];
        writeln!(f, "Without the note of student {student}, the outsider is told {}.", told.join(", "))?;
        writeln!(f, "Guess {} says {}, but the hat is {hat}.", self.place + 1, 1 - hat)
    }
}
