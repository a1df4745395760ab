//! Python signatures, parsed at compile time.

const MAX_PARAMETERS: usize = 16;

/// What CPython expects between the signature in a docstring and the text.
const END_OF_HEAD: &str = "\n--\n\n";

/// How a parameter gets its value.
#[derive(Clone, Copy)]
pub enum Kind {
    Required,
    /// It has the text of its default value.
    Optional(&'static str),
    /// `*args`.
    Rest,
    /// `**kwargs`.
    Keywords,
}

/// A signature such as `reshape($self, *shape, order=None)`.
///
/// A first parameter that starts with `$` is the instance, or the class of a constructor. A default
/// value has no comma in it.
pub struct Signature {
    pub text: &'static str,
    pub name: &'static str,
    pub has_receiver: bool,
    /// The number of parameters.
    pub len: usize,
    /// The number of parameters that cannot be given by name.
    pub positional_only: usize,
    /// The number of parameters that can be given by position.
    pub positional: usize,
    pub has_rest: bool,
    pub has_keywords: bool,
    pub names: [&'static str; MAX_PARAMETERS],
    pub kinds: [Kind; MAX_PARAMETERS],
}

/// The text before and after the first `separator`. Without one, all of it is before.
const fn split(text: &str, separator: u8) -> (&str, &str) {
    let mut at = 0;
    while at < text.len() {
        if text.as_bytes()[at] == separator {
            return (text.split_at(at).0, text.split_at(at + 1).1.trim_ascii());
        }
        at += 1;
    }
    (text, "")
}

impl Signature {
    pub const fn parse(text: &'static str) -> Self {
        let (name, rest) = split(text, b'(');
        let mut parsed = Self {
            text,
            name,
            has_receiver: false,
            len: 0,
            positional_only: 0,
            positional: 0,
            has_rest: false,
            has_keywords: false,
            names: [""; _],
            kinds: [Kind::Required; _],
        };
        let (mut list, mut keyword_only) = (rest.split_at(rest.len() - 1).0, false);
        while !list.is_empty() {
            let parameter;
            (parameter, list) = split(list, b',');
            let (name, default) = split(parameter, b'=');
            match name.as_bytes() {
                [b'/'] => parsed.positional_only = parsed.len,
                [b'*'] => keyword_only = true,
                [b'*', b'*', ..] => {
                    parsed.has_keywords = true;
                    parsed.push(name, Kind::Keywords);
                }
                [b'*', ..] => {
                    (parsed.has_rest, keyword_only) = (true, true);
                    parsed.push(name, Kind::Rest);
                }
                [b'$', ..] => {
                    (parsed.has_receiver, parsed.positional_only, parsed.positional) = (true, 1, 1);
                    parsed.push(name, Kind::Required);
                }
                _ => {
                    parsed.positional += !keyword_only as usize;
                    let required = default.is_empty();
                    parsed.push(
                        name,
                        if required { Kind::Required } else { Kind::Optional(default) },
                    );
                }
            }
        }
        parsed
    }

    const fn push(&mut self, name: &'static str, kind: Kind) {
        (self.names[self.len], self.kinds[self.len]) = (name, kind);
        self.len += 1;
    }

    /// The place of the parameter that a keyword argument is for.
    pub fn place_of(&self, keyword: &str) -> Option<usize> {
        (self.positional_only..self.len).find(|&place| {
            self.names[place] == keyword
                && matches!(self.kinds[place], Kind::Required | Kind::Optional(_))
        })
    }

    /// A docstring, from whose head `inspect.signature` reads the parameters. It leaves out the
    /// class of a constructor. A function that passes on `*args` and `**kwargs` can name them in a
    /// head of its own, which `doc` then starts with.
    pub fn docstring(&self, doc: &str) -> String {
        if doc.contains(END_OF_HEAD) {
            return doc.to_owned();
        }
        let mut head = self.text.replace("$cls, ", "");
        if !head.contains('/') {
            head = head.replace("$self", "$self, /");
        }
        format!("{head}{END_OF_HEAD}{doc}")
    }
}
