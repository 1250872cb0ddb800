//! Finds the argument for a bare path, whatever form of it the function takes.
//!
//! Method lookup tries a receiver with fewer added references first, and passes over an impl
//! whose bounds fail. So `(&&&For(&f, …)).argument(…)` picks the first form that `f` accepts.

use std::any::type_name;
use std::borrow::{Borrow, BorrowMut};
use std::marker::PhantomData;

/// A function `F` that is to be called with some form of a `T`.
pub struct For<F, T>(PhantomData<(F, T)>);

impl<F, T> For<F, T> {
    pub fn new(_function: &F, _value: &T) -> Self {
        Self(PhantomData)
    }
}

impl<F, T> Clone for For<F, T> {
    fn clone(&self) -> Self {
        *self
    }
}
impl<F, T> Copy for For<F, T> {}

/// The argument, or the name of the type that the size does not fit.
pub type Argument<A> = Result<A, &'static str>;

pub trait AsItIs<T> {
    #[inline(always)]
    fn ladder_size(&self, n: T) -> Argument<T> {
        Ok(n)
    }
    #[inline(always)]
    fn ladder_shared(&self, input: T) -> T {
        input
    }
    #[inline(always)]
    fn ladder_owned(&self, input: &mut Option<T>) -> T {
        input.take().expect("an input for each call")
    }
}
impl<F: FnOnce(T) -> R, T, R> AsItIs<T> for &&For<F, T> {}

pub trait AsInteger<A: TryFrom<usize>> {
    #[inline(always)]
    fn ladder_size(&self, n: usize) -> Argument<A> {
        A::try_from(n).map_err(|_| type_name::<A>())
    }
}
impl<F: FnOnce(A) -> R, A: TryFrom<usize>, R> AsInteger<A> for &For<F, usize> {}

pub trait AsFloat {
    #[inline(always)]
    fn ladder_size(&self, n: usize) -> Argument<f64> {
        Ok(n as f64)
    }
}
impl<F: FnOnce(f64) -> R, R> AsFloat for For<F, usize> {}

pub trait AsCopy<'a, T: Copy> {
    #[inline(always)]
    fn ladder_shared(&self, input: &'a T) -> T {
        *input
    }
}
impl<'a, F: FnOnce(T) -> R, T: Copy, R> AsCopy<'a, T> for &For<F, &'a T> {}

pub trait AsMutable<'a, T: BorrowMut<U>, U: ?Sized> {
    #[inline(always)]
    fn ladder_owned(&self, input: &'a mut Option<T>) -> &'a mut U {
        input.as_mut().expect("an input for each call").borrow_mut()
    }
}
impl<'a, F, T, U, R> AsMutable<'a, T, U> for &For<F, T>
where
    F: FnOnce(&'a mut U) -> R,
    T: BorrowMut<U>,
    U: ?Sized + 'a,
{
}

pub trait AsBorrowed<'a, T: Borrow<U>, U: ?Sized> {
    #[inline(always)]
    fn ladder_owned(&self, input: &'a mut Option<T>) -> &'a U {
        Option::as_ref(input).expect("an input for each call").borrow()
    }
}
impl<'a, F, T, U, R> AsBorrowed<'a, T, U> for For<F, T>
where
    F: FnOnce(&'a U) -> R,
    T: Borrow<U>,
    U: ?Sized + 'a,
{
}

/// The last resort, as it takes no reference at all: hand the argument over, and let the call
/// coerce it or fail with rustc's own message. An `extern "C"` function gets here too.
pub trait AsCoerced<T>: Sized {
    #[inline(always)]
    fn ladder_size<A: TryFrom<T>>(self, n: T) -> Argument<A> {
        A::try_from(n).map_err(|_| type_name::<A>())
    }
    #[inline(always)]
    fn ladder_shared(self, input: T) -> T {
        input
    }
    #[inline(always)]
    fn ladder_owned(self, input: &mut Option<T>) -> T {
        input.take().expect("an input for each call")
    }
}
impl<F, T> AsCoerced<T> for For<F, T> {}
