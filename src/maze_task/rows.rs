//! Writing and reading the maze's rows of `games.csv`.

use crate::maze::{Boards, Dealer, Played};
use crate::plan::{Plan, PolicyId, Slot, SuiteId};
use crate::run::{Fields, RowFormat};

pub(super) const HEADER: &str = "suite,policy,game,board,size,outcome,queries,score,slides,rams,places,removes,luck\n";

/// The result in a row, or what is wrong with it.
pub(super) fn read(plan: &Plan, row: &Fields) -> Result<Played, String> {
    let read_luck = || match row.number::<f64>(12)? {
        luck if luck.abs() < 1e15 => Ok((luck * 1000.0).round() as i64),
        _ => Err(row.complaint(12)),
    };
    let played = Played {
        outcome: row.outcome(5)?,
        actions: [row.number(8)?, row.number(9)?, row.number(10)?, row.number(11)?],
        luck: plan.luck.then(read_luck).transpose()?,
    };
    let counts = [played.queries(), played.score(plan.max_queries)];
    if [row.number::<u64>(6)?, row.number(7)?] != counts || played.queries() > plan.max_queries {
        return Err("`queries` and `score` do not fit the outcome and the actions".to_owned());
    }
    Ok(played)
}

/// Writes the rows of one suite. A game of `random` takes a microsecond, so this does without `fmt`.
pub(crate) struct RowWriter {
    /// For each player, its row up to the game's number.
    openings: Vec<Vec<u8>>,
    dealer: Dealer,
    max_queries: u64,
}

impl RowWriter {
    pub fn new(plan: &Plan, suite: SuiteId) -> Self {
        let opening = |policy: PolicyId| {
            let mut writer = csv::Writer::from_writer(Vec::new());
            let fields = [&plan.suites[suite].name, &plan.policies[policy].name, ""];
            writer.write_record(fields).expect("writing to memory succeeds");
            writer.into_inner().expect("writing to memory succeeds").trim_ascii_end().to_vec()
        };
        let openings = plan.players(suite).into_iter().map(opening).collect();
        Self { openings, dealer: plan.dealer(suite), max_queries: plan.max_queries }
    }
}

impl RowFormat<Played> for RowWriter {
    fn typical_row(&self, slot: Slot, games: u64, has_luck: bool) -> usize {
        let digits = |number: u64| number.max(1).ilog10() as usize + 1;
        let numbers = digits(games / 2) + digits(self.dealer.boards().population().unwrap_or(games) / 2);
        self.openings[slot].len() + numbers + if has_luck { 34 } else { 27 }
    }

    fn bytes_a_game(&self) -> usize {
        self.openings.iter().map(|opening| opening.len() + 56).sum()
    }

    fn write(&self, game: u64, slots: &[Slot], results: &[Played], out: &mut Vec<u8>) {
        let board = self.dealer.board_of(game);
        let size = match self.dealer.boards() {
            Boards::Scatter { size, .. } | Boards::Corridors { size, .. } => *size,
            Boards::Given(mazes) => mazes[board as usize].size(),
        };
        for (&slot, played) in slots.iter().zip(results) {
            out.extend_from_slice(&self.openings[slot]);
            push_field(game, out);
            push_field(board, out);
            push_field(size as u64, out);
            out.extend_from_slice(played.outcome.name().as_bytes());
            out.push(b',');
            push_field(played.queries(), out);
            push_field(played.score(self.max_queries), out);
            for count in played.actions {
                push_field(count.into(), out);
            }
            if let Some(thousandths) = played.luck {
                push_thousandths(thousandths, out);
            }
            out.push(b'\n');
        }
    }
}

/// Each number below 1000 with its comma, and how many of the four bytes that takes.
static SHORT_FIELDS: [([u8; 4], u8); 1000] = {
    let mut fields = [([0; 4], 0); 1000];
    let mut number = 0;
    while number < fields.len() {
        let [a, b, c] = [b'0' + (number / 100) as u8, b'0' + (number / 10 % 10) as u8, b'0' + (number % 10) as u8];
        fields[number] = match number {
            0..10 => ([c, b',', 0, 0], 2),
            10..100 => ([b, c, b',', 0], 3),
            _ => ([a, b, c, b','], 4),
        };
        number += 1;
    }
    fields
};

#[inline]
fn push_field(number: u64, out: &mut Vec<u8>) {
    if number < SHORT_FIELDS.len() as u64 {
        // Copying four bytes and dropping some avoids a branch on the length, which the CPU could not predict.
        let (bytes, length) = SHORT_FIELDS[number as usize];
        out.extend_from_slice(&bytes);
        out.truncate(out.len() - 4 + usize::from(length));
    } else {
        out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
        out.push(b',');
    }
}

fn push_thousandths(thousandths: i64, out: &mut Vec<u8>) {
    if thousandths < 0 {
        out.push(b'-');
    }
    let size = thousandths.unsigned_abs();
    out.extend(itoa::Buffer::new().format(size / 1000).bytes());
    out.push(b'.');
    out.extend([100, 10, 1].map(|place| b'0' + (size / place % 10) as u8));
}
