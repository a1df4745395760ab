//! The functions of `strings` that are not ufuncs.

use strida::strings::{self, Justify, Replace, Search, Strip, Substring};

use super::parameter::In;
use super::{routines, with};
use crate::coerce::Value;

routines! {
    fn string_search(name: String, a: In, sub: In, start: Value, end: Option<Value>) {
        let search = match &*name {
            "find" => Search::find(a, sub),
            "rfind" => Search::rfind(a, sub),
            "index" => Search::index(a, sub),
            "rindex" => Search::rindex(a, sub),
            "count" => Search::count(a, sub),
            "startswith" => Search::startswith(a, sub),
            _ => Search::endswith(a, sub),
        };
        with(search.start(start), end, Search::end).run()
    }
    fn string_strip(name: String, a: In, chars: Option<In>) {
        let strip = match &*name {
            "lstrip" => Strip::left(a),
            "rstrip" => Strip::right(a),
            _ => Strip::both(a),
        };
        with(strip, chars, Strip::chars).run()
    }
    fn string_justify(name: String, a: In, width: Value, fillchar: In) {
        let justify = match &*name {
            "ljust" => Justify::left(a, width),
            "rjust" => Justify::right(a, width),
            _ => Justify::center(a, width),
        };
        justify.fillchar(fillchar).run()
    }
    fn string_case(name: String, a: In) {
        match &*name {
            "upper" => strings::upper(a),
            "lower" => strings::lower(a),
            "swapcase" => strings::swapcase(a),
            "capitalize" => strings::capitalize(a),
            _ => strings::title(a),
        }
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
