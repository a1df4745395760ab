//! Floating-point status flags (divide, overflow, underflow and invalid), and the threads' modes.
//!
//! Flags come from two places. The hardware sets its own, which are read only while someone
//! [watches](Watch), because that costs about as much as a small call. Kernels [`raise`] the rest:
//! integer division by zero, and whatever they compute in software.
//!
//! The compiler may move arithmetic across a read of the status register, but not a call through a
//! function pointer, which is how every kernel is reached.

use core::cell::Cell;
use core::ops::{BitAnd, BitOr, BitOrAssign};

use strida_platform::thread_local;

/// A set of floating-point exceptions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct FpFlags(u8);

impl FpFlags {
    /// The empty set.
    pub const NONE: Self = Self(0);
    /// A finite number was divided by zero, or a pole was hit.
    pub const DIVIDE: Self = Self(1);
    /// A result was too large.
    pub const OVERFLOW: Self = Self(2);
    /// A result was too small to keep its precision.
    pub const UNDERFLOW: Self = Self(4);
    /// A result has no meaning, such as `0.0 / 0.0`.
    pub const INVALID: Self = Self(8);
    /// An integer was divided by zero. Only software raises this.
    pub const INTEGER_DIVIDE: Self = Self(16);
    /// The four exceptions that hardware knows.
    pub const HARDWARE: Self = Self(15);

    /// The set with these bits; the low four are NumPy's.
    pub const fn from_bits(bits: u8) -> Self {
        Self(bits & 31)
    }

    /// The bits of this set.
    pub const fn bits(self) -> u8 {
        self.0
    }

