//! The contest protocol.
