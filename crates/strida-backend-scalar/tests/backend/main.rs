//! The scalar backend's tests.

mod suite;

const EXTENT: suite::Extent = suite::Extent::Scalar;

fn backend() -> Option<strida_kernel::Backend> {
    strida_backend_scalar::install();
    Some(strida_backend_scalar::BACKEND)
}