    /// Whether no exception is in the set.
    #[inline]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether all of `other` is in the set.
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// This set without `other`.
    #[must_use]
    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl BitOr for FpFlags {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for FpFlags {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for FpFlags {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

#[derive(Clone, Copy, Debug)]
struct Status {
    raised: FpFlags,
    /// Whether any of [`FpFlags::HARDWARE`] matters, if only from software.
    watching: bool,
    /// Whether the status register is read.
    reading: bool,
}

thread_local! {
    static STATUS: Cell<Status> = const { Cell::new(Status { raised: FpFlags::NONE, watching: false, reading: false }) };
}

// Of the ways to a thread-local value, only `try_with` is sure to be inlined. It cannot fail here,
// since the value has no destructor.
impl Status {
    #[inline(always)]
    fn current() -> Self {
        STATUS.try_with(|status| status.get()).expect("the status is never destroyed")
    }

    /// Returns the status that it replaces.
    #[inline(always)]
    fn install(self) -> Self {
        STATUS.try_with(|status| status.replace(self)).expect("the status is never destroyed")
    }
}

/// Reports exceptions from software. A kernel gathers them, and calls this once.
///
/// ```
/// # use strida_kernel::{FpFlags, fp};
/// let watch = fp::Watch::start(false);
/// fp::raise(FpFlags::INTEGER_DIVIDE);
/// assert_eq!(watch.finish(), FpFlags::INTEGER_DIVIDE);
/// ```
#[inline]
pub fn raise(flags: FpFlags) {
    if !flags.is_empty() {
        let status = Status::current();
        Status { raised: status.raised | flags, ..status }.install();
    }
}

/// Whether the hardware's flags are being watched on this thread. A kernel may skip work that only
/// serves to [`raise`] one of [`FpFlags::HARDWARE`] when they are not.
///
/// ```
/// # use strida_kernel::fp;
/// assert!(!fp::is_watching());
/// let _watch = fp::Watch::start(true);
/// assert!(fp::is_watching());
/// ```
#[inline]
pub fn is_watching() -> bool {
    Status::current().watching
}

/// Whether none of [`FpFlags::HARDWARE`] is set in the status register. Any code may have set one.
///
/// ```
/// # use strida_kernel::fp;
/// // A watch of the hardware starts by clearing the register.
/// let _watch = fp::Watch::start(true);
/// assert!(fp::is_register_clear());
/// ```
#[inline]
pub fn is_register_clear() -> bool {
    register::read() & ALL_BITS == 0
}

/// Collects the exceptions on this thread from its start to [`finish`](Self::finish). Watches nest.
#[derive(Debug)]
#[must_use]
pub struct Watch {
    outer: Status,
    thread_bound: core::marker::PhantomData<*const ()>,
}

impl Watch {
    /// Starts collecting. The status register is read only if `hardware` is set.
    #[inline(always)]
    pub fn start(hardware: bool) -> Self {
        Self::counting(hardware, FpFlags::HARDWARE)
    }

    /// As [`start`](Self::start), around kernels of which only the hardware flags in `counted` count.
    /// If there are none, the status register is not read.
    #[inline(always)]
    pub fn counting(hardware: bool, counted: FpFlags) -> Self {
        let reading = hardware && !counted.is_empty();
        let mut outer = Status { raised: FpFlags::NONE, watching: hardware, reading }.install();
        if reading || outer.reading {
            let earlier = take_hardware();
            outer.raised |= if outer.reading { earlier } else { FpFlags::NONE };
        }
        Self { outer, thread_bound: core::marker::PhantomData }
    }

    /// The exceptions since the start.
    #[inline(always)]
    pub fn finish(self) -> FpFlags {
        let status = Status::current();
        if status.reading { status.raised | take_hardware() } else { status.raised }
    }
}

impl Drop for Watch {
    #[inline(always)]
    fn drop(&mut self) {
        if self.outer.reading {
            take_hardware();
        }
        self.outer.install();
    }
}

/// The exceptions since the watch started or this was last called, which the watch then forgets.
#[doc(hidden)]
#[inline]
pub fn take() -> FpFlags {
    let status = Status::current();
    if !status.raised.is_empty() {
        Status { raised: FpFlags::NONE, ..status }.install();
    }
    if status.reading { status.raised | take_hardware() } else { status.raised }
}

/// Runs `work`, and keeps only the hardware flags in `counted` of those that it sets.
///
/// Wrap the call of a kernel in this if it may set false flags, as a comparison with NaN does.
///
/// ```
/// # use std::hint::black_box;
/// # use strida_kernel::{FpFlags, fp};
/// let watch = fp::Watch::start(true);
/// let ratio = fp::counting(FpFlags::OVERFLOW, || black_box(black_box(0.0_f64) / 0.0));
/// assert!(ratio.is_nan() && !watch.finish().contains(FpFlags::INVALID));
/// ```
#[inline(always)]
pub fn counting<R>(counted: FpFlags, work: impl FnOnce() -> R) -> R {
    let filtered = counted != FpFlags::HARDWARE && Status::current().reading;
    if filtered {
        keep(FpFlags::HARDWARE);
    }
    let result = work();
    if filtered {
        keep(counted);
    }
    result
}

#[inline(never)]
fn keep(counted: FpFlags) {
    raise(take_hardware() & counted);
}

/// How a thread rounds, and whether it flushes subnormal numbers to zero.
///
/// strida never chooses a mode. It only gives the threads that help a caller the caller's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mode(u64);

impl Mode {
    /// This thread's mode.
    pub fn current() -> Self {
        Self(register::mode())
    }

    /// Runs `work` in this mode, and then restores the thread's own, even on a panic.
    pub fn scope<R>(self, work: impl FnOnce() -> R) -> R {
        struct Restore(Mode);
        impl Drop for Restore {
            fn drop(&mut self) {
                self.0.install();
            }
        }
        let _restore = Restore(Self::current());
        self.install();
        work()
    }

    fn install(self) {
        if self != Self::current() {
            register::set_mode(self.0);
        }
    }
}

const ALL_BITS: u64 = register::BITS[0] | register::BITS[1] | register::BITS[2] | register::BITS[3];

/// Reads the hardware's flags and clears them. Writing the register is slow, so it is written
/// only if a flag is set.
#[inline(always)]
fn take_hardware() -> FpFlags {
    let status = register::read();
    if status & ALL_BITS == 0 { FpFlags::NONE } else { clear(status) }
}

#[cold]
fn clear(status: u64) -> FpFlags {
    register::write(status & !ALL_BITS);
    FpFlags((0..4).filter(|&i| status & register::BITS[i] != 0).fold(0, |flags, i| flags | 1 << i))
}

#[cfg(target_arch = "x86_64")]
mod register {
    use core::arch::asm;

    /// Divide, overflow, underflow and invalid in MXCSR.
    pub(super) const BITS: [u64; 4] = [4, 8, 16, 1];

    #[inline]
    pub(super) fn read() -> u64 {
        let mut status = 0_u32;
        // SAFETY: this stores four bytes to a local.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut status, options(nostack, preserves_flags)) };
        status.into()
    }

    pub(super) fn write(status: u64) {
        let status = status as u32;
        // SAFETY: the mode in the value is one that a thread of this process is running in.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const status, options(nostack)) };
    }

    /// All of MXCSR but its six status bits.
    const MODE: u64 = !0x3f;

    pub(super) fn mode() -> u64 {
        read() & MODE
    }

    pub(super) fn set_mode(mode: u64) {
        write(read() & !MODE | mode);
    }
}

#[cfg(target_arch = "aarch64")]
mod register {
    use core::arch::asm;

    /// Divide, overflow, underflow and invalid in FPSR.
    pub(super) const BITS: [u64; 4] = [2, 4, 8, 1];

    #[inline]
    pub(super) fn read() -> u64 {
        let status: u64;
        // SAFETY: this only reads the status register.
        unsafe { asm!("mrs {}, fpsr", out(reg) status, options(nostack, preserves_flags)) };
        status
    }

    pub(super) fn write(status: u64) {
        // SAFETY: the register holds status bits alone, and no modes.
        unsafe { asm!("msr fpsr, {}", in(reg) status, options(nostack)) };
    }

    pub(super) fn mode() -> u64 {
        let mode: u64;
        // SAFETY: this only reads the control register.
        unsafe { asm!("mrs {}, fpcr", out(reg) mode, options(nostack, preserves_flags)) };
        mode
    }

    pub(super) fn set_mode(mode: u64) {
        // SAFETY: the mode is one that a thread of this process is running in.
        unsafe { asm!("msr fpcr, {}", in(reg) mode, options(nostack, preserves_flags)) };
    }
}

/// Other targets, such as WebAssembly, report only what software raises.
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
mod register {
    pub(super) const BITS: [u64; 4] = [0; 4];

    pub(super) fn read() -> u64 {
        0
    }

    pub(super) fn write(_: u64) {}

    pub(super) use {read as mode, write as set_mode};
}
