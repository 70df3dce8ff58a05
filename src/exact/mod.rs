//! The exact part.
