use proptest::prelude::*;

use crate::import::tests::{assert_refused, from_text, shown};

#[track_caller]
fn assert_reads(text: &str, expected: &[&str]) {
    let series = from_text(text).unwrap_or_else(|error| panic!("{text:?}: {error}"));
    assert_eq!(shown(&series), expected, "{text:?}");
}

#[test]
fn untidy_tables_read_as_the_clean_one_does() {
    for text in [
        "n,time\n10,1.5\n2000,1234.5\n",
        "10,1.5\n2000,1234.5",
        "N,Time\r\n2000,1234.5\r\n10,1.5\r\n",
        "n,time\r10,1.5\r2000,1234.5\r",
        "sep=;\nn;time\n10;1,5\n2.000;1.234,5\n",
        "n;time\n10;1,500\n2\u{a0}000;1 234,5\n",
        "n\ttime\n10\t1.500\n2,000\t1,234.500\n",
        "Results of run 7\n   n   time (ns)\n  10   1.5\n2000   1234.5\n",
        "Time by size\n10 1,5\n2000 1234,5\n",
        "\"n\", \"time\"\n\"10\", \"1.5\"\n\"2,000\",\"1,234.5\"\n",
        "n , time\n1e1 , 15e-1\n2_000.0 , +1.2345E+03\n",
        "TIME,Input Size\n1.5,10\n1234.5,2000\n",
        "time,foo\n1.5,10\n1234.5,2000\n",
        "Sorting, March\n\nn,time,,\n10,1.5,,\n,,,\n# slow, see 1,2\n2000,1234.5,,\n",
        "# time n\n1.5 10\n1234.5 2000\n",
        ",n,time\n0,10,1.5\n1,2000,1234.5\n",
        "```\n| n | time |\n|---|---:|\n| 10 | 1.5 |\n| 2000 | 1234.5 |\n```\n",
        "n,time\n10,1.5\nn,time\n2000,1234.5\n",
        "n,time,stddev,MB/s,notes\n10,1.5,1,7,\n2000,1234.5,2,8,noisy\n",
        "n,time\n10,1\n10,2\n2000,9999\n2000,1234.5\n2000,0\n",
    ] {
        assert_reads(text, &["data: 10=1.5 2000=1234.5"]);
    }
}

#[test]
fn units_become_nanoseconds() {
    for text in [
        "n,time (ms)\n1,0.5\n2,2\n",
        "n,timeMs\n1,0.500\n2,2\n",
        "n,time / ms\n1,0.5\n2,2\n",
        "n,ms/op\n1,0.5\n2,2\n",
        "n,seconds\n1,0.0005\n2,0.002\n",
        "n,time\n,ms\n1,0.5\n2,2\n",
        "n,time\n1,500 µs\n2,2ms\n",
        "n,time,unit\n1,500,us\n2,2,ms\n",
    ] {
        assert_reads(text, &["data: 1=500000 2=2000000"]);
    }
}

#[test]
fn every_series_is_read() {
    assert_reads("n,1,2\n8,3,4\n9,5,0\n", &["1: 8=3 9=5", "2: 8=4 9=0"]);
    assert_reads("8,3.5,4.5\n9,5,6\n", &["column 2: 8=3.5 9=5", "column 3: 8=4.5 9=6"]);
    assert_reads("len,8,3\nlen,9,5\nb,8,4\n", &["len: 8=3 9=5", "b: 8=4"]);
    assert_reads("n,threads,time\n8,1,3\n8,2,4\n9,1,5\n9,2,6\n", &["1: 8=3 9=5", "2: 8=4 9=6"]);
    assert_reads("name,n,a,a\nx,8,3,4\nx,9,5,6\n", &["x/a: 8=3 9=5", "x/a #2: 8=4 9=6"]);
    assert_reads(
        "n,iterations\n0,0\n18446744073709551615,1\n",
        &["data: 0=0 18446744073709551615=1"],
    );
}

#[test]
fn a_series_may_be_named_with_any_word() {
    for name in ["O(n)", "std::sort", "method A", "new_impl", "unit test", "Prim's"] {
        let text = format!("heap size,{name},other\n8,3,4\n9,5,6\n");
        assert_reads(&text, &[&format!("{name}: 8=3 9=5"), "other: 8=4 9=6"]);
    }
}

