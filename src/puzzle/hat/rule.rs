//! Rules that look only at how many 1s a student sees.
//!
//! If w hats are marked 1, their wearers see w − 1 of them and everybody else sees w. So checking the N + 1 values of w
//! checks every pattern of hats.

use std::fmt;

use super::{NoteCounts, Strategy, fewest_symbols};

/// Finds a strategy with the fewest symbols. For 3 students there is none.
pub(crate) fn solve(students: usize) -> Option<Strategy> {
    Rule::construct(students).map(|rule| rule.strategy())
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Rule {
    symbols: usize,
    /// Entry c is the note of a student who sees c ones. There are as many entries as students.
    notes: Vec<u8>,
}

impl Rule {
    pub fn new(symbols: usize, notes: Vec<u8>) -> Self {
        Self { symbols, notes }
    }

    /// Builds a valid rule with the fewest symbols. Each student writes the parity of the ones in view. For an odd
    /// number of students, one entry near the middle is 2, and the entries after it have the opposite parity.
    pub fn construct(students: usize) -> Option<Self> {
        let turn = if students.is_multiple_of(2) { students } else { (students - 3) / 2 };
        let note = |ones: usize| if ones == turn { 2 } else { (ones + usize::from(ones > turn)) as u8 % 2 };
        (students > 3).then(|| Self::new(fewest_symbols(students), (0..students).map(note).collect()))
    }

    /// Every rule, valid or not, in the order of their digits.
    pub fn all(students: usize, symbols: usize) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(Self::new(symbols, vec![0; students])), move |rule| {
            let last_to_rise = rule.notes.iter().rposition(|&note| usize::from(note) + 1 < symbols)?;
            let mut notes = rule.notes.clone();
            notes[last_to_rise] += 1;
            notes[last_to_rise + 1..].fill(0);
            Some(Self::new(symbols, notes))
        })
    }

    /// Calls `found` with every valid rule, in the order of their digits, and returns their number.
    pub fn search(students: usize, symbols: usize, mut found: impl FnMut(&Self)) -> u64 {
        let mut meanings = vec![None; NoteCounts::ways(students, symbols)];
        Self::new(symbols, vec![0; students]).complete(0, &mut meanings, &mut found)
    }

    /// Tries every choice of the notes from `entry` on, by backtracking. For each tally, `meanings` holds the hat that
    /// the outsider must guess, if the earlier notes have decided it.
    fn complete(&mut self, entry: usize, meanings: &mut [Option<u8>], found: &mut impl FnMut(&Self)) -> u64 {
        if entry == self.notes.len() {
            found(self);
            return 1;
        }
        let mut count = 0;
        for note in 0..self.symbols as u8 {
            self.notes[entry] = note;
            let mut before = [None; 3];
            let fits = self.settled_by(entry).zip(&mut before).all(|((place, hat), before)| {
                *before = Some((place, meanings[place]));
                *meanings[place].get_or_insert(hat) == hat
            });
            if fits {
                count += self.complete(entry + 1, meanings, found);
            }
            for (place, meaning) in before.into_iter().flatten().rev() {
                meanings[place] = meaning;
            }
        }
        count
    }

    /// Lists the cases that choosing the note at `entry` decides. Each is the index of the tally that the outsider is
    /// told, and the hat of the student whose note is left out.
    fn settled_by(&self, entry: usize) -> impl Iterator<Item = (usize, u8)> {
        let students = self.notes.len();
        let cases =
            [Some((entry, 0)), (entry > 0).then_some((entry, 1)), (entry + 1 == students).then_some((students, 1))];
        cases.into_iter().flatten().map(move |(ones, hat)| {
            // If nobody wears one of the hats, any note will do for its wearers.
            let [of_zeros, of_ones] = [ones.min(students - 1), ones.saturating_sub(1)].map(|seen| self.notes[seen]);
            let all = NoteCounts::default().with(of_zeros, students - ones).with(of_ones, ones);
            (all.without([of_zeros, of_ones][usize::from(hat)]).place(self.symbols), hat)
        })
    }

    fn cases(&self) -> impl Iterator<Item = (usize, u8)> {
        (0..self.notes.len()).flat_map(|entry| self.settled_by(entry))
    }

    /// Checks that no tally would need both guesses.
    pub fn is_valid(&self) -> bool {
        let mut meanings = vec![None; NoteCounts::ways(self.notes.len(), self.symbols)];
        self.cases().all(|(place, hat)| *meanings[place].get_or_insert(hat) == hat)
    }

    /// Expands the rule into a strategy's tables. A tally that cannot occur gets the guess 0.
    pub fn strategy(&self) -> Strategy {
        let students = self.notes.len();
        let symbols = self.symbols;
        let notes = (0..1u32 << (students - 1)).map(|view| self.notes[view.count_ones() as usize]).collect();
        let mut guesses = vec![0; NoteCounts::ways(students, symbols)];
        for (place, hat) in self.cases() {
            guesses[place] = hat;
        }
        Strategy { students, symbols, notes, guesses }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.notes.iter().try_for_each(|note| note.fmt(f))
    }
}
