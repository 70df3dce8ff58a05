//! The compare job.
