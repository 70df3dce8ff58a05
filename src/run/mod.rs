//! The run part.
