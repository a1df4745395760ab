//! Who registered a kernel, and whose kernels may run.

use alloc::string::String;
use alloc::vec::Vec;
use core::cmp::Reverse;
use core::fmt;

use strida_dtype::{Result, err};
use strida_platform::Lazy;

use crate::table;

/// A named source of kernels. Where several offer the same kernel, the highest priority wins.
///
/// The scalar backend has priority 0, and the vector backends up to 100. If the environment variable
/// `STRIDA_BACKEND` names a backend, only that one, those of a lower priority and those of priority
/// 0 or less are used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Backend {
    name: &'static str,
    priority: i32,
}

static FORCED: Lazy<Option<String>> = Lazy::new(|| {
    let name = strida_platform::variable("STRIDA_BACKEND")?.trim().to_lowercase();
    (!name.is_empty()).then_some(name)
});

impl Backend {
    /// The source of loops that were registered without naming a backend. It ranks last.
    pub const USER: Self = Self::new("user", -1);

    /// The source of loops that a program has left out. They keep their place in dispatch, so that
    /// a call that needs one fails and takes no other loop. It is not among the [`backends`].
    pub const OMITTED: Self = Self::new("omitted", i32::MIN);

    /// A backend. It must register kernels only if this CPU can run them.
    pub const fn new(name: &'static str, priority: i32) -> Self {
        Self { name, priority }
    }

    /// The name.
    pub const fn name(self) -> &'static str {
        self.name
    }

    /// The priority.
    pub const fn priority(self) -> i32 {
        self.priority
    }

    /// Whether `STRIDA_BACKEND` lets this backend's kernels run.
    pub fn is_enabled(self) -> bool {
        self.is_within(table::ceiling())
    }

    /// Whether `STRIDA_BACKEND` names this backend.
    pub(crate) fn is_named(self) -> bool {
        FORCED.as_deref().is_some_and(|name| self.name.eq_ignore_ascii_case(name))
    }

    /// Whether this backend may run, if the one that `STRIDA_BACKEND` names has priority `ceiling`.
    pub(crate) fn is_within(self, ceiling: i32) -> bool {
        FORCED.is_none() || self.priority <= 0 || self.priority < ceiling || self.is_named()
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}

/// The backends that have registered a kernel, best first.
pub fn backends() -> Vec<Backend> {
    let mut all = table::backends();
    all.sort_by_key(|backend| Reverse(backend.priority));
    all
}

/// The best backend in use.
///
/// It is an error if none is installed, or if `STRIDA_BACKEND` names one that is not.
pub fn active_backend() -> Result<Backend> {
    let all = backends();
    let Some(forced) = FORCED.as_deref() else {
        return all.first().copied().ok_or_else(|| {
            err!(NoLoop, "no backend is installed; call install() of a backend crate, such as strida-backend-scalar")
        });
    };
    all.iter().copied().find(|backend| backend.is_named()).ok_or_else(|| {
        let names: Vec<_> = all.iter().map(|backend| backend.name).collect();
        err!(
            Value,
            "STRIDA_BACKEND is '{forced}', but the backends installed for this CPU are: {}",
            names.join(", ")
        )
    })
}
