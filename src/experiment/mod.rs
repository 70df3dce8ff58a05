//! The experiment part.
