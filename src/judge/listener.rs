//! Reads a live judge's stream word by word, however the words are spaced.

use std::collections::VecDeque;
use std::io::{ErrorKind, Read};

use encoding_rs::{Decoder, UTF_8};

use crate::base::error::{Error, Result};
use crate::base::text::quoted;
use crate::maze::Words;

/// Far more than any word of the protocol has.
const LONGEST_WORD: usize = 4096;

/// Never reads past the white space that ends a word, since the judge may be waiting for an answer.
pub(crate) struct Listener<R> {
    stdin: R,
    /// A byte order mark can still change its encoding. It is gone once the input has ended.
    decoder: Option<Decoder>,
    unread: VecDeque<char>,
    previous: char,
    line: usize,
    line_of_word: usize,
}

impl<R: Read> Listener<R> {
    pub fn new(stdin: R) -> Self {
        let decoder = Some(UTF_8.new_decoder());
        Self { stdin, decoder, unread: VecDeque::new(), previous: ' ', line: 1, line_of_word: 1 }
    }

    fn next_char(&mut self) -> Result<Option<char>> {
        while self.unread.is_empty() {
            let Some(decoder) = &mut self.decoder else { return Ok(None) };
            let mut bytes = [0; 512];
            let count = match self.stdin.read(&mut bytes) {
                Err(cause) if cause.kind() == ErrorKind::Interrupted => continue,
                read => read.map_err(|cause| Error::failed(format!("cannot read stdin: {cause}")))?,
            };
            let mut text = String::with_capacity(decoder.max_utf8_buffer_length(count).expect("the count is small"));
            let _ = decoder.decode_to_string(&bytes[..count], &mut text, count == 0);
            self.unread.extend(text.chars());
            if count == 0 {
                self.decoder = None;
            }
        }
        let next = self.unread.pop_front().expect("the loop has filled it");
        self.line += usize::from(next == '\r' || (next == '\n' && self.previous != '\r'));
        self.previous = next;
        Ok(Some(next))
    }

    /// `None` at the end of the input.
    pub fn next_word(&mut self, wanted: &str) -> Result<Option<String>> {
        let mut word = String::new();
        while let Some(next) = self.next_char()? {
            if !next.is_whitespace() {
                self.line_of_word = self.line;
                word.push(next);
            } else if !word.is_empty() {
                break;
            }
            if word.len() > LONGEST_WORD {
                return Err(self.error(format!("{} is far too long for {wanted}", quoted(&word))));
            }
        }
        Ok(Some(word).filter(|word| !word.is_empty()))
    }
}

impl<R: Read> Words for Listener<R> {
    fn word(&mut self, wanted: &str) -> Result<String> {
        let word = self.next_word(wanted)?;
        word.ok_or_else(|| self.error(format!("the judge's data ends before {wanted}; a game goes on until `-1 -1`")))
    }

    fn error(&self, problem: String) -> Error {
        Error::input(format!("stdin, line {}: {problem}", self.line_of_word))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::streams::Rng;
    use crate::base::text::Text;

    /// Hands over one byte at a time, as a slow pipe may.
    struct Trickle<'a>(&'a [u8]);

    impl Read for Trickle<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
            self.0.read(&mut buffer[..1])
        }
    }

    fn words(bytes: &[u8]) -> Vec<(String, usize)> {
        let mut listener = Listener::new(Trickle(bytes));
        std::iter::from_fn(|| listener.word("more").ok().map(|word| (word, listener.line_of_word))).collect()
    }

    #[test]
    fn a_trickle_gives_the_words_and_lines_of_the_whole_file() {
        let symbols = ['a', '1', 'é', '한', ' ', '\t', '\u{a0}', '\r', '\n'];
        let mut rng = Rng::from_seed(1);
        for _ in 0..500 {
            let text: String = (0..rng.below(30)).map(|_| symbols[rng.below(symbols.len())]).collect();
            let marked = format!("\u{feff}{text}");
            let utf16: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
            let whole = Text::new("", text.as_str());
            let expected: Vec<_> = whole.tokens().map(|token| (token.text.to_owned(), token.line)).collect();
            for bytes in [text.as_bytes(), marked.as_bytes(), &utf16] {
                assert_eq!(words(bytes), expected, "{text:?}");
            }
        }
    }

    #[test]
    fn any_bytes_come_out_as_words_without_white_space() {
        let mut rng = Rng::from_seed(2);
        for _ in 0..500 {
            let bytes: Vec<u8> = (0..rng.below(60)).map(|_| rng.bits() as u8).collect();
            assert!(words(&bytes).iter().all(|(word, _)| !word.contains(char::is_whitespace)));
        }
    }

    #[test]
    fn an_endless_word_is_refused() {
        let message = Listener::new(std::io::repeat(b'.')).word("the size").unwrap_err().to_string();
        assert!(message.ends_with("is far too long for the size"), "{message}");
    }
}
