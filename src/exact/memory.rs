//! The memory of a table.

use bytemuck::Pod;
use memmap2::MmapMut;

use super::problem::Problem;
use super::resources;
use crate::base::error::Result;

/// Memory for one entry for each state. It starts on a page boundary, so groups start on cache lines.
pub(super) struct Entries(MmapMut);

impl Entries {
    pub fn zeroed(problem: Problem) -> Result<Self> {
        Self::of_length(problem, resources::table_bytes(problem) as usize)
    }

    /// Gives this many bytes of zeros, for work on the problem.
    pub fn of_length(problem: Problem, bytes: usize) -> Result<Self> {
        let pages = MmapMut::map_anon(bytes).map_err(|_| resources::out_of_memory(problem))?;
        // A sweep reads all over the table, so huge pages save many TLB misses. The system is free to refuse.
        #[cfg(target_os = "linux")]
        let _ = pages.advise(memmap2::Advice::HugePage);
        Ok(Self(pages))
    }

    #[inline]
    pub fn as_slice<T: Pod>(&self) -> &[T] {
        bytemuck::cast_slice(&self.0)
    }

    pub fn as_mut_slice<T: Pod>(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}
