//! What every other part needs: errors, files, text, tables, random streams, vectors, and the handle on work under way.

pub(crate) mod control;
pub(crate) mod error;
pub(crate) mod fs;
pub(crate) mod hashed_files;
pub(crate) mod home;
pub(crate) mod ids;
mod latex;
pub(crate) mod outcome;
pub(crate) mod outputs;
pub(crate) mod seal;
pub(crate) mod streams;
pub(crate) mod table;
pub(crate) mod table_stream;
pub(crate) mod text;
pub(crate) mod vector;
