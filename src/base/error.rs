//! The one error type.

use std::sync::Arc;
use std::{fmt, io, path::Path};

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// Something that stopped the lab. Its message names the place and the remedy.
///
/// Where the system refused something, [`source`](std::error::Error::source) is the [`io::Error`].
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    source: Option<Arc<io::Error>>,
    is_closed_pipe: bool,
}

/// What sort of thing an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input is at fault: an experiment, a name, or a file that is missing or damaged.
    Input,
    /// The work went wrong on the way: a file could not be written, say, or a policy panicked.
    Failed,
    /// The work was cancelled.
    Interrupted,
}

impl Error {
    fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), source: None, is_closed_pipe: false }
    }

    pub(crate) fn input(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Input, message)
    }

    pub(crate) fn failed(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Failed, message)
    }

    pub(crate) fn interrupted() -> Self {
        Self::new(ErrorKind::Interrupted, "interrupted")
    }

    /// Reads as "cannot `verb` `path`: cause".
    pub(crate) fn io(verb: &str, path: &Path, cause: io::Error) -> Self {
        /// What Windows answers for a file that is in use: access denied, or a sharing or lock violation.
        const IN_USE: [i32; 3] = [5, 32, 33];
        let may_be_open = cfg!(windows) && cause.raw_os_error().is_some_and(|code| IN_USE.contains(&code));
        let remedy = if may_be_open { "; if another program such as Excel has it open, close it there" } else { "" };
        Self::failed(format!("cannot {verb} {}: {cause}{remedy}", path.display())).caused_by(cause)
    }

    /// A failure to write to stdout.
    pub(crate) fn output(cause: io::Error) -> Self {
        let is_closed_pipe = cause.kind() == io::ErrorKind::BrokenPipe;
        Self { is_closed_pipe, ..Self::failed(format!("cannot write the output: {cause}")).caused_by(cause) }
    }

    pub(crate) fn caused_by(self, cause: io::Error) -> Self {
        Self { source: Some(Arc::new(cause)), ..self }
    }

    /// Prefixes the message with where the error arose, as in "suite `a`: message".
    pub(crate) fn within(self, place: impl fmt::Display) -> Self {
        Self { message: format!("{place}: {}", self.message), ..self }
    }

    /// Puts more words after the message.
    pub(crate) fn followed_by(self, words: impl fmt::Display) -> Self {
        Self { message: format!("{}{words}", self.message), ..self }
    }

    /// Changes the kind to `Failed`, for input that turns out to be bad only after the work has begun.
    pub(crate) fn into_failure(self) -> Self {
        Self { kind: ErrorKind::Failed, ..self }
    }

    /// What sort of error this is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Whether whoever read our output has left, which is no fault.
    pub(crate) fn is_closed_pipe(&self) -> bool {
        self.is_closed_pipe
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.source.as_deref().map(|cause| cause as _)
    }
}

// The source is never changed, so a panic cannot leave it half updated.
impl std::panic::UnwindSafe for Error {}
impl std::panic::RefUnwindSafe for Error {}
