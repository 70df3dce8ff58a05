//! Tests of playing.
