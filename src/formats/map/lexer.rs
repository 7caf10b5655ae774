//! The words of a `.map`. The parser says what it expects, since a texture's name may look like anything.

use crate::error::{Fault, quoted};
use crate::text;

const BRACKETS: [char; 6] = ['(', ')', '[', ']', '{', '}'];
const CURLY_QUOTES: [char; 3] = ['“', '”', '„'];

#[derive(Clone, Copy)]
pub struct Lexer<'a> {
    rest: &'a str,
    pub line: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text, line: 1 }
    }

    /// The next character that is not space or comment.
    pub fn peek(&mut self) -> Option<char> {
        loop {
            self.advance(self.rest.len() - self.rest.trim_start().len());
            let comment = match self.rest.as_bytes() {
                [b'/', b'/', ..] | [b';' | b'#', ..] => self.rest.find('\n'),
                [b'/', b'*', ..] => self.rest[2..].find("*/").map(|end| end + 4),
                _ => return self.rest.chars().next(),
            };
            self.advance(comment.unwrap_or(self.rest.len()));
        }
    }

    /// What is left of the current line, from its next word on.
    pub fn rest_of_line(&self) -> &'a str {
        self.rest.trim_start_matches(|c: char| c != '\n' && c.is_whitespace())
    }

    /// Skips the rest of a line that cannot be read, but stops at a brace, which may close the brush.
    pub fn skip_line(&mut self) {
        self.advance(self.rest.find(['\n', '}']).unwrap_or(self.rest.len()));
    }

    /// The next word, if it is on this line and is no bracket or comment.
    pub fn word_on_line(&mut self) -> Option<&'a str> {
        let next = self.rest_of_line().chars().next()?;
        (next != '\n' && next != '#' && !ends_word(next)).then(|| self.word("").ok()).flatten()
    }

    pub fn eat(&mut self, bracket: char) -> bool {
        let found = self.peek() == Some(bracket);
        self.advance(usize::from(found));
        found
    }

    pub fn expect(&mut self, bracket: char) -> Result<(), Fault> {
        if self.eat(bracket) { Ok(()) } else { Err(self.unexpected(&format!("`{bracket}`"))) }
    }

    pub fn unexpected(&mut self, wanted: &str) -> Fault {
        let found = match self.peek() {
            Some(_) => quoted(self.rest.split_whitespace().next().unwrap_or_default()),
            None => "the end of the file; it may have been cut short".into(),
        };
        Fault::at(self.line, format!("expected {wanted}, found {found}"))
    }

    /// A keyword or a number: up to the next space, bracket or comment.
    pub fn word(&mut self, wanted: &str) -> Result<&'a str, Fault> {
        self.peek();
        match self.rest.find(ends_word) {
            Some(0) => Err(self.unexpected(wanted)),
            None if self.rest.is_empty() => Err(self.unexpected(wanted)),
            end => Ok(self.advance(end.unwrap_or(self.rest.len()))),
        }
    }

    pub fn number(&mut self) -> Result<f64, Fault> {
        text::number(self.word("a number")?).map_err(|cause| Fault::at(self.line, cause))
    }

    pub fn numbers<const N: usize>(&mut self) -> Result<[f64; N], Fault> {
        let mut values = [0.0; N];
        for value in &mut values {
            *value = self.number()?;
        }
        Ok(values)
    }

    /// `N` numbers between two brackets.
    pub fn bracketed<const N: usize>(
        &mut self,
        open: char,
        close: char,
    ) -> Result<[f64; N], Fault> {
        self.expect(open)?;
        let values = self.numbers()?;
        self.expect(close).map(|()| values)
    }

    pub fn at_string(&mut self) -> bool {
        self.peek().is_some_and(is_quote)
    }

    /// A texture's name: quoted, or up to the next space.
    pub fn name(&mut self) -> Result<&'a str, Fault> {
        // On the same line a `#` starts a name, not a comment.
        if !self.rest_of_line().starts_with('#') && self.at_string() {
            return self.string();
        }
        self.advance(self.rest.len() - self.rest_of_line().len());
        let end = self
            .rest
            .find(char::is_whitespace)
            .ok_or_else(|| Fault::at(self.line, "the file ends in the middle of a face"))?;
        // TrenchBroom accepts a Valve face with no space before its first axis.
        let word = &self.rest[..end];
        let axis = word
            .rfind('[')
            .filter(|&at| at > 0 && (at + 1 == end || text::number(&word[at + 1..]).is_ok()));
        Ok(self.advance(axis.unwrap_or(end)))
    }

    /// A quoted key or name, as written: backslashes are not escapes.
    pub fn string(&mut self) -> Result<&'a str, Fault> {
        self.quoted_text(false)
    }

    /// Like `string`, but a value may contain quotes.
    pub fn value(&mut self) -> Result<&'a str, Fault> {
        self.quoted_text(true)
    }

    fn quoted_text(&mut self, is_value: bool) -> Result<&'a str, Fault> {
        let Some(opening) = self.peek().filter(|&c| is_quote(c)) else {
            return Err(self.unexpected("a quoted value"));
        };
        self.advance(opening.len_utf8());
        let split = |(at, quote): (usize, &'a str)| {
            (&self.rest[..at], quote, &self.rest[at + quote.len()..])
        };
        let closes = |&(before, quote, after): &(&str, &str, &str)| match quote {
            "\"" if before.ends_with('\\') => ends_line(after) && may_follow_a_value(after),
            "\"" => starts_line(before) || !(is_value && is_inner_quote(after)),
            // Between straight quotes a curly quote is part of the text, unless it ends the line.
            _ => opening != '"' || after.trim_start_matches(' ').starts_with('\n'),
        };
        // A value may hold line ends, but a quote that starts a line of text opens the next key.
        let opens_a_key =
            |&(before, _, after): &(&str, &str, &str)| starts_line(before) && !ends_line(after);
        let closing = self.rest.match_indices(is_quote).map(split).find(closes);
        let Some((text, quote, _)) = closing.filter(|closing| !opens_a_key(closing)) else {
            return Err(Fault::at(self.line, "a quote is opened and not closed"));
        };
        self.advance(text.len() + quote.len());
        Ok(text)
    }

    fn advance(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.line += taken.bytes().filter(|&byte| byte == b'\n').count();
        self.rest = rest;
        taken
    }
}

