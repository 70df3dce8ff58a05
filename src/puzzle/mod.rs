//! The puzzle part.
