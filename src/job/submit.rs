//! The submit job.
