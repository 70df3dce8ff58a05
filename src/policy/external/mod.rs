//! `external`: a program that speaks the contest protocol.
