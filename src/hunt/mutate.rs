//! Makes new patterns from those in the pool.

use std::ops::Range;

use fastrand::Rng;

use super::pool::Pool;
use super::tokens::{Learnt, Token, Tokens};
use crate::pattern::{Atom, Form, Index, InputKind, Pattern, Piece, Term, WORD};

/// A pattern may grow to this length, or to a little more than a longer sample's.
const MOST_LENGTH: usize = 80;
const MOST_STRETCHES: usize = 3;

const PAIRS: [[char; 2]; 7] =
    [['(', ')'], ['[', ']'], ['{', '}'], ['<', '>'], ['"', '"'], ['\'', '\''], ['`', '`']];

const BINARY_FORMS: [Form; 8] = [
    Form::Little(1),
    Form::Little(2),
    Form::Big(2),
    Form::Little(4),
    Form::Big(4),
    Form::Little(8),
    Form::Varint,
    Form::Decimal,
];

/// Multiples of this look random, and spread well.
const SCATTER: u64 = 0x9E37_79B9_7F4A_7C15;

/// Numbers for new stretches, which no tidy pattern has.
const NEW: [u8; MOST_STRETCHES] = [u8::MAX, u8::MAX - 1, u8::MAX - 2];

pub struct Mutator<'a> {
    pub rng: &'a mut Rng,
    pub pool: &'a Pool,
    pub tokens: &'a Tokens,
    pub kind: InputKind,
}

type Pieces = Vec<Piece>;

