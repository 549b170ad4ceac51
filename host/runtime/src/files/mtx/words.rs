//! Splitting text into lines and words.

/// A place in some whole lines.
pub(super) struct Words<'a> {
    pub rest: &'a [u8],
    /// How many lines have been left behind.
    pub lines: usize,
}

#[inline(always)]
fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | 0x0b | 0x0c)
}

#[inline(always)]
fn ends_word(byte: u8) -> bool {
    matches!(byte, b'\t'..=b'\r' | b' ' | b'%')
}

impl<'a> Words<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { rest: text, lines: 0 }
    }

    #[inline(always)]
    pub fn skip_blanks(&mut self) {
        while let [first, rest @ ..] = self.rest
            && is_blank(*first)
        {
            self.rest = rest;
        }
    }

    /// Whether the line has another word before its end or a comment.
    #[inline(always)]
    pub fn has_word(&mut self) -> bool {
        self.skip_blanks();
        self.rest.first().is_some_and(|&byte| !ends_word(byte))
    }

    /// The line's next word, or nothing at its end.
    #[inline(always)]
    pub fn word(&mut self) -> &'a [u8] {
        self.skip_blanks();
        let word;
        (word, self.rest) =
            self.rest.split_at(self.rest.iter().take_while(|&&byte| !ends_word(byte)).count());
        word
    }

    /// Takes the next word if `parse`, which returns a value and the bytes it used, uses all of it.
    #[inline(always)]
    pub fn take<V>(&mut self, parse: impl FnOnce(&[u8]) -> Option<(V, usize)>) -> Option<V> {
        self.skip_blanks();
        let (value, used) = parse(self.rest)?;
        self.rest = match &self.rest[used..] {
            [b' ', rest @ ..] => rest,
            [next, ..] if !ends_word(*next) => return None,
            rest => rest,
        };
        Some(value)
    }

    /// Goes past the next LF, CRLF or CR.
    #[inline(always)]
    pub fn next_line(&mut self) {
        self.lines += 1;
        loop {
            match self.rest {
                [b'\n', rest @ ..] | [b'\r', b'\n', rest @ ..] | [b'\r', rest @ ..] => {
                    return self.rest = rest;
                }
                [_, rest @ ..] => self.rest = rest,
                [] => return,
            }
        }
    }
}

/// A word for a message: short, and with nothing that a terminal would act on.
pub(super) fn quoted(word: &[u8]) -> String {
    let shown = &word[..word.len().min(40)];
    let more = if shown.len() < word.len() { "…" } else { "" };
    format!("`{}{more}`", String::from_utf8_lossy(shown).escape_debug())
}
