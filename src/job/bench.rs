//! The bench job.
