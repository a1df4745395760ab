//! A type-erased registration. All of it is checked before any of it is registered.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;

use strida_dtype::{CastKey, Class, ensure, registry};
use strida_kernel::{Backend, register_cast};
use strida_platform::{HashSet, Mutex};

use super::family::ValueLoop;
use crate::ufunc::{Loop, Promoter};
use crate::{Casting, DType, Error, Result, Ufunc, backend};

type Safety = Box<dyn Fn(&DType, &DType) -> Option<Casting> + Send + Sync>;
type Parser = fn(&str) -> Option<Result<DType>>;

pub(super) struct Pending {
    pub(super) class: Class,
    /// The dtype of the Rust type that elements are stored as.
    pub(super) stored: DType,
    /// The member of a family that plain numbers count as.
    pub(super) plain: Option<DType>,
    pub(super) names: Vec<(String, DType)>,
    pub(super) parser: Option<Parser>,
    pub(super) casts: Vec<(Loop, Safety)>,
    /// Pairs of another class and the class that it promotes to with this one.
    pub(super) promotions: Vec<(Class, Class)>,
    pub(super) loops: Vec<(Ufunc, Loop)>,
    /// Loops over the stored type, which `commit` turns into loops over the class.
    pub(super) value_loops: Vec<ValueLoop>,
    pub(super) promoters: Vec<(Ufunc, Promoter)>,
    failure: Option<Error>,
}

impl Pending {
    pub(super) fn new(class: Class, stored: DType) -> Self {
        Self {
            class,
            stored,
            plain: None,
            names: Vec::new(),
            parser: None,
            casts: Vec::new(),
            promotions: Vec::new(),
            loops: Vec::new(),
            value_loops: Vec::new(),
            promoters: Vec::new(),
            failure: None,
        }
    }

    /// Keeps the first error for `commit` to return.
    pub(super) fn fail(&mut self, error: Error) {
        self.failure.get_or_insert(error);
    }

    pub(super) fn commit(self) -> Result<()> {
        let class = self.class;
        self.try_commit().map_err(|error| error.context(format_args!("cannot register {class}")))
    }

    fn try_commit(mut self) -> Result<()> {
        /// Makes checking and registering one step, so that a duplicate from another thread is refused.
        static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());

        self.failure.take().map_or(Ok(()), Err)?;
        core::mem::take(&mut self.value_loops)
            .into_iter()
            .try_for_each(|each| each.lift(&mut self))?;
        backend::prepare();
        // Parsers are users' code, so they are asked outside the lock.
        for (name, _) in &self.names {
            ensure!(name.parse::<DType>().is_err(), Duplicate, "the dtype name '{name}' is taken");
        }
        ONE_AT_A_TIME.with(|()| self.check_and_register())
    }

    fn check_and_register(self) -> Result<()> {
        self.check_rules()?;
        self.check_loops()?;

        // Loops go first, so that no call in between sees the casts and picks another dtype's loop.
        self.loops.into_iter().try_for_each(|(ufunc, kernel)| ufunc.add_loop(kernel))?;
        self.promoters.into_iter().for_each(|(ufunc, promoter)| ufunc.add_promoter(promoter));
        for (kernel, safety) in self.casts {
            register_cast(Backend::USER, kernel, safety)?;
        }
        for (other, result) in self.promotions {
            registry().add_promotion(self.class, other, result)?;
        }
        self.parser.into_iter().for_each(|parser| registry().add_parser(parser));
        self.names.into_iter().try_for_each(|(name, dtype)| registry().add_name(&name, dtype))
    }

    fn check_rules(&self) -> Result<()> {
        let (mut names, mut casts, mut others) =
            (HashSet::default(), HashSet::default(), HashSet::default());
        for (name, _) in &self.names {
            let is_new = names.insert(name) && !registry().has_name(name);
            ensure!(is_new, Duplicate, "the dtype name '{name}' is taken");
        }
        for (kernel, _) in &self.casts {
            let key = CastKey::Between(kernel.inputs()[0], kernel.outputs()[0]);
            let is_new = casts.insert(key) && !registry().has_cast_rule(key);
            ensure!(is_new, Duplicate, "there is a cast {key} already");
        }
        for &(other, _) in &self.promotions {
            let is_new = others.insert(other) && !registry().has_promotion(self.class, other);
            ensure!(is_new, Duplicate, "there is a promotion with {other} already");
        }
        Ok(())
    }

    fn check_loops(&self) -> Result<()> {
        let mut seen = HashSet::default();
        self.loops.iter().try_for_each(|(ufunc, kernel)| {
            let classes: Vec<_> = kernel.classes().iter().map(|class| class.address()).collect();
            let is_new = seen.insert((core::ptr::from_ref(ufunc.engine()), classes));
            ensure!(is_new, Duplicate, "{} is given the loop {kernel} twice", ufunc.name());
            ufunc.engine().check_new_loop(kernel)
        })
    }
}
