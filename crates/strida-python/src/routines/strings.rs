//! The functions of `strings` that are not ufuncs.

use strida::strings::{self, Justify, Replace, Search, Strip, Substring};

use super::parameter::In;
use super::results::like_or_scalar;
use super::{routines, with};
use crate::coerce::Value;

routines! {
    /// Where `sub` first occurs in `a[start:end]`, or -1.
    #[def = "find(a, sub, start=0, end=None)"]
    fn find(a: In, sub: In, start: Value, end: Option<Value>) {
        with(Search::find(a, sub).start(start), end, Search::end).run()
    } => |made| like_or_scalar(made, &[&a])
    /// Where `sub` last occurs in `a[start:end]`, or -1.
    #[def = "rfind(a, sub, start=0, end=None)"]
    fn rfind(a: In, sub: In, start: Value, end: Option<Value>) {
        with(Search::rfind(a, sub).start(start), end, Search::end).run()
    } => |made| like_or_scalar(made, &[&a])
    /// As `find`, but a string that lacks `sub` raises ValueError.
    #[def = "index(a, sub, start=0, end=None)"]
    fn index(a: In, sub: In, start: Value, end: Option<Value>) {
        with(Search::index(a, sub).start(start), end, Search::end).run()
    } => |made| like_or_scalar(made, &[&a])
    /// As `rfind`, but a string that lacks `sub` raises ValueError.
    #[def = "rindex(a, sub, start=0, end=None)"]
    fn rindex(a: In, sub: In, start: Value, end: Option<Value>) {
        with(Search::rindex(a, sub).start(start), end, Search::end).run()
    } => |made| like_or_scalar(made, &[&a])
    /// How often `sub` occurs in `a[start:end]` without overlapping itself.
    #[def = "count(a, sub, start=0, end=None)"]
    fn count(a: In, sub: In, start: Value, end: Option<Value>) {
        with(Search::count(a, sub).start(start), end, Search::end).run()
    } => |made| like_or_scalar(made, &[&a])
    /// Whether `a[start:end]` starts with `prefix`.
    #[def = "startswith(a, prefix, start=0, end=None)"]
    fn startswith(a: In, prefix: In, start: Value, end: Option<Value>) {
        with(Search::startswith(a, prefix).start(start), end, Search::end).run()
    } => |made| like_or_scalar(made, &[&a])
    /// Whether `a[start:end]` ends with `suffix`.
    #[def = "endswith(a, suffix, start=0, end=None)"]
    fn endswith(a: In, suffix: In, start: Value, end: Option<Value>) {
        with(Search::endswith(a, suffix).start(start), end, Search::end).run()
    } => |made| like_or_scalar(made, &[&a])
    /// Each string without the white space, or any of `chars`, at its ends.
    #[def = "strip(a, chars=None)"]
    fn strip(a: In, chars: Option<In>) { with(Strip::both(a), chars, Strip::chars).run() }
        => |made| like_or_scalar(made, &[&a])
    /// Each string without the white space, or any of `chars`, at its start.
    #[def = "lstrip(a, chars=None)"]
    fn lstrip(a: In, chars: Option<In>) { with(Strip::left(a), chars, Strip::chars).run() }
        => |made| like_or_scalar(made, &[&a])
    /// Each string without the white space, or any of `chars`, at its end.
    #[def = "rstrip(a, chars=None)"]
    fn rstrip(a: In, chars: Option<In>) { with(Strip::right(a), chars, Strip::chars).run() }
        => |made| like_or_scalar(made, &[&a])
    /// Each string in capitals.
    #[def = "upper(a)"]
    fn upper(a: In) { strings::upper(a) }
    /// Each string in small letters.
    #[def = "lower(a)"]
    fn lower(a: In) { strings::lower(a) }
    /// Each string with capitals and small letters exchanged.
    #[def = "swapcase(a)"]
    fn swapcase(a: In) { strings::swapcase(a) }
    /// Each string with a capital first, and small letters after it.
    #[def = "capitalize(a)"]
    fn capitalize(a: In) { strings::capitalize(a) }
    /// Each string with a capital at the start of every word, and small letters elsewhere.
    #[def = "title(a)"]
    fn title(a: In) { strings::title(a) }
    fn string_justify(name: String, a: In, width: Value, fillchar: In) {
        let justify = match &*name {
            "ljust" => Justify::left(a, width),
            "rjust" => Justify::right(a, width),
            _ => Justify::center(a, width),
        };
        justify.fillchar(fillchar).run()
    }
    fn string_partition(a: In, sep: In, last: bool) {
        let parts = if last { strings::rpartition(a, sep) } else { strings::partition(a, sep) }?;
        Ok(vec![parts.before, parts.separator, parts.after])
    }
    fn string_slice(a: In, start: Option<Value>, stop: Option<Value>, step: Option<Value>) {
        let bounded = with(with(Substring::new(a), start, Substring::start), stop, Substring::stop);
        with(bounded, step, Substring::step).run()
    }
    fn string_replace(a: In, old: In, new: In, count: Value) {
        Replace::new(a, old, new).count(count).run()
    }
    fn string_multiply(a: In, times: Value) { strings::multiply(a, times) }
    fn string_expandtabs(a: In, tabsize: Value) { strings::expandtabs(a, tabsize) }
    fn string_zfill(a: In, width: Value) { strings::zfill(a, width) }
    fn string_join(sep: In, a: In) { strings::join(sep, a) }
}
