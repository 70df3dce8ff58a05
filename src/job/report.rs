//! The report job.
