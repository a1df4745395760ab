//! The scalar backend's tests.

mod suite;

fn backend() -> Option<strida_kernel::Backend> {
    strida_backend_scalar::install();
    Some(strida_backend_scalar::BACKEND)
}
