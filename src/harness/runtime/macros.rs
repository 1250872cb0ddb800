//! The macros that generated files invoke: those files hold nothing else but the user's words.
//!
//! Expressions are expanded in place and bound through `match`. A closure could not return a
//! borrow of `input`, and a `let` would drop the temporaries that a result may borrow.

/// The harness's `main`, over the given ladder ids. Under `#![no_main]` it is the C library's.
#[macro_export]
macro_rules! main {
    (rust $($id:literal)*) => {
        $crate::main!([fn main()] $($id)*);
    };
    (c $($id:literal)*) => {
        $crate::main!([#[export_name = "main"] extern "C" fn cargo_ladder_main()] $($id)*);
    };
    ([$($signature:tt)*] $($id:literal)*) => {
        pub struct CargoLadder<const ID: u64>;

        $($signature)* {
            #[cfg(not(cargo_ladder_counted))]
            let counter = ::core::option::Option::None;
            #[cfg(cargo_ladder_counted)]
            let counter = {
                extern "C" {
                    static CARGO_LADDER_COUNTER: $crate::Counter;
                }
                // SAFETY: the counter defines it, with this layout, and never changes it.
                ::core::option::Option::Some(unsafe { CARGO_LADDER_COUNTER })
            };
            $crate::main(&[$(($id, <CargoLadder<$id> as $crate::Ladder>::climb)),*], counter, cfg!(panic = "unwind"))
        }
    };
}

/// One declaration. Each `scope` is glob-imported over the ones before it.
#[macro_export]
macro_rules! ladder {
    (
        $marker:ty; scopes $scopes:tt; sizes [$($size:ident)*]; names $input:ident $result:ident;
        $(setup $setup:tt;)? $(setup_each $each:tt;)? run $run:tt; check ($check:expr);
    ) => {
        impl $crate::Ladder for $marker {
            // An item of the user's would shadow a plainer name, since their scopes lie inside.
            #[inline(never)]
            fn climb(cargo_ladder_driver: &mut $crate::Driver) {
                use $crate::prelude::*;
                $crate::scoped!($scopes {
                    let driver = cargo_ladder_driver;
                    let mut indices = 0..;
                    $(let $size: usize = $crate::Driver::size(driver, ::core::iter::Iterator::next(&mut indices).unwrap());)*
                    $crate::with_setup!(driver $input [$($setup)?] {
                        while driver.next_round() {
                            $crate::round!(driver [$($size)*] $input $result [$($each)?] $run $check);
                        }
                    })
                })
            }
        }
    };
}

#[macro_export]
macro_rules! scoped {
    ([] $body:block) => { $body };
    ([[$($scope:tt)*] $($rest:tt)*] $body:block) => {{
        use $($scope)*;
        $crate::scoped!([$($rest)*] $body)
    }};
}

#[macro_export]
macro_rules! with_setup {
    ($driver:ident $input:ident [] $body:block) => { $body };
    ($driver:ident $input:ident [$setup:tt] $body:block) => {
        match &$crate::evaluate!($driver $setup) {
            $input => $body,
        }
    };
}

/// A `setup-each`, if there is one, and then a measured batch.
#[macro_export]
macro_rules! round {
    ($driver:ident [$($size:ident)*] $input:ident $result:ident [] $run:tt $check:expr) => {{
        let mut left = $driver.start();
        loop {
            // Hidden anew for each call, so that the optimiser cannot hoist it out of the loop.
            $(let $size = ::core::hint::black_box($size);)*
            $crate::hide_input!($input $run);
            match $crate::evaluate!($driver $run) {
                value => {
                    ::core::hint::black_box(&value);
                    left -= 1;
                    if left == 0 {
                        $crate::stop!($driver value !$crate::needs_drop(&value), $result $check);
                        break;
                    }
                }
            }
        }
    }};
    ($driver:ident [$($size:ident)*] $input:ident $result:ident [$each:tt] $run:tt $check:expr) => {
        match ::core::hint::black_box($crate::evaluate!($driver $each)) {
            mut $input => {
                $crate::prepare_input!($input slot $run);
                $driver.start();
                $(let $size = ::core::hint::black_box($size);)*
                match $crate::evaluate!($driver $run slot) {
                    value => {
                        ::core::hint::black_box(&value);
                        $crate::stop!($driver value false, $result $check);
                    }
                };
            }
        }
    };
}

#[macro_export]
macro_rules! stop {
    ($driver:ident $value:ident $may_batch:expr, $result:ident $check:expr) => {
        if $driver.stop($may_batch) {
            let $result = &$value;
            let check: bool = $check;
            use $crate::digest::{
                ByDebug as _, ByHash as _, Fallible as _, Plain as _, Unconsumed as _, Unit as _,
                Unknown as _, Unpolled as _,
            };
            let of = $crate::digest::Of(&$value);
            $driver.inspect(check, (&&&&&&of).ladder_nature(), &|| (&&&&&&of).ladder_digest());
        }
    };
}

#[macro_export]
macro_rules! hide_input {
    ($input:ident [$form:ident shared $($rest:tt)*]) => {
        let $input = ::core::hint::black_box($input);
    };
    ($input:ident $run:tt) => {};
}

/// Lets the input escape, so that the optimiser keeps the call's writes to it. A bare path gets
/// it through `slot`, from which the call may take it or only borrow it.
#[macro_export]
macro_rules! prepare_input {
    ($input:ident $slot:ident [path $($rest:tt)*]) => {
        let mut $slot = ::core::option::Option::Some($input);
        ::core::hint::black_box(&mut $slot);
    };
    ($input:ident $slot:ident $run:tt) => {
        ::core::hint::black_box(&mut $input);
    };
}

/// The value of `[expr|path, what is at hand, its name, (the user's words)]`.
#[macro_export]
macro_rules! evaluate {
    ($driver:ident [expr $at_hand:ident $name:tt ($expr:expr)] $($slot:ident)?) => {
        $expr
    };
    ($driver:ident [path nothing $name:tt ($path:expr)]) => {
        $path()
    };
    ($driver:ident [path size $n:ident ($path:expr)]) => {{
        use $crate::call::{AsCoerced as _, AsFloat as _, AsInteger as _, AsItIs as _};
        let function = $path;
        match (&&&$crate::call::For::new(&function, &$n)).ladder_size($n) {
            ::core::result::Result::Ok(n) => function(n),
            ::core::result::Result::Err(type_name) => return $driver.out_of_range(type_name),
        }
    }};
    ($driver:ident [path shared $input:ident ($path:expr)]) => {{
        use $crate::call::{AsCoerced as _, AsCopy as _, AsItIs as _};
        let function = $path;
        let argument = (&&&$crate::call::For::new(&function, &$input)).ladder_shared($input);
        function(argument)
    }};
    ($driver:ident [path owned $input:ident ($path:expr)] $slot:ident) => {{
        use $crate::call::{AsBorrowed as _, AsCoerced as _, AsItIs as _, AsMutable as _};
        let function = $path;
        let way = $crate::call::For::new(&function, $slot.as_ref().unwrap());
        function((&&&way).ladder_owned(&mut $slot))
    }};
}
