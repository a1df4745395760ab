//! What kernels know of the caches, and hints of which memory they will read next.
//!
//! The hints compile to nothing on targets other than x86-64 and 64-bit Arm.

/// The bytes in a cache line.
pub const LINE: usize = 64;

/// The most bytes that are taken to stay in a core's own caches from one pass to the next.
pub const NEAR: usize = 512 << 10;

/// The bytes in the smallest page.
const PAGE: usize = 4096;

/// Whether streaming stores pay even on pages that are fresh from the system.
///
/// Clearing a page usually leaves it in the caches, where ordinary stores find it. On AMD's processors
/// from family 26 on, streaming is faster all the same.
///
/// ```
/// # use strida_kernel::cache::streams_to_fresh_pages;
/// assert!(cfg!(target_arch = "x86_64") || !streams_to_fresh_pages());
/// ```
pub fn streams_to_fresh_pages() -> bool {
    amd_family().is_some_and(|family| family >= 26)
}

/// Whether reading forward through memory is fastest with no hints. AMD's processors before family 26
/// lose up to a quarter of their bandwidth to bursts of them, and to hints into later pages.
#[inline]
pub(crate) fn prefetches_best_alone() -> bool {
    amd_family().is_some_and(|family| family < 26)
}

#[inline]
fn amd_family() -> Option<u32> {
    #[cfg(all(target_arch = "x86_64", not(miri)))]
    {
        static FAMILY: strida_platform::Lazy<Option<u32>> = strida_platform::Lazy::new(|| {
            let [vendor, model] = [0, 1].map(core::arch::x86_64::__cpuid);
            let family = (model.eax >> 8 & 0xf) + (model.eax >> 20 & 0xff);
            (vendor.ebx.to_le_bytes() == *b"Auth").then_some(family)
        });
        *FAMILY
    }
    #[cfg(not(all(target_arch = "x86_64", not(miri))))]
    None
}

/// Prefetches the start of a page a little after `address`, for a reader that moves forward.
///
/// The processor's own prefetching stops at the end of each page, and finding the next page can
/// take several misses. Prefetching more than this one line slows the processor's own. On processors
/// that even this line slows, it does nothing.
///
/// ```
/// # use strida_kernel::cache::prefetch_page_after;
/// let (bytes, mut zeros) = (vec![0_u8; 1 << 16], 0);
/// for page in bytes.chunks(4096) {
///     prefetch_page_after(page.as_ptr());
///     zeros += page.iter().filter(|&&byte| byte == 0).count();
/// }
/// assert_eq!(zeros, 1 << 16);
/// ```
#[inline(always)]
pub fn prefetch_page_after(address: *const u8) {
    if !prefetches_best_alone() {
        prefetch(address.map_addr(|address| address.wrapping_add(2 * PAGE) & !(PAGE - 1)));
    }
}

/// Defines a hint from its x86-64 and Arm forms.
macro_rules! hints {
    ($($(#[$doc:meta])* $name:ident = $x86:ident, $arm:literal;)+) => {$(
        $(#[$doc])*
        ///
        /// Any address will do; nothing is read.
        #[inline(always)]
        pub fn $name(address: *const u8) {
            #[cfg(target_arch = "x86_64")]
            // SAFETY: every x86-64 processor has the instruction, and it cannot fault.
            unsafe {
                core::arch::x86_64::_mm_prefetch::<{ core::arch::x86_64::$x86 }>(address.cast());
            }
            #[cfg(target_arch = "aarch64")]
            // SAFETY: every 64-bit Arm processor has the instruction, and it cannot fault.
            unsafe {
                core::arch::asm!(
                    concat!("prfm ", $arm, ", [{}]"),
                    in(reg) address,
                    options(nostack, preserves_flags, readonly),
                );
            }
            let _ = address;
        }
    )+};
}

hints! {
    /// Starts to bring the line at `address` into the second-level cache.
    ///
    /// ```
    /// # use strida_kernel::cache::prefetch;
    /// let (table, picks) = ([10, 20, 30, 40], [3, 0, 2]);
    /// picks.iter().for_each(|&pick| prefetch(table.as_ptr().wrapping_add(pick).cast()));
    /// assert_eq!(picks.map(|pick| table[pick]), [40, 10, 30]);
    /// ```
    prefetch = _MM_HINT_T1, "pldl2keep";
    /// Starts to bring the line at `address` into the first-level cache.
    ///
    /// ```
    /// # use strida_kernel::cache::prefetch_near;
    /// let rows = [[1_u8; 64], [2; 64]];
    /// prefetch_near(rows[1].as_ptr());
    /// assert_eq!(rows.map(|row| row.iter().sum::<u8>()), [64, 128]);
    /// ```
    prefetch_near = _MM_HINT_T0, "pldl1keep";
    /// As [`prefetch_near`], for a line that is read once and need not displace others for long.
    ///
    /// ```
    /// # use strida_kernel::cache::{LINE, prefetch_once};
    /// let bytes = [1_u8; 4096];
    /// let lines = bytes.chunks(LINE).inspect(|it| prefetch_once(it.as_ptr().wrapping_add(512)));
    /// assert_eq!(lines.flatten().map(|&byte| u32::from(byte)).sum::<u32>(), 4096);
    /// ```
    prefetch_once = _MM_HINT_NTA, "pldl1strm";
}

/// Whether `count` lines that are `step` bytes apart stay in the first-level cache while they are read
/// again and again, and all between them fits the second. A step with many factors of two reaches few
/// of the cache's sets.
///
/// ```
/// use strida_kernel::cache::stays_near;
///
/// assert!(stays_near(800, 100) && !stays_near(1024, 100) && !stays_near(8000, 1000));
/// ```
#[inline]
pub fn stays_near(step: isize, count: usize) -> bool {
    const FIRST: usize = 16 << 10;
    let room = FIRST >> step.trailing_zeros().clamp(LINE.ilog2(), 12);
    count <= room && step.unsigned_abs().saturating_mul(count) <= NEAR
}
