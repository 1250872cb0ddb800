use std::fs;

use super::*;

fn fixture(name: &str) -> Result<Vec<Imported>> {
    read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/measurements").join(name))
}

pub fn from_text(text: &str) -> Result<Vec<Imported>> {
    parse(Input { path: "data".into(), text: text.to_owned() })
}

/// One line for each series, with costs to two decimals.
pub fn shown(series: &[Imported]) -> Vec<String> {
    let line = |measured: &Imported| {
        let point = |&(size, cost): &(u64, f64)| format!(" {size}={}", (cost * 1e2).round() / 1e2);
        format!("{}:{}", measured.name, measured.points.iter().map(point).collect::<String>())
    };
    series.iter().map(line).collect()
}

#[track_caller]
pub fn assert_refused(result: Result<Vec<Imported>>, cause: &str) {
    let message = result.expect_err(cause).to_string();
    assert!(message.contains(cause), "expected {cause:?} in {message}");
}

#[test]
fn criterion_series_come_from_ids_and_throughputs() {
    let series = fixture("criterion").unwrap();
    assert_eq!(
        shown(&series),
        [
            "fib: 10=4.56 100=77.22",
            "loops/all/pairs: 16=131.82 64=1915.6 256=49365.32",
            "loops/sum: 16=8.63 64=57.19 256=215.57",
            "scan: 1024=451.87 4096=3105.11",
        ]
    );
    assert_eq!(series[0].notes, ["left out of this report for having no size: `startup`"]);
    assert_eq!(series[3].notes, ["the size is each benchmark's throughput"]);
    assert_eq!(fixture("criterion/loops/sum").unwrap(), series[2..3]);
    assert_refused(fixture("criterion/startup"), "no benchmark in this folder has a size");
    assert_refused(fixture("csv"), "holds no criterion results");
}

#[test]
fn what_precedes_the_size_in_a_value_tells_series_apart() {
    let root = tempfile::tempdir().unwrap();
    for (order, size) in [("sorted", 10), ("sorted", 20), ("random", 10), ("random", 20)] {
        let folder = root.path().join(format!("sort/quick/{order}_{size}/new"));
        fs::create_dir_all(&folder).unwrap();
        let identity = format!(
            r#"{{"group_id":"sort","function_id":"quick","value_str":"{order}/{size}",
                "throughput":{{"Elements":{size}}}}}"#
        );
        fs::write(folder.join("benchmark.json"), identity).unwrap();
        fs::write(folder.join("estimates.json"), r#"{"mean":{"point_estimate":5}}"#).unwrap();
    }
    let expected = ["sort/quick/random: 10=5 20=5", "sort/quick/sorted: 10=5 20=5"];
    assert_eq!(shown(&read(root.path()).unwrap()), expected);
}

#[test]
fn a_constant_throughput_is_not_the_size() {
    let root = tempfile::tempdir().unwrap();
    for size in ["10", "10_000"] {
        let folder = root.path().join("g/new").join(size).join("new");
        fs::create_dir_all(&folder).unwrap();
        let identity = format!(
            r#"{{"group_id":"g","function_id":"new","value_str":"{size}",
                "throughput":{{"ElementsAndBytes":{{"elements":1,"bytes":8}}}}}}"#
        );
        fs::write(folder.join("benchmark.json"), identity).unwrap();
        fs::write(folder.join("estimates.json"), r#"{"mean":{"point_estimate":5}}"#).unwrap();
    }
    assert_eq!(shown(&read(root.path()).unwrap()), ["g/new: 10=5 10000=5"]);

    fs::write(root.path().join("g/new/10/new/estimates.json"), "{\n\"mean\"").unwrap();
    assert_refused(read(root.path()), "estimates.json`: line 2, column 6: the file is cut short");
}

#[test]
fn hyperfine_commands_and_parameters_are_separate_series() {
    assert_eq!(
        shown(&fixture("hyperfine/commands.json").unwrap()),
        [
            "seq 1 {n}000: 1=3785048 10=2426584 100=3901716.5",
            "head -c {n}00 /dev/zero: 1=5389948.5 10=3661656.5 100=3800937.5",
        ]
    );
    assert_eq!(
        shown(&fixture("hyperfine/parameters.json").unwrap()),
        [
            "env seq 1 1 {n} (step=1): 1000=4675620.5 10000=3668765.5 100000=7514176.5",
            "env seq 1 2 {n} (step=2): 1000=5444069.5 10000=5166960.5 100000=4666358.5",
        ]
    );
    assert_eq!(
        shown(&fixture("hyperfine/named.json").unwrap()),
        ["foo: 1=4135028.5 2=3035369.5 3=2311464", "foo #2: 1=3777638.5 2=2775497.5 3=1432708"]
    );
}

