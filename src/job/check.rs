//! The check job.
