//! A type-erased registration. All of it is checked before any of it is registered.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;

use strida_dtype::{CastKey, Class, can_cast, ensure, numeric_dtypes, registry};
use strida_kernel::{Backend, register_cast};
use strida_platform::{HashSet, Mutex};

use super::lift::{MakeLoop, ValueLoop};
use crate::ufunc::{Loop, Promoter};
use crate::{Casting, DType, Error, Result, Ufunc, backend};

type Safety = Arc<dyn Fn(&DType, &DType) -> Option<Casting> + Send + Sync>;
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
    /// The casts between the members of a family.
    pub(super) within: Vec<(Box<MakeLoop>, Safety)>,
    /// The classes that every member of a family casts to safely.
    pub(super) safe_targets: Vec<Class>,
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
            within: Vec::new(),
            safe_targets: Vec::new(),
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
        self.add_casts_within()?;
        for target in core::mem::take(&mut self.safe_targets) {
            self.promote_by_default(target, target);
        }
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
            register_cast(Backend::USER, kernel, move |from, to| safety(from, to))?;
        }
        for (other, result) in self.promotions {
            registry().add_promotion(self.class, other, result)?;
        }
        self.parser.into_iter().for_each(|parser| registry().add_parser(parser));
        self.names.into_iter().try_for_each(|(name, dtype)| registry().add_name(&name, dtype))
    }

    /// Adds the casts between members. Plain numbers are a member too, so those casts also serve the
    /// stored type, unless it has its own.
    fn add_casts_within(&mut self) -> Result<()> {
        let (class, stored) = (self.class, self.stored.class());
        for (make, safety) in core::mem::take(&mut self.within) {
            self.casts.push((make(None).for_classes(&[class, class])?, safety.clone()));
            let has_own = self.casts.iter().any(|(kernel, _)| kernel.classes() == [stored, class])
                || registry().has_cast_rule(CastKey::Between(stored, class));
            let Some(plain) = self.plain.clone().filter(|_| !has_own) else { continue };
            let kernel = make(Some(&plain)).for_classes(&[stored, class])?;
            let level = move |_: &DType, to: &DType| Some(safety(&plain, to)?.max(Casting::Safe));
            self.casts.push((kernel, Arc::new(level)));
            self.promote_plain_numbers();
        }
        Ok(())
    }

    /// Makes the family the common class with the numbers that the stored type holds.
    fn promote_plain_numbers(&mut self) {
        let stored = self.stored.clone();
        let strong =
            numeric_dtypes().into_iter().filter(|from| can_cast(from, &stored, Casting::Safe));
        let weak = [Class::WEAK_INT, Class::WEAK_FLOAT, Class::WEAK_COMPLEX];
        let weak = weak.into_iter().filter(|weak| {
            stored.kind().is_numeric() && weak.kind().rank() <= stored.kind().rank()
        });
        for other in strong.map(|dtype| dtype.class()).chain(weak) {
            self.promote_by_default(other, self.class);
        }
    }

    fn promote_by_default(&mut self, other: Class, result: Class) {
        let is_given = self.promotions.iter().any(|&(given, _)| given == other);
        if !is_given && !registry().has_promotion(self.class, other) {
            self.promotions.push((other, result));
        }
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
