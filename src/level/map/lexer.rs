//! The words of a `.map`. The parser says what it expects, since a texture's name may look like anything.

use crate::level::error::{Fault, quoted};
use crate::level::text;

const BRACKETS: [char; 6] = ['(', ')', '[', ']', '{', '}'];
const CURLY_QUOTES: [char; 3] = ['“', '”', '„'];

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
        match self
            .rest
            .find(|c: char| c.is_whitespace() || BRACKETS.contains(&c) || c == '/' || c == ';')
        {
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
        // TrenchBroom takes a Valve face with no space before its first axis.
        let word = &self.rest[..end];
        let axis = word
            .rfind('[')
            .filter(|&at| at > 0 && (at + 1 == end || text::number(&word[at + 1..]).is_ok()));
        Ok(self.advance(axis.unwrap_or(end)))
    }

    /// A quoted string, as written: backslashes are not escapes, but `\"` does not end it mid-line.
    pub fn string(&mut self) -> Result<&'a str, Fault> {
        let Some(opening) = self.peek().filter(|&c| is_quote(c)) else {
            return Err(self.unexpected("a quoted value"));
        };
        self.advance(opening.len_utf8());
        let ends_line = |after: &str| {
            let after = after.trim_start_matches([' ', '\t']);
            after.is_empty() || after.starts_with(['\n', '}']) || after.starts_with("//")
        };
        let closes = |&(at, quote): &(usize, &str)| {
            let after = &self.rest[at + quote.len()..];
            match quote {
                "\"" => !self.rest[..at].ends_with('\\') || ends_line(after),
                // Between straight quotes a curly one is text, unless nothing else would close the line.
                _ => opening != '"' || after.trim_start_matches(' ').starts_with('\n'),
            }
        };
        let closing = self.rest.match_indices(is_quote).find(closes);
        let Some((end, quote)) =
            closing.filter(|&(end, _)| !self.rest[..end].contains('\n') || self.runs_on(end))
        else {
            return Err(Fault::at(self.line, "a quote is opened and not closed"));
        };
        let string = self.advance(end);
        self.advance(quote.len());
        Ok(string)
    }

    /// A value may hold line ends, but a quote at the start of a line opens the next key.
    fn runs_on(&self, end: usize) -> bool {
        !self.rest[..end].trim_end_matches([' ', '\t']).ends_with('\n')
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
