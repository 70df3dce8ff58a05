//! The stats part.
