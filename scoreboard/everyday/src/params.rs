//! Work in two sizes.

use std::collections::HashSet;

/// Counts the n messages that are from one of m blocked senders. Each scans the whole list: n * m.
pub fn blocked_scan(senders: &[u64], blocked: &[u64]) -> usize {
    let mut hits = 0;
    for sender in senders {
        hits += blocked.iter().filter(|&id| id == sender).count(); // guilty: blocked_scan
    }
    hits
}

/// Counts the n orders that belong to one of m members. It builds a set once and probes it: n + m.
pub fn member_orders(orders: &[u64], members: &[u64]) -> usize {
    let members: HashSet<_> = members.iter().collect();
    orders.iter().filter(|buyer| members.contains(buyer)).count()
}

/// The edit distance between n letters and m letters. It fills one cell for each pair: n * m.
pub fn edit_distance(old: &[u8], new: &[u8]) -> usize {
    let mut row: Vec<usize> = (0..=new.len()).collect();
    for (i, a) in old.iter().enumerate() {
        let mut diagonal = std::mem::replace(&mut row[0], i + 1);
        for (j, b) in new.iter().enumerate() {
            let best = (diagonal + usize::from(a != b)).min(row[j] + 1).min(row[j + 1] + 1);
            diagonal = std::mem::replace(&mut row[j + 1], best);
        }
    }
    row[new.len()]
}
