//! A pattern is a recipe for an input of any size: fixed stretches, and stretches that are repeated
//! n times. `hunt` searches among patterns, and not among inputs.

mod source;
#[cfg(test)]
mod tests;

use std::io::Write;

use serde::{Deserialize, Serialize};

pub use crate::report::InputKind;

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Pattern(pub Vec<Piece>);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Piece {
    pub atom: Atom,
    /// Neighbours with the same number are repeated together. 0 is not repeated.
    pub stretch: u8,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Atom {
    Char(char),
    Byte(u8),
    Number(Term, Form),
}

/// `base + step * index`, wrapping.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Term {
    pub base: u64,
    pub step: u64,
    pub index: Index,
}

/// What a term follows. `i` counts the repeats from 0, and is 0 in a fixed stretch.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Index {
    /// `i`.
    Rising,
    /// `n - i`.
    Falling,
    /// `n + i`.
    Beyond,
    /// `i % period`.
    Cycle(u8),
    /// `n`.
    Size,
    /// The bytes of the next repeated stretch, and of all that follows: length prefixes.
    Span,
    Rest,
}

/// How a number is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Form {
    Decimal,
    /// In six digits, so that a counter's repeats all have one length.
    Padded,
    /// In this many bytes, the least significant first or last.
    Little(u8),
    Big(u8),
    /// LEB128, always in three bytes.
    Varint,
}

/// The form of each item of a `numbers` input.
pub const WORD: Form = Form::Little(8);

impl Term {
    pub const fn constant(base: u64) -> Self {
        Self { base, step: 0, index: Index::Rising }
    }

    fn at(self, i: u64, n: u64) -> u64 {
        let index = match self.index {
            Index::Rising => i,
            Index::Falling => n - i,
            Index::Beyond => n + i,
            Index::Cycle(period) => i % u64::from(period.max(1)),
            Index::Size | Index::Span | Index::Rest => n,
        };
        self.base.wrapping_add(self.step.wrapping_mul(index))
    }
}

impl Atom {
    fn write(self, i: u64, n: u64, bytes: &mut Vec<u8>) {
        let (value, form) = match self {
            Self::Char(c) if c.is_ascii() => return bytes.push(c as u8),
            Self::Char(c) => return bytes.extend(c.encode_utf8(&mut [0; 4]).bytes()),
            Self::Byte(byte) => return bytes.push(byte),
            Self::Number(term, form) => (term.at(i, n), form),
        };
        match form {
            Form::Decimal => _ = write!(bytes, "{value}"),
            Form::Padded => _ = write!(bytes, "{value:06}"),
            Form::Little(width) => bytes.extend(value.to_le_bytes().iter().take(width.into())),
            Form::Big(width) => bytes.extend(value.to_le_bytes().iter().take(width.into()).rev()),
            Form::Varint => {
                bytes.extend([value as u8 | 0x80, (value >> 7) as u8 | 0x80, (value >> 14) as u8]);
            }
        }
    }
}

impl Piece {
    pub fn repeats(&self) -> bool {
        self.stretch != 0
    }
}

/// The bytes that these pieces take, once each.
fn width<'a>(pieces: impl IntoIterator<Item = &'a Piece>) -> u64 {
    let mut bytes = Vec::new();
    pieces.into_iter().for_each(|piece| piece.atom.write(0, 0, &mut bytes));
    bytes.len() as u64
}

impl Pattern {
    pub fn fixed(atoms: impl IntoIterator<Item = Atom>) -> Self {
        Self(atoms.into_iter().map(|atom| Piece { atom, stretch: 0 }).collect())
    }

    pub fn stretches(&self) -> impl Iterator<Item = &[Piece]> {
        self.0.chunk_by(|a, b| a.stretch == b.stretch)
    }

    pub fn repeated_stretches(&self) -> usize {
        self.stretches().filter(|stretch| stretch[0].repeats()).count()
    }

    /// Numbers the repeated stretches from 1, so that equal patterns compare equal.
    pub fn tidy(mut self) -> Self {
        let stretches = self.0.chunk_by_mut(|a, b| a.stretch == b.stretch);
        for (stretch, number) in stretches.filter(|stretch| stretch[0].repeats()).zip(1..) {
            stretch.iter_mut().for_each(|piece| piece.stretch = number);
        }
        self
    }

    /// Shorter is better. What is repeated counts twice, and so does a number that varies.
    pub fn length(&self) -> usize {
        let weight = |piece: &Piece| {
            let varies = matches!(piece.atom, Atom::Number(term, _) if term.step != 0);
            1 + usize::from(piece.repeats()) + usize::from(varies)
        };
        self.0.iter().map(weight).sum()
    }

    /// The atom at `at`, with a length prefix worked out as a plain term in n.
    fn resolved(&self, at: usize) -> Atom {
        let atom = self.0[at].atom;
        let Atom::Number(Term { base, index: index @ (Index::Span | Index::Rest), .. }, form) =
            atom
        else {
            return atom;
        };
        let own = self.0[at].stretch;
        let after = || self.0[at + 1..].iter().filter(|piece| own == 0 || piece.stretch != own);
        let next = after().find(|piece| piece.repeats()).map(|piece| piece.stretch);
        let is_counted = |piece: &&Piece| index == Index::Rest || Some(piece.stretch) == next;
        let fixed = width(after().filter(is_counted).filter(|piece| !piece.repeats()));
        let step = width(after().filter(is_counted).filter(|piece| piece.repeats()));
        Atom::Number(Term { base: base.wrapping_add(fixed), step, index: Index::Size }, form)
    }

    /// Each stretch's atoms, and whether it is repeated.
    fn parts(&self) -> impl Iterator<Item = (Vec<Atom>, bool)> {
        let mut start = 0;
        self.stretches().map(move |stretch| {
            start += stretch.len();
            (
                (start - stretch.len()..start).map(|at| self.resolved(at)).collect(),
                stretch[0].repeats(),
            )
        })
    }

    /// The input of size `n`. Numbers are little-endian words.
    pub fn expand(&self, n: u64) -> Vec<u8> {
        let mut bytes = Vec::new();
        for (atoms, repeats) in self.parts() {
            let start = bytes.len();
            let is_plain = !atoms.iter().any(|atom| matches!(atom, Atom::Number(..)));
            let mut once = start..start;
            for i in 0..if repeats { n } else { 1 } {
                if is_plain && i > 0 {
                    bytes.extend_from_within(once.clone());
                } else {
                    atoms.iter().for_each(|atom| atom.write(i, n, &mut bytes));
                    once.end = bytes.len();
                }
            }
        }
        bytes
    }
}
