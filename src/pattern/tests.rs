use super::Form::{Big, Decimal, Little, Padded, Varint};
use super::Index::{Beyond, Cycle, Falling, Rest, Rising, Size, Span};
use super::*;

/// Stretches of atoms, of which the second, the fourth and so on are repeated.
fn pattern<const N: usize>(stretches: [Vec<Atom>; N]) -> Pattern {
    let pieces = stretches.into_iter().zip(0u8..).flat_map(|(atoms, at)| {
        atoms.into_iter().map(move |atom| Piece { atom, stretch: at % 2 * at })
    });
    Pattern(pieces.collect()).tidy()
}

fn text(text: &str) -> Vec<Atom> {
    text.chars().map(Atom::Char).collect()
}

fn bytes(bytes: &[u8]) -> Vec<Atom> {
    bytes.iter().copied().map(Atom::Byte).collect()
}

fn number(base: u64, step: u64, index: Index, form: Form) -> Vec<Atom> {
    vec![Atom::Number(Term { base, step, index }, form)]
}

fn words(numbers: Vec<u64>) -> Vec<u8> {
    numbers.into_iter().flat_map(u64::to_le_bytes).collect()
}

/// The pattern is written as this expression, and expands to that expression's value.
macro_rules! spelt {
    ($kind:ident, $into:expr, $stretches:expr, |$n:ident| $source:expr) => {
        let pattern = pattern($stretches);
        let unspaced = |text: &str| text.split_whitespace().collect::<String>().replace(",]", "]");
        assert_eq!(unspaced(&pattern.source(InputKind::$kind)), unspaced(stringify!($source)));
        for $n in [0usize, 1, 300] {
            assert_eq!(pattern.expand($n as u64), $into($source));
        }
    };
}

#[test]
#[allow(clippy::useless_format)]
fn text_is_spelt_as_the_rust_that_makes_it() {
    let into = String::into_bytes;
    spelt!(Text, into, [vec![], text("{\"é\n")], |n| "{\"é\n".repeat(n));
    spelt!(Text, into, [text("{"), text("a"), text("}"), text("b")], |n| format!(
        "{{{}}}{}",
        "a".repeat(n),
        "b".repeat(n)
    ));
    let key = [text("{"), number(1, 1, Rising, Padded)].concat();
    spelt!(Text, into, [vec![], key], |n| (0..n as u64)
        .map(|i| format!("{{{:06}", 1 + i))
        .collect::<String>());
    let length = [number(0, 0, Span, Decimal), text(":")].concat();
    spelt!(Text, into, [length, text("é")], |n| format!("{}:{}", (n as u64) * 2, "é".repeat(n)));
}

#[test]
#[allow(clippy::useless_vec)]
fn a_length_prefix_counts_the_bytes_that_follow() {
    let into = std::convert::identity;
    let head = [bytes(b"\x89\""), number(0, 1, Rest, Big(2)), bytes(b"x")].concat();
    spelt!(Bytes, into, [head, bytes(b"ab")], |n| [
        &b"\x89\""[..],
        &((1 + ((n as u64) * 2)) as u16).to_be_bytes()[..],
        &b"x"[..],
        &b"ab".repeat(n)[..]
    ]
    .concat());
    let record = [number(0, 1, Falling, Little(4)), number(0, 1, Size, Varint)].concat();
    spelt!(Bytes, into, [vec![], record], |n| (0..n as u64)
        .flat_map(|i| [
            &((n as u64 - i) as u32).to_le_bytes()[..],
            &[(n as u64) as u8 | 128, ((n as u64) >> 7) as u8 | 128, ((n as u64) >> 14) as u8][..]
        ]
        .concat())
        .collect::<Vec<u8>>());
}

#[test]
fn numbers_are_ramps_runs_and_strides_joined_and_interleaved() {
    let mixed = [number(5, 1 << 40, Beyond, WORD), number(0, 1, Cycle(3), WORD)].concat();
    spelt!(Numbers, words, [vec![], mixed], |n| (0..n as u64)
        .flat_map(|i| [((n as u64 + i) << 40).wrapping_add(5), i % 3])
        .collect::<Vec<u64>>());
    let seven = || number(7, 0, Rising, WORD);
    spelt!(Numbers, words, [seven(), number(0, 1, Rising, WORD), vec![], seven()], |n| [
        vec![7u64],
        (0..n as u64).collect::<Vec<u64>>(),
        vec![7u64; n]
    ]
    .concat());
}
