//! The merge job.
