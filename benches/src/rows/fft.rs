//! Fourier transforms.

use strida::{Array, c128, fft};

use crate::data::Data;
use crate::row::Row;

fn complex(shape: &'static [usize]) -> impl Fn(&mut Data) -> strida::Result<Vec<Array>> {
    move |data| Ok(vec![data.of(shape, "f8")? + data.of(shape, "f8")? * c128::i()])
}

pub(super) fn rows() -> Vec<Row> {
    let one_axis = |name, shape| {
        Row::new(("fft", name), complex(shape), "np.fft.fft(a)", |x| fft::fft(&x[0], -1))
    };
    let rows = [
        one_axis("fft, n = 1024", &[1024]),
        one_axis("fft, n = 1000", &[1000]),
        one_axis("fft, n = 2^20", &[1 << 20]),
        one_axis("fft, n = 10007, a prime", &[10_007]),
        Row::new(("fft", "fft2, 512 x 512"), complex(&[512, 512]), "np.fft.fft2(a)", |x| {
            fft::fft2(&x[0])
        }),
        Row::new(
            ("fft", "rfft, 1000 rows of 1024"),
            |data| data.several(1, &[1000, 1024], "f8"),
            "np.fft.rfft(a)",
            |x| fft::rfft(&x[0], -1),
        ),
    ];
    rows.into_iter().map(|row| row.within(1e-14).target(1.5)).collect()
}
