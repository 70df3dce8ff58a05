//! Input that is read one word at a time, from a file or from a judge that is still writing.

use crate::base::error::{Error, Result};
use crate::base::text::{Text, Token};

/// A source of words that knows which line each came from.
pub(crate) trait Words {
    /// Reads the next word. At the end of the input, the error says that `wanted` is missing.
    fn word(&mut self, wanted: &str) -> Result<String>;

    /// Makes an error that points at the last word read.
    fn error(&self, problem: String) -> Error;
}

/// The words of a text that is already in memory.
pub(super) struct TextWords<'a> {
    text: &'a Text,
    tokens: Box<dyn Iterator<Item = Token<'a>> + 'a>,
    line: usize,
    describe_early_end: fn(&str) -> String,
}

impl<'a> TextWords<'a> {
    /// Starts at the first word. `describe_early_end` words the error for a text that ends before what was wanted.
    pub fn new(text: &'a Text, describe_early_end: fn(&str) -> String) -> Self {
        Self { text, tokens: Box::new(text.tokens()), line: 1, describe_early_end }
    }
}

impl Words for TextWords<'_> {
    fn word(&mut self, wanted: &str) -> Result<String> {
        let token = self.tokens.next().ok_or_else(|| self.error((self.describe_early_end)(wanted)))?;
        self.line = token.line;
        Ok(token.text.to_owned())
    }

    fn error(&self, problem: String) -> Error {
        self.text.error(self.line, problem)
    }
}
