//! A solved table, in memory and as a file.
//!
//! The file is a header of little-endian 64-bit words (see `ValueTable::header`), the entries in the order of
//! `indexing`, and the XXH3 hash of all that.

use std::io::{self, Read, Write};

use xxhash_rust::xxh3::Xxh3;

use super::dispatch::CodePath;
use super::indexing::Indexing;
use super::iterate::ValueIteration;
use super::memory::Entries;
use super::mirrors::Mirrors;
use super::momentum::Momentum;
use super::problem::{Play, Problem, admit};
use super::proof::Proof;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::maze::Cell;

/// Goes up whenever the layout of a file changes. A new solver does not raise it: each file carries its own bounds.
pub(super) const FORMAT: u64 = 1;
const MAGIC: u64 = u64::from_le_bytes(*b"mazelab\n");

type Header = [u64; 8];

pub(super) struct ValueTable {
    problem: Problem,
    pub indexing: Indexing,
    pub proof: Proof,
    pub entries: Entries,
}

/// Why a file could not be read as a table.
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
        if self.problem.is_single_precision() {
            self.solve_in::<f32>(path, control)
        } else {
            self.solve_in::<f64>(path, control)
        }
    }

    fn solve_in<R: Momentum>(&mut self, path: CodePath, control: Control) -> Result<()> {
        let mirrors = Mirrors::for_problem(self.problem, &self.indexing);
        let mut changes = Entries::of_length(self.problem, mirrors.swept_entries() * size_of::<R::Change>())?;
        let iteration = ValueIteration::<R>::new(self.problem, &self.indexing, mirrors, path);
        self.proof = iteration.solve(self.entries.as_mut_slice(), changes.as_mut_slice(), control)?;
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
        if self.problem.is_single_precision() {
            self.entries.as_slice::<f32>()[position].into()
        } else {
            self.entries.as_slice()[position]
        }
    }

    fn header(&self) -> Header {
        let Problem { play, size, finish } = self.problem;
        let Proof { least, most } = self.proof;
        let [row, column] = [finish.row(), finish.column()].map(|number| number as u64);
        [MAGIC, FORMAT, play as u64, size as u64, row, column, least.to_bits(), most.to_bits()].map(u64::to_le)
    }

    /// Hashes the header and the entries. The entries are stored in the machine's byte order. The seed depends on that
    /// order too, so a file from a machine with the other order reads as damaged.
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

/// Solves a table for a benchmark, on the current thread pool and without the cache. Returns the table's checksum.
pub(crate) fn solve_uncached(play: Play, size: usize, finish: Cell) -> Result<u64> {
    admit(size)?;
    let mut table = ValueTable::blank(Problem::new(play, size, finish))?;
    table.solve(CodePath::fastest(), Control::unwatched(1))?;
    Ok(u64::from_le_bytes(table.checksum()))
}