impl Mutator<'_> {
    pub fn candidate(&mut self) -> Pattern {
        let nothing = (Pattern::default(), Learnt::default());
        loop {
            let parent = self.pool.pick(self.rng).map(|entry| (&entry.pattern, &entry.tokens));
            let (parent, own) = parent.unwrap_or((&nothing.0, &nothing.1));
            let mut pattern = parent.clone();
            for _ in 0..[1, 1, 1, 2, 2, 3][self.rng.usize(..6)] {
                self.mutate(&mut pattern.0, own);
                pattern = pattern.tidy();
            }
            let fits = pattern.length() <= MOST_LENGTH.max(parent.length() + MOST_LENGTH / 4);
            if fits && pattern.repeated_stretches() <= MOST_STRETCHES && pattern != *parent {
                return pattern;
            }
        }
    }

    fn mutate(&mut self, pieces: &mut Pieces, own: &Learnt) {
        let (at, range) = (self.place(pieces), self.range(pieces));
        match self.rng.u8(..23) {
            0..=4 => {
                let token = self.token(own);
                self.insert(pieces, at..at, &token);
            }
            5 | 6 => {
                let token = self.token(own);
                let end = range.end.min(range.start + token.len().max(self.rng.usize(1..4)));
                self.insert(pieces, range.start..end, &token);
            }
            7 | 8 => _ = pieces.drain(range),
            9..=11 => self.splice(pieces, at),
            12..=14 | 20..=22 => self.choose_stretches(pieces),
            15 => self.repeat(pieces, range, NEW[0]),
            16 => {
                let copy: Token = pieces[range.clone()].iter().map(|piece| piece.atom).collect();
                let at = if self.rng.bool() { range.end } else { at };
                self.insert(pieces, at..at, &copy);
            }
            17 if self.kind == InputKind::Text => self.wrap(pieces, range),
            17 | 18 if self.kind == InputKind::Bytes => self.frame(pieces, at, own),
            _ => {
                let repeated = (0..pieces.len()).filter(|&at| pieces[at].repeats());
                let inside =
                    self.rng.choice(repeated.collect::<Vec<_>>()).filter(|_| self.rng.u8(..4) > 0);
                let at = inside.map_or(at, |at| at + self.rng.usize(..2));
                let number = self.number(own);
                let width = self.width_of(number);
                let end = pieces.len().min(at + [0, width][self.rng.usize(..2)]);
                self.insert(pieces, at..end, &[number]);
            }
        }
    }

    /// Parsers stop at their first error, so most of what is left to find is at the end.
    fn place(&mut self, pieces: &Pieces) -> usize {
        if self.rng.u8(..4) == 0 { pieces.len() } else { self.rng.usize(..=pieces.len()) }
    }

    /// Short ranges are the likelier.
    fn range(&mut self, pieces: &[Piece]) -> Range<usize> {
        let start = self.rng.usize(..pieces.len().max(1));
        let most = if self.rng.bool() { 3 } else { pieces.len().max(1) };
        start..pieces.len().min(start + self.rng.usize(1..=most))
    }

    /// Puts `atoms` in the place of `range`. They join a neighbour's stretch, or make their own.
    fn insert(&mut self, pieces: &mut Pieces, range: Range<usize>, atoms: &[Atom]) {
        let stretch_at = |at: usize| pieces.get(at).map_or(0, |piece| piece.stretch);
        let (before, after) = (stretch_at(range.start.wrapping_sub(1)), stretch_at(range.start));
        let stretch = match self.rng.u8(..8) {
            _ if !range.is_empty() || before == after && before != 0 => after,
            0..=2 => before,
            3..=5 => after,
            6 => 0,
            _ => NEW[0],
        };
        pieces.splice(range, atoms.iter().map(|&atom| Piece { atom, stretch }));
    }

    fn token(&mut self, own: &Learnt) -> Token {
        match self.kind {
            InputKind::Numbers if self.rng.bool() => vec![self.number(own)],
            InputKind::Bytes if self.rng.u8(..16) == 0 => vec![Atom::Byte(self.rng.u8(..))],
            _ => self.tokens.pick(self.rng, own).clone(),
        }
    }

    /// Adds a part of another pattern, or all of it, or goes on as that one does.
    fn splice(&mut self, pieces: &mut Pieces, at: usize) {
        let Some(other) = self.pool.pick(self.rng) else { return };
        let other = &other.pattern.0;
        let range = self.range(other);
        let taken = match self.rng.u8(..4) {
            0 => &other[..],
            1 => {
                pieces.truncate(at);
                &other[range.start..]
            }
            _ => &other[range],
        };
        if self.rng.bool() {
            self.insert(pieces, at..at, &taken.iter().map(|piece| piece.atom).collect::<Token>());
        } else {
            let apart = |piece: &Piece| {
                let stretch = if piece.repeats() { piece.stretch + MOST_LENGTH as u8 } else { 0 };
                Piece { stretch, ..*piece }
            };
            pieces.splice(at..at, taken.iter().map(apart));
        }
    }

    fn repeat(&mut self, pieces: &mut Pieces, range: Range<usize>, stretch: u8) {
        pieces[range].iter_mut().for_each(|piece| piece.stretch = stretch);
    }

    /// Chooses afresh what is repeated.
    fn choose_stretches(&mut self, pieces: &mut Pieces) {
        self.repeat(pieces, 0..pieces.len(), 0);
        let count = [1, 1, 1, 1, 2, 2, 2, 3][self.rng.usize(..8)];
        let mut cuts: Vec<_> = (0..2 * count).map(|_| self.rng.usize(..=pieces.len())).collect();
        cuts.sort_unstable();
        // Nesting repeats both ends, and leaves the middle.
        if self.rng.u8(..4) == 0 {
            (cuts[0], cuts[2 * count - 1]) = (0, pieces.len());
        }
        for (ends, stretch) in cuts.chunks(2).zip(NEW) {
            self.repeat(pieces, ends[0]..ends[1], stretch);
        }
    }

    fn wrap(&mut self, pieces: &mut Pieces, range: Range<usize>) {
        let [open, close] = PAIRS[self.rng.usize(..PAIRS.len())].map(Atom::Char);
        let range = match self.rng.u8(..4) {
            0 => 0..pieces.len(),
            1 => range.start..range.start,
            _ => range,
        };
        if self.rng.u8(..3) == 0 {
            pieces.insert(range.end, Piece { atom: close, stretch: NEW[1] });
            pieces.insert(range.start, Piece { atom: open, stretch: NEW[0] });
        } else {
            self.insert(pieces, range.end..range.end, &[close]);
            self.insert(pieces, range.start..range.start, &[open]);
        }
    }

    /// Adds a length and what it measures at once. A parser rewards neither of them alone.
    fn frame(&mut self, pieces: &mut Pieces, at: usize, own: &Learnt) {
        let form = BINARY_FORMS[self.rng.usize(..BINARY_FORMS.len())];
        let length = Atom::Number(Term { base: 0, step: 1, index: Index::Span }, form);
        let body = self.token(own).into_iter().map(|atom| Piece { atom, stretch: NEW[0] });
        // What comes before keeps its size, and what comes after is dropped half of the time.
        self.repeat(pieces, 0..at, 0);
        let end = if self.rng.bool() { pieces.len() } else { at };
        pieces.splice(at..end, [Piece { atom: length, stretch: 0 }].into_iter().chain(body));
    }

    /// How many atoms a number may take the place of: a field of its own width.
    fn width_of(&self, number: Atom) -> usize {
        match (self.kind, number) {
            (InputKind::Bytes, Atom::Number(_, Form::Little(width) | Form::Big(width))) => {
                width.into()
            }
            _ => 1,
        }
    }

    /// A counter, a reference to one, or a length; for numbers, any term.
    fn number(&mut self, own: &Learnt) -> Atom {
        let term = |base, index| Term { base, step: 1, index };
        let form = match self.kind {
            InputKind::Numbers => return Atom::Number(self.term(own), WORD),
            InputKind::Text => Form::Padded,
            InputKind::Bytes => BINARY_FORMS[self.rng.usize(..BINARY_FORMS.len())],
        };
        let counters = if self.kind == InputKind::Text { 12 } else { 3 };
        let length = if form == Form::Padded { Form::Decimal } else { form };
        let (term, form) = match self.rng.u8(..6 + counters) {
            0 => (term(1, Index::Rising), form),
            1 => (term(0, Index::Size), form),
            2 => (term(0, Index::Falling), form),
            3 => (term(0, Index::Size), length),
            4 => (term(0, Index::Span), length),
            5 => (term(0, Index::Rest), length),
            _ => (term(0, Index::Rising), form),
        };
        Atom::Number(term, form)
    }

    fn term(&mut self, own: &Learnt) -> Term {
        let constant = match self.tokens.pick(self.rng, own)[0] {
            Atom::Number(term, _) => term.base,
            _ => 0,
        };
        let step = match self.rng.u8(..10) {
            0 => 0,
            1..=3 => 1,
            4 => self.rng.u64(2..=8),
            5 | 6 => 1 << self.rng.u32(8..=48),
            7 => SCATTER,
            8 => constant,
            _ => [1_000_000_007, 1_000_000, (1 << 32) + 1, 720_720][self.rng.usize(..4)],
        };
        let index = match self.rng.u8(..8) {
            0..=3 => Index::Rising,
            4 | 5 => Index::Falling,
            6 => Index::Beyond,
            _ => Index::Cycle(self.rng.u8(2..=16)),
        };
        Term { base: [0, 0, 1, constant][self.rng.usize(..4)], step, index }
    }
}
