//! The judge job.
