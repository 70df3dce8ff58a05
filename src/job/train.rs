//! The train job.
