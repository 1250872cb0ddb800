//! Deterministic inputs, and the hashes behind them.

/// Scrambles a word. It is a bijection, so distinct words stay distinct.
pub fn mix(word: u64) -> u64 {
    let word = word.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let word = (word ^ (word >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ (word >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ (word >> 31)
}

/// Scrambles a word `rounds` times, as key stretching does.
pub fn stretch(word: u64, rounds: u32) -> u64 {
    (0..rounds).fold(word, |state, _| mix(state))
}

/// `n` distinct ids in no order.
pub fn ids(n: usize) -> Vec<u64> {
    (0..n as u64).map(mix).collect()
}

/// `n` readings below a million, in no order.
pub fn readings(n: usize) -> Vec<u32> {
    (0..n as u64).map(|i| (mix(i) % 1_000_000) as u32).collect()
}

/// `n` distinct keys, each of which is costly to derive.
pub fn derived_keys(n: usize) -> Vec<u64> {
    (0..n as u64).map(|i| stretch(i, 20_000)).collect()
}

/// `n` lowercase letters, which differ with `seed`.
pub fn letters(n: usize, seed: u64) -> Vec<u8> {
    (0..n as u64).map(|i| b'a' + (mix(i ^ mix(seed)) % 26) as u8).collect()
}
