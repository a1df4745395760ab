//! Ufunc objects: call options, methods, your own ufuncs, and the error state.
//!
//! ```
//! use strida::prelude::*;
//!
//! let a = array![[1, 5], [7, 2]];
//! let mut c = strida::zeros([2, 2], "f4")?;
//! ADD.call((&a, 10)).out(&mut c).mask(&array![true, false]).run()?;
//! assert_eq!(c.to_vec::<f32>()?, [11.0, 0.0, 17.0, 0.0]);
//!
//! let most = MAXIMUM.reduce(&a).axes(-1).keepdims().initial(6).run()?;
//! assert_eq!(most.to_vec::<i32>()?, [6, 7]);
//! # Ok::<(), strida::Error>(())
//! ```

mod call;
mod generalized;
mod methods;
mod object;
mod reduce;

pub use call::{Call, Inputs};
pub use generalized::core_loop;
pub use methods::{Accumulate, Outer, ReduceAt};
pub use object::Ufunc;
pub use reduce::Reduce;
pub use strida_iter::{BufferReason, PlanAxis, Strategy};
pub use strida_kernel::{CoreSignature, Loop, Promoter};
pub use strida_ufunc::{
    Action, CoreLengths, ErrorState, ExplainedOperand, Explanation, FpException, FpReport,
    Promotion, Resolution, Spec,
};
