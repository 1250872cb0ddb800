//! Digests of results, so that ladders can be checked for agreement with nothing asked of the user.
//!
//! A digest is made from a value's `Debug` text, which is the same for `5u32` and `5u64`. The
//! entries of anything printed as a map or a set are digested in no order.

use std::collections::hash_map::DefaultHasher;
use std::fmt::{self, Debug, Write};
use std::future::Future;
use std::hash::{Hash, Hasher};

const PREVIEW_BYTES: usize = 120;

pub enum Digest {
    Value {
        hash: u64,
        preview: String,
        hashed_type: Option<&'static str>,
    },
    /// Why there is nothing to compare.
    Opaque(&'static str),
}

/// A result to be digested by the first of the traits below that its type allows, as
/// `(&&&&&&Of(&result)).ladder_digest()`. See `call.rs` for how the choice is made.
pub struct Of<'a, T>(pub &'a T);

macro_rules! opaque {
    ($($name:ident [$($generics:tt)*] $receiver:ty, $($nature:ident,)? $reason:literal;)*) => {$(
        pub trait $name {
            fn ladder_digest(&self) -> Digest {
                Digest::Opaque($reason)
            }
            $(fn ladder_nature(&self) -> Nature {
                Nature::$nature
            })?
        }
        impl<$($generics)*> $name for $receiver {}
    )*};
}

opaque! {
    // First for both methods, it settles the open type of an expression that never returns.
    Unit [] &&&&&Of<'_, ()>, Plain,
        "returns `()`; make `run` return its answer, as in `{ sort(&mut input); input }`";
    Unconsumed [T: Iterator] &&&&Of<'_, T>, Lazy, "returns a lazy iterator; collect it in `run`";
    Unpolled [T: Future] &&&Of<'_, T>, Lazy, "returns a future; drive it to its end in `run`";
    Unknown [T] Of<'_, T>,
        "returns a type with neither `Debug` nor `Hash`; derive one, or return a part of it";
}

pub trait ByDebug {
    fn ladder_digest(&self) -> Digest;
}
impl<T: Debug> ByDebug for &&Of<'_, T> {
    fn ladder_digest(&self) -> Digest {
        of_debug(self.0)
    }
}

pub trait ByHash {
    fn ladder_digest(&self) -> Digest;
}
impl<T: Hash> ByHash for &Of<'_, T> {
    fn ladder_digest(&self) -> Digest {
        let mut hasher = DefaultHasher::new();
        self.0.hash(&mut hasher);
        let (hash, name) = (hasher.finish(), std::any::type_name::<T>());
        let preview = format!("a {name} that hashes to {hash:016x}");
        Digest::Value { hash, preview, hashed_type: Some(name) }
    }
}

/// What a result says about whether the intended work was done.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Nature {
    Plain,
    Err,
    Lazy,
}

pub trait Fallible {
    fn ladder_nature(&self) -> Nature;
}
impl<T, E> Fallible for &Of<'_, Result<T, E>> {
    fn ladder_nature(&self) -> Nature {
        if self.0.is_err() { Nature::Err } else { Nature::Plain }
    }
}

pub trait Plain {
    fn ladder_nature(&self) -> Nature {
        Nature::Plain
    }
}
impl<T> Plain for Of<'_, T> {}

fn of_debug(value: &dyn Debug) -> Digest {
    let mut text = Text::default();
    if write!(text, "{value:?}").is_err() {
        return Digest::Opaque("returns a value whose `Debug` fails; return a part of it");
    }
    let fields = text.preview.split_once(' ').map(|(_, fields)| fields);
    if fields == Some("{ .. }") {
        return Digest::Opaque("returns a value whose `Debug` hides it; return a part of it");
    }
    Digest::Value { hash: text.hash, preview: text.preview, hashed_type: None }
}

/// Digests `Debug` text as it streams by.
#[derive(Default)]
struct Text {
    hash: u64,
    preview: String,
    /// The brackets that are open: for a map or set, the hash before it and its entries' sum.
    open: Vec<Option<(u64, u64)>>,
    quote: Option<u8>,
    escaped: bool,
    previous: u8,
}

