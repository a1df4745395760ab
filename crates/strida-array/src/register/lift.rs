//! From loops over a stored type to loops over its family, and over plain numbers beside it.

use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;

use strida_dtype::{Class, can_cast, ensure};

use super::Pending;
use super::plain::converting_plain_inputs;
use crate::ufunc::{Loop, Promoter};
use crate::{Casting, DType, Result, Ufunc};

/// Makes a loop over the stored type. It is told the member that plain numbers count as.
pub(super) type MakeLoop = dyn Fn(Option<&DType>) -> Loop;

/// A loop over the stored type, and the rule that makes it one over a class.
pub(super) struct ValueLoop {
    ufunc: Ufunc,
    make: Box<MakeLoop>,
    rule: Rule,
}

type DeriveOutput = dyn Fn(&[DType]) -> Result<DType> + Send + Sync;

#[derive(Clone)]
pub(super) enum Rule {
    /// The inputs and the output have the inputs' common dtype.
    Common,
    /// The inputs have their common dtype, and the output is a bool.
    Comparison,
    /// The inputs stay as they are, and this gives the output's dtype.
    Derived(Arc<DeriveOutput>),
}

impl ValueLoop {
    pub(super) fn new(
        ufunc: &Ufunc,
        make: impl Fn(Option<&DType>) -> Loop + 'static,
        rule: Rule,
    ) -> Self {
        Self { ufunc: ufunc.clone(), make: Box::new(make), rule }
    }

    pub(super) fn alike(ufunc: &Ufunc, make: impl Fn() -> Loop + 'static) -> Self {
        Self::new(ufunc, move |_| make(), Rule::Common)
    }

    pub(super) fn comparison(ufunc: &Ufunc, make: impl Fn() -> Loop + 'static) -> Self {
        Self::new(ufunc, move |_| make(), Rule::Comparison)
    }

    /// Adds the loop over the class and, if plain numbers are allowed, one for each combination of
    /// inputs that are plain.
    pub(super) fn lift(self, pending: &mut Pending) -> Result<()> {
        let (class, stored) = (pending.class, pending.stored.class());
        if class == stored {
            pending.loops.push((self.ufunc, (self.make)(None)));
            return Ok(());
        }
        let nin = (self.make)(None).inputs().len();
        let combinations = if pending.plain.is_some() { (1 << nin) - 1 } else { 1 };
        for combination in 0..combinations {
            let inputs = (0..nin).map(|i| if combination >> i & 1 == 1 { stored } else { class });
            let kernel = self.for_inputs(inputs.collect(), pending)?;
            pending.loops.push((self.ufunc.clone(), kernel));
        }
        if combinations > 1 {
            pending.promoters.push((self.ufunc, numbers_as(stored, class)));
        }
        Ok(())
    }

    /// The loop for `inputs`, each of which is the family or the stored type.
    fn for_inputs(&self, inputs: Vec<Class>, pending: &Pending) -> Result<Loop> {
        let class = pending.class;
        let output =
            if let Rule::Comparison = self.rule { DType::of::<bool>().class() } else { class };
        let kernel = (self.make)(pending.plain.as_ref());
        let mut kernel = kernel.for_classes(&[&inputs[..], &[output]].concat())?;
        let plain: Vec<_> =
            inputs.iter().map(|&input| pending.plain.clone().filter(|_| input != class)).collect();
        if let (Some(plain), Rule::Common | Rule::Comparison) =
            (plain.iter().flatten().next(), &self.rule)
        {
            // SAFETY: `for_classes` takes only a closure's loop, and `plain_numbers_as` has checked the
            // member's storage.
            kernel = unsafe { converting_plain_inputs(kernel, plain) };
        }
        let resolver =
            Resolver { class, stored: pending.stored.clone(), plain, rule: self.rule.clone() };
        Ok(kernel.with_resolver(move |given, _| resolver.resolve(given)))
    }
}

/// Beside `family`, a bare number becomes the stored type, even a narrow one. One of a higher kind,
/// such as a float beside stored integers, is left to the family's promotions.
fn numbers_as(stored: Class, family: Class) -> Promoter {
    Promoter::new(move |inputs| {
        let fits = |class: Class| class.is_weak() && class.kind().rank() <= stored.kind().rank();
        let strong = inputs.iter().map(|&class| if fits(class) { stored } else { class });
        Ok(inputs.contains(&family).then(|| strong.collect()))
    })
}

/// The resolver of one loop.
struct Resolver {
    class: Class,
    stored: DType,
    /// For each input that is a plain number, the member that it counts as.
    plain: Vec<Option<DType>>,
    rule: Rule,
}

impl Resolver {
    fn resolve(&self, given: &[DType]) -> Result<Vec<DType>> {
        let member =
            |(plain, given): (&Option<DType>, &DType)| plain.as_ref().unwrap_or(given).clone();
        let mut dtypes: Vec<_> = self.plain.iter().zip(given).map(member).collect();
        ensure!(
            dtypes.len() == self.plain.len(),
            Value,
            "the loop takes {} inputs",
            self.plain.len()
        );
        let output = match &self.rule {
            Rule::Derived(derive) => derive(&dtypes)?,
            rule => {
                let common = dtypes[1..]
                    .iter()
                    .try_fold(dtypes[0].clone(), |a, b| self.class.common(&a, b))?;
                dtypes.fill(common.clone());
                if let Rule::Comparison = rule { DType::of::<bool>() } else { common }
            }
        };
        for (dtype, plain) in dtypes.iter_mut().zip(&self.plain) {
            if let Some(plain) = plain {
                ensure!(
                    can_cast(plain, dtype, Casting::SameKind),
                    DType,
                    "a plain number counts as {plain}; cast it to {dtype}"
                );
                *dtype = self.stored.clone();
            }
        }
        dtypes.push(output);
        Ok(dtypes)
    }
}
