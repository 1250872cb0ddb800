//! Costs in two sizes.

use std::collections::HashMap;
use std::fmt::Write;

/// Logs n requests under m default headers. Each request clones all the defaults: n * m.
pub fn request_headers(requests: &[u64], defaults: &[u32]) -> usize {
    let base: HashMap<String, String> =
        defaults.iter().enumerate().map(|(i, v)| (format!("x-meta-{i}"), v.to_string())).collect();
    let mut sent = 0;
    for request in requests {
        let mut headers = base.clone(); // guilty: request_headers
        headers.insert("x-request-id".into(), request.to_string());
        sent += std::hint::black_box(&headers).len();
    }
    sent
}

/// The occupancy of n days under m bookings. It marks the two ends of each booking, and then
/// sweeps the days once: n + m.
pub fn occupancy(days: usize, bookings: &[u64]) -> Vec<i64> {
    let mut change = vec![0_i64; days + 1];
    for &booking in bookings {
        let (a, b) = (booking as usize % days, (booking >> 32) as usize % days);
        change[a.min(b)] += 1;
        change[a.max(b) + 1] -= 1;
    }
    let running = |guests: &mut i64, step: &i64| {
        *guests += step;
        Some(*guests)
    };
    change[..days].iter().scan(0, running).collect()
}

/// A price list of n products in m currencies. It writes one short cell for each pair: n * m.
pub fn price_list(prices: &[u32], rates: &[u32]) -> String {
    let mut csv = String::new();
    for &price in prices {
        for &rate in rates {
            let cents = u64::from(price) * u64::from(rate) / 1_000_000;
            write!(csv, "{}.{:02},", cents / 100, cents % 100).expect("a string takes any write");
        }
        csv.push('\n');
    }
    csv
}
