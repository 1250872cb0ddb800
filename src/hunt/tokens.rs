//! Tokens: the short runs of atoms that mutations insert.

use fastrand::Rng;
use indexmap::IndexSet;

use crate::evidence::probe::Constant;
use crate::pattern::{Atom, InputKind, Pattern, Term, WORD};

/// Besides these, text starts with every ASCII punctuation mark. The last is a combining accent.
const PLAIN_TEXT: &str = "aaA0129   \n\n\t\r\0é漢😀\u{301}";
const PLAIN_BYTES: [u8; 12] = [0, 0, 1, 1, 2, 3, 4, 8, b'a', 0x7F, 0x80, 0xFF];

/// A sample is cut into patterns of at most this many atoms, and only so many are taken.
const SAMPLE_ATOMS: usize = 96;
const PATTERNS_PER_SAMPLE: usize = 64;

/// Words longer than this are seldom a format's own.
const LONGEST_WORD: usize = 16;

pub type Token = Vec<Atom>;

pub struct Tokens {
    pub kind: InputKind,
    plain: Vec<Token>,
    learnt: IndexSet<Token>,
    /// Those that the user gave.
    given: Vec<usize>,
}

/// Indices of learnt tokens.
#[derive(Default)]
pub struct Learnt {
    pub all: Vec<usize>,
    /// Those that were not known before.
    pub fresh: Vec<usize>,
}

impl Tokens {
    pub fn new(kind: InputKind) -> Self {
        let plain: Vec<Token> = match kind {
            InputKind::Text => {
                let marks = (0..128u8).filter(u8::is_ascii_punctuation).map(char::from);
                marks.chain(PLAIN_TEXT.chars()).map(|c| vec![Atom::Char(c)]).collect()
            }
            InputKind::Bytes => PLAIN_BYTES.map(|byte| vec![Atom::Byte(byte)]).into(),
            InputKind::Numbers => [0, 1, u64::MAX].map(|value| vec![number(value)]).into(),
        };
        Self { kind, plain, learnt: IndexSet::new(), given: Vec::new() }
    }

    /// Tokens from the user, which are tried more often than others.
    pub fn give(&mut self, texts: impl IntoIterator<Item = Vec<u8>>) {
        let kind = self.kind;
        let learnt = self.learn(texts.into_iter().filter_map(|text| kind.atoms(&text)));
        self.given.extend(learnt.fresh);
    }

    pub fn learn(&mut self, tokens: impl Iterator<Item = Token>) -> Learnt {
        let (mut all, mut fresh) = (IndexSet::new(), Vec::new());
        for token in tokens {
            let (index, is_fresh) = self.learnt.insert_full(token);
            all.insert(index);
            fresh.extend(is_fresh.then_some(index));
        }
        Learnt { all: all.into_iter().collect(), fresh }
    }

    /// The words of a sample become tokens.
    pub fn learn_words(&mut self, sample: &[u8]) {
        let words = sample.split(|byte| !byte.is_ascii_alphabetic());
        let words = words.filter(|word| (2..=LONGEST_WORD).contains(&word.len()));
        let kind = self.kind;
        self.learn(words.take(PATTERNS_PER_SAMPLE).filter_map(|word| kind.atoms(word)));
    }

    /// A token to add to a pattern whose run met the `own` ones.
    pub fn pick(&self, rng: &mut Rng, own: &Learnt) -> &Token {
        let index = match rng.u8(..10) {
            0 | 1 => rng.choice(&own.fresh).or(rng.choice(&own.all)).copied(),
            2 | 3 => rng.choice(&own.all).copied(),
            4 => rng.choice(&self.given).copied().or(rng.choice(0..self.learnt.len())),
            5 | 6 => rng.choice(0..self.learnt.len()),
            _ => None,
        };
        index
            .map_or_else(|| &self.plain[rng.usize(..self.plain.len())], |index| &self.learnt[index])
    }
}

fn number(value: u64) -> Atom {
    Atom::Number(Term::constant(value), WORD)
}

impl InputKind {
    /// Text or bytes as they are; for numbers, those that the text holds.
    pub fn atoms(self, text: &[u8]) -> Option<Token> {
        let token: Token = match self {
            Self::Text => str::from_utf8(text).ok()?.chars().map(Atom::Char).collect(),
            Self::Bytes => text.iter().copied().map(Atom::Byte).collect(),
            Self::Numbers => {
                let words = str::from_utf8(text).ok()?.split(|c: char| !c.is_ascii_digit());
                words.filter_map(|word| word.parse().ok()).map(number).collect()
            }
        };
        Some(token).filter(|token| !token.is_empty())
    }

    /// The ways in which an input could hold what was compared with `constant`.
    pub fn spellings(self, constant: &Constant) -> Vec<Token> {
        let (value, bytes) = match constant {
            Constant::Bytes(_) if self == Self::Numbers => return Vec::new(),
            Constant::Bytes(bytes) => return self.atoms(bytes).into_iter().collect(),
            &Constant::Integer(value, width) => {
                (value, value.to_le_bytes()[..width.clamp(1, 8)].to_vec())
            }
        };
        // A wider comparison may be of a narrower field.
        let used = bytes.iter().rposition(|&byte| byte != 0).map_or(1, |last| last + 1);
        let narrow = &bytes[..used.next_power_of_two().min(bytes.len())];
        let is_printable = |byte: &u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
        let spellings = match self {
            Self::Numbers => return vec![vec![number(value)]],
            Self::Text if bytes[..used].iter().all(is_printable) => vec![bytes[..used].to_vec()],
            Self::Text => {
                let wide = u32::try_from(value).ok().and_then(char::from_u32).filter(|_| used > 1);
                wide.filter(|_| bytes.len() == 4)
                    .map(|c| c.to_string().into_bytes())
                    .into_iter()
                    .collect()
            }
            Self::Bytes => [narrow, &bytes]
                .into_iter()
                .flat_map(|bytes| [bytes.to_vec(), bytes.iter().rev().copied().collect()])
                .collect(),
        };
        spellings.iter().filter_map(|bytes| self.atoms(bytes)).collect()
    }
}

/// Patterns to start from: the sample's beginning, and pieces of it that start at a line.
pub fn samples(kind: InputKind, sample: &[u8]) -> Vec<Pattern> {
    let text = String::from_utf8_lossy(sample);
    let atoms = kind.atoms(if kind == InputKind::Bytes { sample } else { text.as_bytes() });
    let atoms = atoms.unwrap_or_default();
    let is_break = |atom: &Atom| matches!(atom, Atom::Char('\n') | Atom::Byte(b'\n'));
    let lines = atoms.split_inclusive(is_break).flat_map(|line| line.chunks(SAMPLE_ATOMS));
    let pieces = atoms.chunks(SAMPLE_ATOMS).take(1).chain(lines).take(PATTERNS_PER_SAMPLE);
    pieces.map(|piece| Pattern::fixed(piece.iter().copied())).collect()
}
