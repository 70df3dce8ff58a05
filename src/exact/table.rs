//! A solved table, in memory and as a file.
//!
//! The file is a header of little-endian 64-bit words (see `ValueTable::header`), the entries in the order of `indexing`,
//! and the XXH3 hash of all that.

use std::io::{self, Read, Write};

use xxhash_rust::xxh3::Xxh3;

use super::dispatch::CodePath;
use super::indexing::Indexing;
use super::iterate::ValueIteration;
use super::memory::Entries;
use super::problem::{Play, Problem, admit};
use super::proof::Proof;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::maze::Cell;

/// Goes up whenever the layout of a file changes, or the same problem would be given other entries.
pub(super) const FORMAT: u64 = 1;
const MAGIC: u64 = u64::from_le_bytes(*b"mazelab\n");

type Header = [u64; 8];

pub(super) struct ValueTable {
    problem: Problem,
    pub indexing: Indexing,
    pub proof: Proof,
    pub entries: Entries,
}

/// Why a file was not taken for a table.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum ReadError {
    Damaged,
    Format(u64),
}

impl From<io::Error> for ReadError {
    fn from(_: io::Error) -> Self {
        Self::Damaged
    }
}

impl ValueTable {
    /// A table to `solve` or `read` into.
    pub fn blank(problem: Problem) -> Result<Self> {
        let proof = Proof { least: f64::NAN, most: f64::NAN };
        Ok(Self { problem, indexing: Indexing::new(problem), proof, entries: Entries::zeroed(problem)? })
    }

    pub fn solve(&mut self, path: CodePath, control: Control) -> Result<()> {
        let (problem, indexing, entries) = (self.problem, &self.indexing, &mut self.entries);
        let mut spare = Entries::zeroed(problem)?;
        self.proof = match problem.is_single_precision() {
            true => ValueIteration::<f32>::new(problem, indexing, path).solve(
                entries.as_mut_slice(),
                spare.as_mut_slice(),
                control,
            )?,
            false => ValueIteration::<f64>::new(problem, indexing, path).solve(
                entries.as_mut_slice(),
                spare.as_mut_slice(),
                control,
            )?,
        };
        Ok(())
    }

    /// A state's entry, which `proof` turns into queries.
    #[inline]
    pub fn entry(&self, layout: usize, piece: usize) -> f64 {
        self.entry_at(self.position(layout, piece))
    }

    /// Where a state's entry is. A won game has none.
    #[inline]
    pub fn position(&self, layout: usize, piece: usize) -> Option<usize> {
        (piece != self.indexing.finish).then(|| self.indexing.position(layout, piece))
    }

    #[inline]
    pub fn entry_at(&self, position: Option<usize>) -> f64 {
        let Some(position) = position else { return 0.0 };
        match self.problem.is_single_precision() {
            true => self.entries.as_slice::<f32>()[position].into(),
            false => self.entries.as_slice()[position],
        }
    }

    fn header(&self) -> Header {
        let (Problem { play, size, finish }, Proof { least, most }) = (self.problem, self.proof);
        let [row, column] = [finish.row(), finish.column()].map(|number| number as u64);
        [MAGIC, FORMAT, play as u64, size as u64, row, column, least.to_bits(), most.to_bits()].map(u64::to_le)
    }

    /// Entries are stored as the machine holds them. Hashing a word in that order too makes a file from a machine
    /// of the other byte order read as damaged.
    fn checksum(&self) -> [u8; 8] {
        let mut hasher = Xxh3::with_seed(u64::from_le(1));
        hasher.update(bytemuck::bytes_of(&self.header()));
        hasher.update(self.entries.as_slice());
        hasher.digest().to_le_bytes()
    }

    pub fn write(&self, file: &mut impl Write) -> io::Result<()> {
        file.write_all(bytemuck::bytes_of(&self.header()))?;
        file.write_all(self.entries.as_slice())?;
        file.write_all(&self.checksum())
    }

    pub fn read(&mut self, file: &mut impl Read) -> std::result::Result<(), ReadError> {
        let mut header = Header::default();
        file.read_exact(bytemuck::bytes_of_mut(&mut header))?;
        let [magic, format, .., least, most] = header.map(u64::from_le);
        if magic == MAGIC && format != FORMAT {
            return Err(ReadError::Format(format));
        }
        self.proof = Proof { least: f64::from_bits(least), most: f64::from_bits(most) };
        if header != self.header() || !self.proof.is_possible() {
            return Err(ReadError::Damaged);
        }
        file.read_exact(self.entries.as_mut_slice())?;
        let mut ending = Vec::new();
        file.take(9).read_to_end(&mut ending)?;
        if ending == self.checksum() { Ok(()) } else { Err(ReadError::Damaged) }
    }
}

/// For benchmarks: solves on the current thread pool, silently and without the cache, and gives the checksum.
pub(crate) fn solve_uncached(play: Play, size: usize, finish: Cell) -> Result<u64> {
    admit(size)?;
    let mut table = ValueTable::blank(Problem::new(play, size, finish))?;
    table.solve(CodePath::fastest(), Control::unwatched(1))?;
    Ok(u64::from_le_bytes(table.checksum()))
}
