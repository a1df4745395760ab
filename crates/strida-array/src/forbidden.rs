//! What the types forbid, as doc tests.
//!
//! Stable rustdoc does not check *why* a block fails to compile. So the first block, which does
//! compile, makes every call that the others do, and a change of name shows there.
//!
//! ```
//! use strida::prelude::*;
//! fn allowed(mut a: Array, mut b: Array, mut data: Vec<i32>) -> strida::Result<()> {
//!     std::mem::swap(&mut a, &mut b);
//!     let _: &mut ArrayRef = &mut a;
//!     let _ = (a.view(), a.slice(s![1..])?, a.as_slice::<i32>()?, a.lazy().eval()?);
//!     a.slice_mut(s![..2])?.set(s![0], 1)?;
//!     let _ = a.iter_mut::<i32>()?.next();
//!     ADD.call((&b, 1)).out(&mut a).run()?;
//!     let _: View<'_> = View::from_slice(&data, -1)?;
//!     let _ = ViewMut::from_slice(&mut data, -1)?;
//!     let view = a.view_mut();
//!     std::thread::scope(|threads| drop(threads.spawn(move || view.size())));
//!     std::thread::spawn(move || b.size());
//!     Ok(())
//! }
//! ```
//!
//! A view cannot be moved into an owner.
//!
//! ```compile_fail,E0277
//! use strida::prelude::*;
//! fn exchange(a: &mut ArrayRef, b: &mut ArrayRef) {
//!     std::mem::swap(a, b);
//! }
//! ```
//!
//! Two writeable views of one array cannot be had at once, nor two references to one element.
//!
//! ```compile_fail,E0499
//! use strida::prelude::*;
//! fn twice(mut a: Array) {
//!     let _both = (a.slice_mut(s![..2]), a.slice_mut(s![1..]));
//! }
//! ```
//!
//! ```compile_fail,E0499
//! use strida::prelude::*;
//! fn twice(mut a: Array) {
//!     let _both = (a.iter_mut::<i32>(), a.iter_mut::<i32>());
//! }
//! ```
//!
//! An array cannot be written while a slice of it lives, nor be an output while a view is an input.
//!
//! ```compile_fail,E0502
//! use strida::prelude::*;
//! fn overwrite(mut a: Array) {
//!     let _both = (a.as_slice::<i32>(), a.set(s![0], 1));
//! }
//! ```
//!
//! ```compile_fail,E0502
//! use strida::prelude::*;
//! fn overlap(mut a: Array) {
//!     let _ = ADD.call((a.view(), 1)).out(&mut a).run();
//! }
//! ```
//!
//! A read-only view cannot be written through.
//!
//! ```compile_fail,E0596
//! use strida::prelude::*;
//! fn write(mut view: View<'_>) {
//!     let _ = view.set(s![0], 1);
//! }
//! ```
//!
//! A view or an expression cannot outlive its memory, on this thread or on another.
//!
//! ```compile_fail,E0515
//! use strida::prelude::*;
//! fn escape(data: Vec<i32>) -> strida::Result<View<'static>> {
//!     View::from_slice(&data, -1)
//! }
//! ```
//!
//! ```compile_fail,E0505
//! use strida::prelude::*;
//! fn too_late(a: Array) {
//!     let expression = a.lazy();
//!     drop(a);
//!     let _ = expression.eval();
//! }
//! ```
//!
//! ```compile_fail,E0597
//! use strida::prelude::*;
//! fn escape(mut a: Array) {
//!     let view = a.view_mut();
//!     std::thread::spawn(move || view.size());
//! }
//! ```
