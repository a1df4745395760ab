//! `STRIDA_BACKEND` is read once, so this test has a process to itself.

use strida_kernel::{Backend, KernelKind, Key, Op, active_backend, find, find_all, register};

struct Nothing;

impl KernelKind for Nothing {
    const NAME: &'static str = "nothing";
}

#[test]
fn the_named_backend_is_the_highest_in_use_and_lower_ones_fill_its_gaps() {
    // SAFETY: no other thread of this process reads the environment.
    unsafe { std::env::set_var("STRIDA_BACKEND", "Middle") };
    let [base, low, middle, rival, high] =
        [("base", 0), ("low", 10), ("middle", 20), ("rival", 20), ("high", 30)]
            .map(|(name, priority)| Backend::new(name, priority));
    let offer = |backend, sizes: &[usize]| {
        for &size in sizes {
            // SAFETY: this kind has no contract.
            unsafe { register(backend, Op::ONLY, Key::Size(size), Nothing) }.unwrap();
        }
    };
    let chosen =
        || [1, 2, 3, 4].map(|size| find::<Nothing>(Op::ONLY, Key::Size(size)).map(|k| k.backend()));

    offer(base, &[1, 2, 3]);
    offer(low, &[1, 2]);
    offer(rival, &[1, 2, 3, 4]);
    offer(high, &[1, 2, 3, 4]);
    assert!(active_backend().unwrap_err().to_string().contains("'middle'"));
    assert_eq!(chosen(), [Some(base), Some(base), Some(base), None]);

    offer(middle, &[1]);
    assert_eq!(active_backend().unwrap(), middle);
    assert_eq!(chosen(), [Some(middle), Some(low), Some(base), None]);
    let all: Vec<_> = find_all::<Nothing>(Op::ONLY).iter().map(|k| k.backend()).collect();
    assert_eq!(all, [middle, low, base]);
    assert_eq!(
        [base, low, middle, rival, high].map(Backend::is_enabled),
        [true, true, true, false, false]
    );
}
