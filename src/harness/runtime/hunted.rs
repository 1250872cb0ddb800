//! The input that the tool has made, for a ladder that is hunted. It stands in for `setup`.

use std::sync::{Mutex, PoisonError};

static INPUT: Mutex<Vec<u8>> = Mutex::new(Vec::new());

pub(crate) fn set(input: Vec<u8>) {
    *INPUT.lock().unwrap_or_else(PoisonError::into_inner) = input;
}

pub fn bytes() -> Vec<u8> {
    std::mem::take(&mut *INPUT.lock().unwrap_or_else(PoisonError::into_inner))
}

pub fn text() -> String {
    String::from_utf8(bytes()).expect("text from the tool")
}

pub fn numbers() -> Vec<u64> {
    bytes().chunks_exact(8).map(|word| u64::from_le_bytes(word.try_into().unwrap())).collect()
}
