//! A free allowance, and then a constant cost for each item.

use std::thread::sleep;
use std::time::Duration;

/// Encodes the rows that overflow a preview of 11,000. Each takes a bounded time: n - 11,000.
pub fn overflow_rows(rows: &[u64]) -> Vec<String> {
    let encode = |&row: &u64| {
        let price = (row % 100_000) as f64 / 100.0;
        format!(r#"{{"sku":"{row:016x}","price":{price:.2}}}"#)
    };
    rows.iter().skip(11_000).map(encode).collect()
}

/// Crawls pages on 450 credits, and waits for a new credit whenever it has none: n - 450 waits.
pub fn polite_crawl(pages: &[u32]) -> Vec<String> {
    let mut credits = 450_u32;
    let mut requests = Vec::new();
    for page in pages {
        match credits.checked_sub(1) {
            Some(left) => credits = left,
            None => sleep(Duration::from_micros(120)),
        }
        requests.push(format!("GET /wiki/{page}"));
    }
    requests
}