fn is_quote(c: char) -> bool {
    c == '"' || CURLY_QUOTES.contains(&c)
}

fn ends_word(c: char) -> bool {
    c.is_whitespace() || BRACKETS.contains(&c) || c == '/' || c == ';'
}

fn starts_line(before: &str) -> bool {
    before.trim_end_matches([' ', '\t']).ends_with('\n')
}

fn ends_line(after: &str) -> bool {
    let after = after.trim_start_matches([' ', '\t']);
    after.is_empty() || after.starts_with(['\n', '}']) || after.starts_with("//")
}

/// Whether the text goes on with a key, a brace or a comment, and not with more of a value.
fn may_follow_a_value(after: &str) -> bool {
    let next = after.trim_start();
    match next.strip_prefix(is_quote) {
        Some(key) => !ends_line(key),
        None => next.is_empty() || next.starts_with(['{', '}', '/', ';', '#']),
    }
}

/// Whether a quote is inside a value, as in `"say "hi" now"`: words follow it, and then another
/// quote on the same line.
fn is_inner_quote(after: &str) -> bool {
    let next_stop = after.matches(['"', '\n']).next();
    next_stop == Some("\"") && !may_follow_a_value(after)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_ends_at_the_quote_that_its_author_meant() {
        let values = [
            "first\nsecond\n",
            "first\nsay \\\"hi\\\"\nlast",
            "say \\\"hi\\\"\n",
            "say \"hi\" now",
            "say \"hi\"",
            "C:\\wads\\",
            "a // b",
            "",
        ];
        for value in values {
            for rest in ["\n\"key\" \"b\"\n}", "\n}", " // note\n}", "\n{\n"] {
                let text = format!("\"{value}\"{rest}");
                let mut lexer = Lexer::new(&text);
                assert_eq!(lexer.value(), Ok(value), "{text}");
                assert_eq!(lexer.line, 1 + value.matches('\n').count());
            }
        }
    }

    #[test]
    fn keys_may_share_a_line() {
        let mut lexer = Lexer::new("\"a\" \"b\" \"c\"\"d\"}");
        let read = [lexer.string(), lexer.value(), lexer.string(), lexer.value()];
        assert_eq!(read, ["a", "b", "c", "d"].map(Ok));
    }

    #[test]
    fn a_quote_left_open_is_reported_on_its_own_line() {
        let mut lexer = Lexer::new("\n\"worldspawn\n\"a\" \"b\"\n");
        assert_eq!(lexer.value().unwrap_err().line, Some(2));
    }

    #[test]
    fn comments_of_every_style_are_passed_over_and_their_lines_counted() {
        let mut lexer = Lexer::new("; a\n# b\n/* c\n*/ // d\n(1 -2.5e1)");
        assert_eq!(lexer.bracketed('(', ')'), Ok([1.0, -25.0]));
        assert_eq!((lexer.line, lexer.peek()), (5, None));
    }
}