impl Text {
    fn push(&mut self, byte: u8) {
        let previous = std::mem::replace(&mut self.previous, byte);
        if let Some(quote) = self.quote {
            self.quote = Some(quote).filter(|_| byte != quote || self.escaped);
            self.escaped = byte == b'\\' && !self.escaped;
            return self.absorb(byte);
        }
        match byte {
            b' ' => {
                // A struct's brace is followed by a space, and its fields do have an order.
                if let (b'{', Some(last)) = (previous, self.open.last_mut()) {
                    self.hash = last.take().map_or(self.hash, |(before, _)| before);
                }
                return;
            }
            b'"' | b'\'' => self.quote = Some(byte),
            b'(' | b'[' => self.open.push(None),
            b'{' => return self.open.push(Some((std::mem::take(&mut self.hash), 0))),
            b',' => {
                if let Some(Some((_, sum))) = self.open.last_mut() {
                    *sum = sum.wrapping_add(scramble(std::mem::take(&mut self.hash)));
                    return;
                }
            }
            b')' | b']' | b'}' => {
                if let Some(Some((before, sum))) = self.open.pop() {
                    self.hash = scramble(before) ^ scramble(!sum.wrapping_add(scramble(self.hash)));
                }
            }
            _ => {}
        }
        self.absorb(byte);
    }

    fn absorb(&mut self, byte: u8) {
        self.hash = scramble(self.hash ^ u64::from(byte));
    }
}

/// A bijection in which every bit of the input reaches every bit of the output.
fn scramble(x: u64) -> u64 {
    let x = (x ^ (x >> 32)).wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (x ^ (x >> 29)).wrapping_mul(0xBF58_476D_1CE4_E5B9)
}

impl Write for Text {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for c in text.chars() {
            if self.preview.len() >= PREVIEW_BYTES {
                if !self.preview.ends_with('…') {
                    self.preview.push('…');
                }
                break;
            }
            self.preview.push(c);
        }
        text.bytes().for_each(|byte| self.push(byte));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet, HashMap};

    use super::*;

    macro_rules! hash {
        ($value:expr) => {
            match (&&&&&&Of(&$value)).ladder_digest() {
                Digest::Value { hash, .. } => Some(hash),
                Digest::Opaque(_) => None,
            }
        };
    }

    #[test]
    fn equal_values_agree_across_types() {
        assert_eq!(hash!(5u32).unwrap(), hash!(5u64).unwrap());
        assert_ne!(hash!(-1i64), hash!(u64::MAX));
        assert_eq!(hash!(vec![1, 2]), hash!([1u8, 2]));
        assert_ne!(hash!([1, 2]), hash!([2, 1]));
        assert_ne!(hash!("a b"), hash!("ab"));
    }

    #[test]
    fn maps_agree_in_any_order_at_any_depth() {
        let entries = || (0..50).map(|i| (format!("{{\"{i},"), (i, [i, 1])));
        let hashed = (1, vec![entries().collect::<HashMap<_, _>>()]);
        let sorted = (1, vec![entries().collect::<BTreeMap<_, _>>()]);
        assert_eq!(hash!(hashed).unwrap(), hash!(sorted).unwrap());
        assert_ne!(
            hash!(BTreeMap::from([(1, 2), (3, 4)])),
            hash!(BTreeMap::from([(1, 4), (3, 2)]))
        );
        let sets = |a, b| [BTreeSet::from([a]), BTreeSet::from([b])];
        assert_ne!(hash!(sets(1, 2)), hash!(sets(2, 1)));
    }

    #[test]
    #[allow(clippy::needless_borrow)] // The references choose the trait.
    fn errors_and_lazy_results_are_recognised() {
        assert_eq!((&&&&&&Of(&"x".parse::<u8>())).ladder_nature(), Nature::Err);
        assert_eq!((&&&&&&Of(&"1".parse::<u8>())).ladder_nature(), Nature::Plain);
        assert_eq!((&&&&&&Of(&"x".chars())).ladder_nature(), Nature::Lazy);
        assert_eq!((&&&&&&Of(&1)).ladder_nature(), Nature::Plain);
    }

    #[test]
    fn results_that_say_nothing_have_no_digest() {
        struct Secret;
        #[derive(Hash)]
        struct Hashed(u8);
        assert_eq!(hash!(()), None);
        assert_eq!(hash!(Secret), None);
        assert_eq!(hash!([1].iter().map(|x| x + 1)), None);
        assert_eq!(hash!(async {}), None);
        assert_ne!(hash!(Hashed(1)).unwrap(), hash!(Hashed(2)).unwrap());
    }
}