#[test]
fn hyperfine_failures_and_missing_sizes_are_named() {
    let series = fixture("hyperfine/failing.json").unwrap();
    assert_eq!(series[0].notes, ["timed, but did not exit 0: `test 4 -lt 4`"]);
    assert_refused(fixture("hyperfine/plain.json"), "no command has a whole-number parameter");
}

#[test]
fn google_families_arguments_and_units_are_read() {
    let series = fixture("google-benchmark/families.json").unwrap();
    assert_eq!(
        shown(&series),
        [
            "BM_Sum: 64=49.56 512=439.25 4096=4745.05",
            "BM_Grid/rows:{n}/cols:2: 16=33.39 64=128.96 256=297.99",
            "BM_Grid/rows:{n}/cols:8: 16=143.06 64=345 256=1291.23",
            "BM_Real/real_time/threads:1: 100=53.6 1000=647.36",
            "BM_Real/real_time/threads:2: 100=45.9 1000=540.45",
            "BM_Fails: 10=6.94 20=13.25",
        ]
    );
    assert_eq!(
        series[0].notes,
        [
            "left out of this report for having no size: `BM_Plain`",
            "left out of this report for having failed or been skipped: `BM_Fails/40`",
        ]
    );
}

#[test]
fn google_repetitions_and_aggregates_give_the_median() {
    for (file, expected) in [
        ("repetitions", "BM_Sum: 64=32.55 512=218.91 4096=1573.04"),
        ("aggregates", "BM_Sum: 64=47.5 512=410.66 4096=3043.14"),
        // It holds a bare `NaN`, and two arguments that climb together.
        ("counters", "BM_Square/{n}/*: 8=41.08 32=650.66"),
    ] {
        assert_eq!(shown(&fixture(&format!("google-benchmark/{file}.json")).unwrap()), [expected]);
    }
}

#[test]
fn tables_may_be_plain_wide_or_long() {
    let read = |name| shown(&fixture(name).unwrap());
    assert_eq!(
        read("csv/two-columns.csv"),
        ["two-columns: 250=250000 1000=1500000 4000=24125000 16000=1234500000 64000=19752000000"]
    );
    assert_eq!(
        read("csv/wide.csv"),
        [
            "merge sort (us): 100=4500 1000=61000 10000=820750",
            "bubble sort (us): 100=12250 1000=1250500 10000=131000000",
        ]
    );
    assert_eq!(
        read("csv/long.csv"),
        ["merge: 1024=9200 2048=20150", "bubble: 1024=810000 2048=3250000"]
    );
}

#[test]
fn bad_json_names_its_place_and_cause() {
    for (text, cause) in [
        ("{\"results\":[\n{\"command\":\"a\"", "`data`: line 2, column 14: the file is cut short"),
        ("{\"results\":[\n{\"command\":\"a\",\"mean\":-1.5}]}", "the time `-1.5` is negative"),
        ("{\"results\":[\n{\"command\":\"a\"}]}", "line 2, column 15: missing field `mean`"),
        (
            "{\"benchmarks\":[\n{\"name\":\"a/1\",\"real_time\": NaN}]}",
            "line 2: `a/1` has no finite `real_time`",
        ),
        ("{\"ladders\":[]}", "neither `results` nor `benchmarks`"),
        ("[[1, 2], [2, 4]]", "this JSON is a bare list"),
    ] {
        assert_refused(from_text(text), cause);
    }
}

#[test]
fn files_are_unicode_and_of_bounded_size() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.csv");
    let text = "\u{feff}n,µs\n1,2\n";
    for bytes in [text.into(), Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes))] {
        fs::write(&path, bytes).unwrap();
        assert_eq!(shown(&read(&path).unwrap()), ["a: 1=2000"]);
    }
    fs::write(&path, b"title\nn,\xb5s\n1,2\n").unwrap();
    assert_refused(read(&path), "line 2: this is not UTF-8 text");
    fs::File::create(&path).unwrap().set_len((256 << 20) + 1).unwrap();
    assert_refused(read(&path), "larger than the limit of 256 MiB");
}
