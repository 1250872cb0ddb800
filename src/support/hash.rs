//! A hash that is the same in every build of the tool, for file names and shards.

/// FNV-1a over the parts, each ended by a byte that text cannot hold.
pub fn stable(parts: &[&str]) -> u64 {
    let bytes = parts.iter().flat_map(|part| part.bytes().chain([0xFF]));
    let hash = bytes.fold(0xCBF2_9CE4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01B3)
    });
    // FNV's low bits depend only on the low bits of its input.
    hash ^ (hash >> 32)
}
