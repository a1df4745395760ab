//! The Python literals that headers are made of.

use strida_dtype::{Error, Result, Storage, ensure, err};

/// Each level of a record takes a list and a tuple; the dictionary and a shape take one each.
const MAX_NESTING: usize = 2 * Storage::MAX_DEPTH + 2;

#[derive(Debug, PartialEq)]
pub(super) enum Literal {
    Bool(bool),
    Int(i128),
    Text(String),
    Tuple(Vec<Literal>),
    List(Vec<Literal>),
    Dict(Vec<(Literal, Literal)>),
}

impl Literal {
    pub(super) fn parse(text: &str) -> Result<Self> {
        let mut parser = Parser { whole: text, rest: text };
        let value = parser.value(0)?;
        parser.skip_blanks();
        if parser.rest.is_empty() { Ok(value) } else { Err(parser.expected("the end")) }
    }

    /// The lengths in a shape. A lone number stands for one axis.
    pub(super) fn to_shape(&self) -> Result<Vec<usize>> {
        let length = |item: &Self| match *item {
            Self::Int(len) if len >= 0 => usize::try_from(len)
                .map_err(|_| err!(TooLarge, "the header gives an axis the length {len}")),
            _ => Err(malformed("a shape must be a tuple of whole numbers, none negative")),
        };
        match self {
            Self::Tuple(items) | Self::List(items) => items.iter().map(length).collect(),
            single => Ok(vec![length(single)?]),
        }
    }
}

pub(super) fn malformed(why: impl std::fmt::Display) -> Error {
    err!(Format, "the .npy header is malformed: {why}")
}

struct Parser<'a> {
    whole: &'a str,
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn value(&mut self, depth: usize) -> Result<Literal> {
        ensure!(
            depth <= MAX_NESTING,
            TooLarge,
            "the .npy header nests too deeply; records may have {} levels",
            Storage::MAX_DEPTH
        );
        let inner = |parser: &mut Self| parser.value(depth + 1);
        if self.eat('(') {
            let inside = self.rest;
            let mut items = self.items(')', inner)?;
            let text = inside[..inside.len() - self.rest.len()].trim_end();
            let has_comma =
                text.strip_suffix(')').is_some_and(|text| text.trim_end().ends_with(','));
            // As in Python, it is the comma that makes a tuple of one.
            Ok(if items.len() == 1 && !has_comma { items.remove(0) } else { Literal::Tuple(items) })
        } else if self.eat('[') {
            self.items(']', inner).map(Literal::List)
        } else if self.eat('{') {
            let entry = |parser: &mut Self| {
                let key = inner(parser)?;
                if parser.eat(':') {
                    Ok((key, inner(parser)?))
                } else {
                    Err(parser.expected("':'"))
                }
            };
            self.items('}', entry).map(Literal::Dict)
        } else {
            self.atom()
        }
    }

    fn items<T>(&mut self, close: char, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.eat(',') && !self.rest.starts_with(close) {
                return Err(self.expected(&format!("',' or '{close}'")));
            }
        }
        Ok(items)
    }

    fn atom(&mut self) -> Result<Literal> {
        let start = self.rest;
        let word = self.take_while(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '+'));
        match (word, self.rest.chars().next()) {
            ("" | "u" | "U" | "b" | "B", Some(quote @ ('\'' | '"'))) => self.text(quote),
            ("True" | "true", _) => Ok(Literal::Bool(true)),
            ("False" | "false", _) => Ok(Literal::Bool(false)),
            _ => word.strip_suffix(['L', 'l']).unwrap_or(word).parse().map(Literal::Int).map_err(
                |_| Self { whole: self.whole, rest: start }.expected("a string or a number"),
            ),
        }
    }

    fn text(&mut self, quote: char) -> Result<Literal> {
        self.next();
        let mut text = String::new();
        loop {
            match self.next() {
                None => return Err(self.expected("a closing quote")),
                Some('\\') => text.push(self.escape().ok_or_else(|| self.expected("an escape"))?),
                Some(c) if c == quote => return Ok(Literal::Text(text)),
                Some(c) => text.push(c),
            }
        }
    }

    /// The escapes that Python's `repr` writes.
    fn escape(&mut self) -> Option<char> {
        let len = match self.next()? {
            'n' => return Some('\n'),
            'r' => return Some('\r'),
            't' => return Some('\t'),
            c @ ('\\' | '\'' | '"') => return Some(c),
            'x' => 2,
            'u' => 4,
            'U' => 8,
            _ => return None,
        };
        let (digits, rest) = self.rest.split_at_checked(len)?;
        let escaped = char::from_u32(u32::from_str_radix(digits, 16).ok()?)?;
        self.rest = rest;
        Some(escaped)
    }

    fn next(&mut self) -> Option<char> {
        let first = self.rest.chars().next()?;
        self.rest = &self.rest[first.len_utf8()..];
        Some(first)
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let end = self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len());
        let taken;
        (taken, self.rest) = self.rest.split_at(end);
        taken
    }

    fn eat(&mut self, wanted: char) -> bool {
        self.skip_blanks();
        self.rest.strip_prefix(wanted).map(|rest| self.rest = rest).is_some()
    }

    /// Skips spaces and comments, and the zero bytes that some writers pad with.
    fn skip_blanks(&mut self) {
        loop {
            self.take_while(|c| c.is_ascii_whitespace() || c == '\0');
            if !self.rest.starts_with('#') {
                return;
            }
            self.take_while(|c| c != '\n');
        }
    }

    fn expected(&self, what: &str) -> Error {
        let at = self.whole[..self.whole.len() - self.rest.len()].chars().count() + 1;
        let found: String = self.rest.trim_end().chars().take(20).collect();
        malformed(format_args!("expected {what} at character {at}, but found {found:?}"))
    }
}
