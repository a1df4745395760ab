//! The workloads that strida is measured on. `cargo xtask bench` runs them against its peers, and
//! `cargo bench -p strida-benches` runs them under criterion.

pub mod data;
pub mod race;
pub mod row;
pub mod rows;