#[test]
fn assumptions_are_noted() {
    let series = from_text("name,depth,ns\na,1,2\na,1,3\na,2,4\nTotal,4,9\n").unwrap();
    assert_eq!(
        series[0].notes,
        ["the sizes are read from `depth`", "rows with the same size count as their median"]
    );
    assert!(series[1].notes[1].contains("it may be a total"));
    assert!(from_text("1,2").unwrap()[0].notes[0].contains("no time unit"));
}

#[test]
fn bad_values_name_their_line_and_cause() {
    for (text, cause) in [
        ("n,t\r\n\r\n1,2\r\n\r\n2,-3\r\n", "`data`: line 5: the cost `-3` in `t` is negative"),
        ("n,t\n1,\n2,3\n", "line 2: the cost in `t` is missing"),
        ("n,t\n1,2\n2\n", "line 3: the cost in `t` is missing"),
        ("1\n2,3\n", "line 1: the cost in `column 2` is missing"),
        ("1,fast\n2,3\n", "line 1: the cost `fast` in `column 2` is not a number"),
        ("n,a\n1,fast\n2,slow\n", "line 2: the cost `fast` in `a` is not a number"),
        ("n,a,b\n1,2,n/a\n2,3,4\n", "line 2: the cost `n/a` in `b` is not a number"),
        ("n,t\n1,NaN\n", "line 2: the cost `NaN` in `t` is not finite"),
        ("n,s\n1,1e308\n", "line 2: the cost `1e308` in `s` is not finite"),
        ("n/a,2\n2,3\n", "line 1: the size `n/a` in `column 1` is not a whole number"),
        ("NaN,2\n2,3\n", "line 1: the size `NaN` in `column 1` is not a whole number"),
        ("1k,2x\n2,3\n", "line 1: the size `1k` in `column 1` is not a whole number"),
        ("n,t\n1,2\n#N/A,3\n", "line 3: the size `#N/A` in `n` is not a whole number"),
        ("n,t\n1.5,2\n", "line 2: the size `1.5` in `n` is not a whole number"),
        ("n,t\n-1,2\n", "line 2: the size `-1` in `n` is negative"),
        ("n,t\n1e30,2\n", "line 2: the size `1e30` in `n` is too large"),
        ("n,t\n1,2\n2,3 ms\n", "line 3: the cost `3 ms` in `t` is among costs with and without"),
        ("n,t,notes\n1,2,\"a\n2,3,b\n", "line 2: a quote is not closed"),
        ("name,n,t\na,1,2\n,2,3\n", "line 3: the series name in `name` is missing"),
        ("name,n,t\na,1,2\nb,2,3\n", "every series named by `name` has only one size"),
        ("n,ops/s\n1,2\n", "line 2: no column holds a cost"),
        ("n,t\n", "found no rows"),
        ("", "found no rows"),
    ] {
        assert_refused(from_text(text), cause);
    }
}

#[test]
fn ambiguous_numbers_are_refused() {
    for (text, cause) in [
        ("n;t\n1;1,234\n2;2,468\n", "line 2: `1,234` may mean 1.234 or 1234"),
        ("n;t\n1;1.234\n2;2.468\n", "line 2: `1.234` may mean 1.234 or 1234"),
        ("n\tt\n1\t617\n2\t1.234\n", "line 3: `1.234` may mean 1.234 or 1234"),
        ("n\tt\n100\t5\n1.000\t50\n", "line 3: `1.000` may mean 1 or 1000"),
        ("n;t\n1;0.5\n2;0,7\n3;1,234\n", "line 3: `0,7` uses `.` and `,` unlike other numbers"),
        ("n,t\n100,2\n1,000,20\n", "line 3: `20` is in no column"),
        ("10,1,5\n20,3,5\n", "line 1: `1` may be a column, or part of a number"),
        ("1 000 2.5\n2 000 5.5\n", "line 1: `000` may be a column, or part of a number"),
        ("10 200,5\n20 400,5\n", "line 1: `10 200` may be one number or two"),
    ] {
        assert_refused(from_text(text), cause);
    }
}

proptest! {
    #[test]
    fn any_text_gives_an_error_or_sound_series(
        text in r##"((n|time|name|unit|ms|µ|é|[0-9]{1,3}|[-#".;|(\t\r ]|,|,|\n){0,8}\n){0,5}"##
    ) {
        for measured in from_text(&text).unwrap_or_default() {
            prop_assert!(!measured.points.is_empty());
            prop_assert!(measured.points.is_sorted_by(|a, b| a.0 < b.0));
            prop_assert!(measured.points.iter().all(|&(_, cost)| cost >= 0.0 && cost.is_finite()));
        }
    }
}
