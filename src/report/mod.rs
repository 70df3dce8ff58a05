//! Tables, charts and pages: results in, bytes out.

pub(crate) mod replay;
