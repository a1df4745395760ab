//! The search for a loop, on a cache miss.
//!
//! An explicit signature first rules out the loops that do not match it. Of the rest, the search
//! takes a loop for exactly the inputs' classes; else what a registered promoter leads to; else what
//! the ufunc's own [`Promotion`] rule does.

use alloc::vec::Vec;

use strida_dtype::{
    Casting, Class, DType, Error, ErrorKind, Kind, Result, can_cast, common_class, err,
    numeric_dtypes,
};
use strida_kernel::{Backend, Loop, active_backend, missing_kernel, omitted_kernel};

use crate::ufunc::KernelRef;
use crate::{Promotion, Resolution, Ufunc};

struct Candidates(Vec<KernelRef<Loop>>);

pub(super) fn find_loop(
    ufunc: &Ufunc,
    given: &[Class],
    signature: &[Option<Class>],
) -> Result<(KernelRef<Loop>, Resolution)> {
    let name = ufunc.name();
    match search(ufunc, given, signature) {
        Ok((kernel, _)) if kernel.backend() == Backend::OMITTED => {
            Err(omitted_kernel(&format_args!("the loop `{}` of {name}", **kernel)))
        }
        Err(error) if error.kind() == ErrorKind::NoLoop && ufunc.spec.op.is_some() => {
            Err(missing_kernel(format_args!("a loop of {name} for {given:?}"), error))
        }
        outcome => outcome,
    }
}

fn search(
    ufunc: &Ufunc,
    given: &[Class],
    signature: &[Option<Class>],
) -> Result<(KernelRef<Loop>, Resolution)> {
    if ufunc.spec.op.is_some() {
        active_backend().map_err(|error| error.context(ufunc.name()))?;
    }
    let mut loops = ufunc.all_loops();
    loops.retain(|kernel| {
        core::iter::zip(signature, kernel.classes())
            .all(|(wanted, class)| wanted.is_none_or(|wanted| wanted == *class))
    });
    let candidates = Candidates(loops);
    let inputs: Vec<Class> = given
        .iter()
        .enumerate()
        .map(|(i, &class)| signature.get(i).copied().flatten().unwrap_or(class))
        .collect();
    let explicit = signature.iter().any(Option::is_some);
    let how = |resolution| if explicit { Resolution::Signature } else { resolution };

    if let Some(kernel) = candidates.exact(&inputs) {
        return Ok((kernel, how(Resolution::Exact)));
    }
    for promoter in ufunc.all_promoters().iter().rev() {
        if let Some(kernel) =
            promoter.promote(&inputs)?.and_then(|classes| candidates.smallest_safe(&classes))
        {
            return Ok((kernel, how(Resolution::Promoter)));
        }
    }
    let rule = ufunc.spec.promotion;
    let forced = || {
        candidates.forced(signature, ufunc.nin()).filter(|_| explicit && rule != Promotion::Compare)
    };
    let by_rule = if explicit && rule == Promotion::Common { Promotion::Safe } else { rule };
    let kernel = candidates.by_rule(by_rule, &inputs).or_else(forced);
    kernel
        .map(|kernel| (kernel, how(Resolution::Promoted)))
        .ok_or_else(|| no_loop(ufunc, given, signature))
}

impl Candidates {
    fn exact(&self, inputs: &[Class]) -> Option<KernelRef<Loop>> {
        self.0.iter().find(|kernel| kernel.inputs() == inputs).cloned()
    }

    fn by_rule(&self, rule: Promotion, inputs: &[Class]) -> Option<KernelRef<Loop>> {
        let boolean = DType::of::<bool>().class();
        let all = |test: fn(Kind) -> bool| inputs.iter().all(|class| test(class.kind()));
        match (rule, inputs) {
            (Promotion::Common, _) if all(|kind| kind == Kind::Bool) => None,
            (Promotion::TrueDivide, _) if all(|kind| kind == Kind::Bool || kind.is_integer()) => {
                self.exact(&vec![DType::of::<f64>().class(); inputs.len()])
            }
            (Promotion::Logical, _) if all(|kind| kind != Kind::Object) => {
                self.exact(&vec![boolean; inputs.len()])
            }
            // Next to an array of integers, a weak one fits the smallest float, as a bool does.
            (Promotion::Ldexp, &[x, exponent])
                if x == Class::WEAK_INT && !exponent.is_weak() && exponent != boolean =>
            {
                self.smallest_safe(&[boolean, exponent])
            }
            (Promotion::Ldexp, &[x, exponent]) => {
                self.smallest_safe(&[x.strong(), exponent.strong()])
            }
            (Promotion::Where, &[_, a, b]) => {
                let common = common_of(&[a, b])?;
                self.exact(&[boolean, common, common])
            }
            _ => self.promoted(inputs),
        }
    }

