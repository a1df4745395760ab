//! The order of the built-in dtypes' bits, and portable kernels that sort integers.

use strida_dtype::time::TimeUnit;
use strida_dtype::{DType, Result, bf16, c64, c128, f16};
use strida_kernel::{Key, Op, SortKey};

use crate::BACKEND;

pub(crate) fn register() -> Result<()> {
    let keys = [
        (DType::of::<bool>(), SortKey::boolean()),
        (DType::of::<i8>(), SortKey::signed(1)),
        (DType::of::<i16>(), SortKey::signed(2)),
        (DType::of::<i32>(), SortKey::signed(4)),
        (DType::of::<i64>(), SortKey::signed(8)),
        (DType::of::<u8>(), SortKey::unsigned(1)),
        (DType::of::<u16>(), SortKey::unsigned(2)),
        (DType::of::<u32>(), SortKey::unsigned(4)),
        (DType::of::<u64>(), SortKey::unsigned(8)),
        (DType::of::<bf16>(), SortKey::float(2, 7)),
        (DType::of::<f16>(), SortKey::float(2, 10)),
        (DType::of::<f32>(), SortKey::float(4, 23)),
        (DType::of::<f64>(), SortKey::float(8, 52)),
        (DType::of::<c64>(), SortKey::complex(4, 23)),
        (DType::of::<c128>(), SortKey::complex(8, 52)),
        (DType::datetime(TimeUnit::GENERIC), SortKey::ticks()),
        (DType::timedelta(TimeUnit::GENERIC), SortKey::ticks()),
        ("S1".parse()?, SortKey::unsigned(1)),
        ("V1".parse()?, SortKey::unsigned(1)),
        ("U1".parse()?, SortKey::unsigned(4)),
    ];
    for (dtype, key) in keys {
        // SAFETY: a `SortKey` is only data.
        unsafe { strida_kernel::register(BACKEND, Op::ONLY, Key::Classes(&[dtype.class()]), key)? };
    }
    strida_simd::backend::register_portable_sorts(BACKEND)
}
