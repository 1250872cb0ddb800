//! A free allowance, and then a constant cost for each item.

use std::thread::sleep;
use std::time::Duration;

use crate::inputs::stretch;

/// Signs a receipt for each request beyond the free 3,000. A receipt has a fixed cost: n - 3,000.
pub fn metered_receipts(requests: &[u64]) -> u64 {
    requests.iter().skip(3000).fold(0, |chain, &request| stretch(chain ^ request, 400))
}

/// Sends a burst of 100 messages at once, and then pauses before each of the rest: n - 100.
pub fn throttled_send(messages: &[u64]) -> Vec<u64> {
    let mut tokens = 100_u32;
    let mut sent = Vec::new();
    for &message in messages {
        match tokens.checked_sub(1) {
            Some(left) => tokens = left,
            None => sleep(Duration::from_micros(250)),
        }
        sent.push(message);
    }
    sent
}