    fn promoted(&self, inputs: &[Class]) -> Option<KernelRef<Loop>> {
        let common = common_of(inputs);
        // A weak number takes on the others' dtype. Next to one with parameters, such as a unit, it
        // is rather the plain number of a mixed loop.
        let adopted = common.filter(|class| class.dtype().is_some());
        let strong = |class: &Class| {
            if class.is_weak() { adopted.unwrap_or(class.strong()) } else { *class }
        };
        let plain: Vec<Class> = inputs.iter().map(|class| class.strong()).collect();
        self.exact(&vec![common.unwrap_or(plain[0]); inputs.len()])
            .filter(|_| {
                adopted.is_some_and(|common| {
                    inputs.iter().all(|&class| class.is_weak() || class == common)
                })
            })
            .or_else(|| self.smallest_safe(&inputs.iter().map(strong).collect::<Vec<_>>()))
            .or_else(|| self.smallest_safe(&plain))
            .or_else(|| self.exact(&vec![common?; inputs.len()]))
    }

    /// The first loop, in NumPy's order of types, that every input casts to safely. A loop that
    /// brings in a dtype from outside that order comes last, so that registering one changes
    /// nobody else's results.
    fn smallest_safe(&self, inputs: &[Class]) -> Option<KernelRef<Loop>> {
        let order = numeric_dtypes().map(|dtype| dtype.class());
        let place = |class: &Class| order.iter().position(|known| known == class);
        // Anything casts safely to an object, which must not turn a missing loop into a slow one.
        let has_object = |classes: &[Class]| classes.iter().any(|c| c.kind() == Kind::Object);
        let objects_allowed = self.0.len() == 1 || has_object(inputs);
        let takers = self.0.iter().filter(|kernel| {
            kernel.inputs().len() == inputs.len()
                && (objects_allowed || !has_object(kernel.inputs()))
                && core::iter::zip(inputs, kernel.inputs())
                    .all(|(&from, &to)| to.kind() == Kind::Object || casts_safely(from, to))
        });
        let rank = |kernel: &&KernelRef<Loop>| {
            let foreign = kernel
                .inputs()
                .iter()
                .any(|class| place(class).is_none() && !inputs.contains(class));
            (
                foreign,
                kernel.inputs() != inputs,
                kernel.inputs().iter().map(place).collect::<Vec<_>>(),
            )
        };
        takers.min_by_key(rank).cloned()
    }

    /// A signature that the inputs do not reach safely means the loop that is all of its dtype, or
    /// else the only one that matches. The casting level then decides whether the call may go on.
    fn forced(&self, signature: &[Option<Class>], nin: usize) -> Option<KernelRef<Loop>> {
        let uniform = signature.iter().rev().find_map(|&class| self.exact(&vec![class?; nin]));
        uniform.or_else(|| self.0.first().filter(|_| self.0.len() == 1).cloned())
    }
}

/// Whether every dtype of the class `from` casts safely to the one dtype of `to`.
fn casts_safely(from: Class, to: Class) -> bool {
    match (from.strong().dtype(), to.dtype()) {
        _ if from == to => true,
        (Some(from), Some(to)) => can_cast(from, to, Casting::Safe),
        // A cast rule needs the parameters, so for a family only its promotions can tell.
        (None, Some(_)) => to.kind().is_numeric() && common_class(from, to) == Some(to),
        (_, None) => false,
    }
}

/// The strong class that holds all of `classes`. Higher kinds lead, and weak numbers come last.
fn common_of(classes: &[Class]) -> Option<Class> {
    let mut sorted = classes.to_vec();
    sorted.sort_by_key(|class| (class.is_weak(), core::cmp::Reverse(class.kind().rank())));
    sorted
        .iter()
        .try_fold(*sorted.first()?, |common, &next| common_class(common, next))
        .map(Class::strong)
}

fn no_loop(ufunc: &Ufunc, inputs: &[Class], signature: &[Option<Class>]) -> Error {
    let list = |names: Vec<&str>| names.join(", ");
    let (name, given) = (ufunc.name(), list(inputs.iter().map(|class| class.name()).collect()));
    if signature.iter().any(Option::is_some) {
        let wanted = list(signature.iter().map(|class| class.map_or("any", Class::name)).collect());
        return err!(
            NoLoop,
            "{name} has no loop with the signature ({wanted}) for inputs ({given})"
        );
    }
    let hint = match inputs.iter().all(|class| class.kind() == Kind::Bool) {
        true => "use a logical or bitwise function, or cast to an integer",
        false => "cast them to dtypes that it has a loop for",
    };
    err!(NoLoop, "{name} has no loop for inputs ({given}); {hint}")
}
