//! What one timed stretch of a workload did.

#[derive(Clone, Copy)]
pub(super) struct Work {
    pub games: u64,
    pub queries: u64,
    pub seconds: f64,
    /// A hash of what was played or found.
    pub signature: Option<u64>,
}
