//! What the tool and a harness say to each other, through files in one folder.
//!
//! Files, unlike pipes, cannot be disturbed by what a workload prints or reads. This module is
//! compiled into both sides.

/// Written by the tool before the harness starts.
pub const REQUEST_FILE: &str = "request";
/// Written by the tool too, for a ladder that is hunted: the bytes of its input.
pub const INPUT_FILE: &str = "input";
/// Written by the harness as its last act. Without it, the harness did not finish.
pub const REPLY_FILE: &str = "reply";
/// Rewritten in place as the harness goes: a phase byte, then a serial number.
pub const PHASE_FILE: &str = "phase";
/// The counter's records, as native `u64` words.
pub const RECORDS_FILE: &str = "records";

/// Setups and checks.
pub const PHASE_SETUP: u8 = b's';
/// The measured call, or a short batch of them.
pub const PHASE_CALL: u8 = b'c';
/// Dropping a call's result, and the input that it owned.
pub const PHASE_DROP: u8 = b'd';

/// The harness could not write its files.
pub const EXIT_CANNOT_WRITE: i32 = 74;

/// A record of fields in a fixed order, separated by NUL.
pub trait Message: Sized {
    fn encode(&self) -> String;
    fn decode(text: &str) -> Option<Self>;
}

trait Field: Sized {
    fn write(&self) -> String;
    fn read(text: &str) -> Option<Self>;
}

macro_rules! plain_fields {
    ($($type:ty),*) => {$(
        impl Field for $type {
            fn write(&self) -> String {
                self.to_string().replace('\0', "\\0")
            }
            fn read(text: &str) -> Option<Self> {
                text.parse().ok()
            }
        }
    )*};
}

plain_fields!(bool, u64, f64, String);

impl<T: Field> Field for Vec<T> {
    fn write(&self) -> String {
        self.iter().map(T::write).collect::<Vec<_>>().join(" ")
    }
    fn read(text: &str) -> Option<Self> {
        text.split_whitespace().map(T::read).collect()
    }
}

impl<T: Field> Field for Option<T> {
    fn write(&self) -> String {
        self.as_ref().map_or(String::new(), |value| format!("={}", value.write()))
    }
    fn read(text: &str) -> Option<Self> {
        text.strip_prefix('=').map_or(Some(None), |value| T::read(value).map(Some))
    }
}

macro_rules! messages {
    ($($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $field:ident: $type:ty,)* })*) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, Default, PartialEq)]
        pub struct $name {
            $($(#[$about])* pub $field: $type,)*
        }

        impl Message for $name {
            fn encode(&self) -> String {
                [$(self.$field.write(),)* "end".to_owned()].join("\0")
            }
            fn decode(text: &str) -> Option<Self> {
                let mut fields = text.strip_suffix("\0end")?.split('\0');
                Some(Self { $($field: Field::read(fields.next()?)?,)* })
            }
        }
    )*};
}

messages! {
    /// One rung to run.
    Request {
        ladder: u64,
        /// The value of each size variable.
        sizes: Vec<u64>,
        /// How long to go on timing. With 0, each call is timed alone, `least_calls` times.
        target_nanos: u64,
        least_calls: u64,
        /// The cap on one call, which a batch of calls must stay well within.
        cap_nanos: u64,
        /// How many calls, from the first, have their result digested.
        digests: u64,
        /// Whether time spent waiting for a free core is left out. That is right for one thread.
        discounts_waits: bool,
        /// Counted only: whether to note how close comparisons come, and who holds the heap.
        traces_comparisons: bool,
        traces_heap: bool,
        /// Counted only: the hits after which a call is stopped; 0 for no limit.
        hit_limit: u64,
        /// Counted only: the sites on which to sample the stack.
        watch: Vec<u64>,
        /// Counted only: how much of what is watched passes between samples.
        stride: u64,
        /// Counted only: whether to answer probes on the standard streams instead.
        probes: bool,
    }

    /// What came of a request.
    Reply {
        /// A panic's message and place.
        panic: Option<String>,
        /// Whether the measured call was under way at the end.
        in_call: bool,
        /// The integer type that the size did not fit.
        out_of_range: Option<String>,
        check_failed: bool,
        returned_err: bool,
        /// The result is an iterator or a future, whose work is yet to be done.
        returned_lazy: bool,
        calls: u64,
        /// Nanoseconds per call, for each sample of calls.
        samples: Vec<f64>,
        /// Nanoseconds from the start to the first call.
        setup_nanos: u64,
        /// Nanoseconds in the first call, and in dropping what it left.
        first_nanos: u64,
        drop_nanos: u64,
        /// How far the resident memory grew; known on Linux.
        resident_bytes: Option<u64>,
        /// Whether the workload wrote to any file or stream; known on Linux.
        wrote: bool,
        digests: Vec<u64>,
        /// The result's type, if it was digested through `Hash`, whose digests mean nothing
        /// across types.
        hashed_type: Option<String>,
        /// Why the result has no digest.
        opaque: Option<String>,
        /// The start of the first result.
        preview: String,
        /// Counted only: the hits and the peak heap of each call.
        hits: Vec<u64>,
        peak_heap_bytes: Vec<u64>,
        /// Counted only: the hits and the peak heap of the setups, up to the first call.
        setup_hits: u64,
        setup_heap_bytes: u64,
        /// Counted only: the hits of dropping what the first call left.
        drop_hits: u64,
        /// Counted only: whether code ran on a second thread.
        threaded: bool,
    }

    /// What a harness holds and can do.
    Inventory {
        ladders: Vec<u64>,
        /// A kind of work that the counter should have seen, and did not.
        uncounted: Option<String>,
        sees_heap: bool,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_survives_the_trip_and_a_cut_one_is_refused() {
        let reply = Reply {
            panic: Some("two\nlines = bad".to_owned()),
            opaque: Some(String::new()),
            samples: vec![0.25, 1e9],
            resident_bytes: Some(7),
            ..Reply::default()
        };
        let text = reply.encode();
        assert_eq!(Reply::decode(&text), Some(reply));
        assert_eq!(Reply::decode(&text[..text.len() - 1]), None);
    }
}
