//! The replay job.
