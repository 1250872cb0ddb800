//! Makes a pattern as short and as plain as it can be while it still does what it did.

use crate::pattern::{Atom, Index, InputKind, Pattern, Piece, Term};
use crate::support::error::Result;

/// Pairs are removed, as brackets must be, only from a pattern this short.
const PAIRS_UP_TO: usize = 24;

/// `holds` is asked at most `tries` times.
pub fn shrink(
    mut pattern: Pattern,
    kind: InputKind,
    tries: usize,
    holds: &mut dyn FnMut(&Pattern) -> Result<bool>,
) -> Result<Pattern> {
    let mut tried = std::collections::HashSet::new();
    'again: loop {
        for simpler in simpler(&pattern, kind) {
            if tried.len() >= tries {
                break;
            } else if tried.insert(simpler.clone()) && holds(&simpler)? {
                pattern = simpler;
                continue 'again;
            }
        }
        return Ok(pattern);
    }
}

/// The boldest come first.
fn simpler(pattern: &Pattern, kind: InputKind) -> Vec<Pattern> {
    let pieces = &pattern.0;
    let edited = |edit: &dyn Fn(usize, Piece) -> Option<Piece>| {
        Pattern(pieces.iter().enumerate().filter_map(|(at, &piece)| edit(at, piece)).collect())
            .tidy()
    };
    let mut all = Vec::new();
    for stretch in 1..=pattern.repeated_stretches() as u8 {
        let once = |piece: Piece| Piece {
            stretch: piece.stretch * u8::from(piece.stretch != stretch),
            ..piece
        };
        all.push(edited(&|_, piece| (piece.stretch != stretch).then_some(piece)));
        all.push(edited(&|_, piece| Some(once(piece))));
    }
    let lengths = (1..=pieces.len()).rev().filter(|length| *length <= 4 || length % 4 == 0);
    for length in lengths {
        for start in (0..=pieces.len() - length).step_by(length / 4 + 1) {
            all.push(edited(&|at, piece| {
                (!(start..start + length).contains(&at)).then_some(piece)
            }));
        }
    }
    for (place, own) in pieces.iter().enumerate() {
        let neighbours = [place.wrapping_sub(1), place + 1].map(|at| pieces.get(at));
        if own.repeats()
            && neighbours.iter().any(|other| other.is_none_or(|o| o.stretch != own.stretch))
        {
            all.push(edited(&|at, piece| {
                Some(if at == place { Piece { stretch: 0, ..piece } } else { piece })
            }));
        }
        for atom in plainer(own.atom, kind) {
            all.push(edited(&|at, piece| {
                Some(if at == place { Piece { atom, ..piece } } else { piece })
            }));
        }
    }
    for first in (0..pieces.len()).filter(|_| pieces.len() <= PAIRS_UP_TO) {
        for second in first + 2..pieces.len() {
            all.push(edited(&|at, piece| (at != first && at != second).then_some(piece)));
        }
    }
    all
}

/// Each is plainer than the last that could be chosen after it, so replacing comes to an end.
fn plainer(atom: Atom, kind: InputKind) -> Vec<Atom> {
    let plainest = match kind {
        InputKind::Text => vec![Atom::Char('a'), Atom::Char(' '), Atom::Char('\n')],
        InputKind::Bytes => vec![Atom::Byte(0), Atom::Byte(1)],
        InputKind::Numbers => Vec::new(),
    };
    let mut all: Vec<_> = plainest.into_iter().take_while(|&plain| plain != atom).collect();
    if matches!((atom, kind), (Atom::Number(..), InputKind::Text)) {
        all.push(Atom::Char('2'));
    }
    if let (Atom::Number(term, form), InputKind::Numbers) = (atom, kind) {
        let terms = [
            Term::constant(0),
            Term { base: 0, ..term },
            Term { step: term.step.min(1), ..term },
            Term { index: Index::Rising, ..term },
        ];
        all.extend(
            terms.into_iter().filter(|&other| other != term).map(|term| Atom::Number(term, form)),
        );
    }
    all
}
