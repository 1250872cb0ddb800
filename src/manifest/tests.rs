use std::time::Duration;

use super::*;

fn read_with(text: &str, flags: &SettingFlags) -> Result<Vec<Ladder>> {
    let file = Arc::new(SourceFile { name: "Cargo.toml".to_owned(), text: text.to_owned() });
    let manifest = Manifest::parse(&file)?;
    let defaults = [manifest.defaults("package")?, manifest.defaults("workspace")?];
    manifest.ladders(&Context {
        package: "demo",
        folder: Path::new("."),
        flags,
        defaults: &defaults,
    })
}

fn read(keys: &str) -> Result<Vec<Ladder>> {
    read_with(&format!("[[package.metadata.ladder]]\n{keys}"), &SettingFlags::default())
}

#[test]
fn a_bare_path_names_its_ladder_and_defaults_apply() {
    let ladder = read("run = 'demo::sort::<u8>'\ncomplexity = 1").unwrap().remove(0);
    assert_eq!((ladder.name.as_str(), ladder.complexity.unwrap().text()), ("sort", "1"));
    let settings = ladder.settings;
    assert_eq!((settings.floor, settings.ceiling, settings.full), (1, 1 << 30, false));
    assert_eq!(settings.cap, Duration::from_secs(1));
    assert_eq!((settings.rules.slope_tolerance, settings.rules.noise_floor), (0.15, 1.5));
}

#[test]
fn settings_fall_from_flag_to_declaration_to_package_to_workspace() {
    let text = "
        [workspace.metadata.ladder-defaults]
        param-floor = 4
        outer-trials = 4
        slope-tolerance = 0.4
        max-memory = '2G'
        [package.metadata.ladder-defaults]
        param-floor = 3
        outer-trials = 3
        slope-tolerance = 0.3
        [[package.metadata.ladder]]
        run = 'f'
        param-floor = 2
        outer-trials = 2
        param-ceiling = 1e6";
    let flags = SettingFlags { param_floor: Some(0), ..SettingFlags::default() };
    let settings = read_with(text, &flags).unwrap().remove(0).settings;
    assert_eq!((settings.floor, settings.outer_trials), (0, 2));
    assert_eq!((settings.rules.slope_tolerance, settings.max_memory), (0.3, 2 << 30));
    assert_eq!((settings.ceiling, settings.full), (1_000_000, true));
}

#[test]
fn cases_and_variables_expand_in_their_written_order() {
    let ladders = read(
        "run = 'f'\nsetup.z = '1'\nsetup.a = '2'\nparams = { n = 9, k = 3 }\ncomplexity = 'n k'",
    )
    .unwrap();
    let names: Vec<_> = ladders.iter().map(|ladder| ladder.name.as_str()).collect();
    assert_eq!(names, ["f/z/n", "f/z/k", "f/z/n,k", "f/a/n", "f/a/k", "f/a/n,k"]);
    assert_eq!([ladders[2].sizes(1), ladders[2].sizes(90)], [[1, 1], [90, 30]]);
    assert!((ladders[2].complexity.as_ref().unwrap().ln_at(90).exp() - 2700.0).abs() < 1e-6);
    assert_eq!(ladders[1].sizes(100), [9, 100]);
    assert!((ladders[1].complexity.as_ref().unwrap().ln_at(100).exp() - 900.0).abs() < 1e-6);
}

#[test]
fn a_flag_that_changes_nothing_says_so() {
    let flags = SettingFlags { param_ceiling: Some(8), ..SettingFlags::default() };
    let text = "[[package.metadata.ladder]]\nrun = 'f'\nparam-schedule = [1, 20]";
    let notes = read_with(text, &flags).unwrap().remove(0).notes;
    assert_eq!(notes, ["--param-ceiling has no effect on a declared list of sizes"]);
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let text =
        "\u{feff}[[package.metadata.ladder]]\r\nrun = '''\r\nf\r\n'''\r\nmetric = 'Time'\r\n";
    let ladder = read_with(text, &SettingFlags::default()).unwrap().remove(0);
    assert_eq!((ladder.name.as_str(), ladder.settings.metric), ("f", MetricChoice::Time));
}

#[test]
fn bad_declarations_name_the_place_and_the_remedy() {
    let cases = [
        ("run = 'f'\ncomplexty = 'n'", "3:1", "did you mean `complexity`?"),
        ("run = 'f'\nsetup_each = 'g'", "3:1", "did you mean `setup-each`?"),
        ("run = 5", "2:7", "must be a string"),
        ("run = 'f'\ntags = 'a'", "3:8", "must be an array"),
        ("run = 'f'\nparam-floor = '4'", "3:15", "without quotes"),
        ("run = 'f'\nparam-floor = -1", "3:15", "whole number"),
        ("run = 'f'\ncomplexity = \"n * k\"", "3:19", "params = { n = 1000, k = 16 }"),
        ("run = 'f'\n[[package.metadata.ladder]]\nrun = 'a::f'", "4:7", "duplicate name"),
        ("run = 'f'\nparam-floor = 9\nparam-ceiling = 8", "3:15", "is above `param-ceiling`"),
        ("run = 'f'\nparam-schedule = []", "3:18", "empty"),
        ("run = 'f'\nparam-schedule = [1, 1]", "3:22", "twice"),
        ("run = 'f'\nmetric = 'stpes'", "3:10", "did you mean `steps`?"),
        ("run = 'f'\nmax-memory = 512", "3:14", "512MiB"),
        ("run = 'f'\nmax-seconds-per-call = nan", "3:24", "seconds"),
        ("run = 'f(n)'", "2:7", "add `name"),
        ("name = 'f'", "1:1", "no `run`"),
        ("run = 'f'\nsetup.a = '1'\nsetup-each.b = '1'", "4:1", "keep the cases in one"),
        ("run = 'f'\nkind = 'fixed'\ncomplexity = 'n'", "4:1", "has no `n`"),
        ("run = 'f'\nparams = { input = 1 }", "3:12", "Rust identifier"),
        ("run = 'f'\nsource = 'missing.rs'", "3:10", "relative to this manifest"),
        ("run = 'f'\n[[package.metadata.ladders]]\nrun = 'g'", "3:20", "did you mean `ladder`?"),
        ("run = 'f'\n[package.metadata.ladder_defaults]", "3:19", "`ladder-defaults`?"),
        ("run = 'f'\n[package.metadata.ladder-defaults]\nrun = 'g'", "4:1", "unknown key"),
    ];
    for (keys, place, remedy) in cases {
        let message = read(keys).unwrap_err().to_string();
        assert!(message.contains(&format!("Cargo.toml:{place}")), "{message}");
        assert!(message.contains(remedy), "{message}");
    }
    let single = read_with("[package.metadata.ladder]\nrun = 'f'", &SettingFlags::default());
    assert!(single.unwrap_err().to_string().contains("double brackets"));
}

#[test]
fn other_tools_tables_are_left_alone() {
    assert_eq!(read("run = 'f'\n[package.metadata.loader]\nx = 1").unwrap().len(), 1);
}

#[test]
fn places_in_code_survive_escapes() {
    let run = &read(
        r#"name = "a"
        run = "f(\"é\", oops)""#,
    )
    .unwrap()[0]
        .workload
        .run;
    let at = run.text.find("oops").unwrap();
    assert_eq!(run.span_of(at..at + 4).text(), "oops");
}

#[test]
fn known_marks_every_ladder_or_those_of_one_case() {
    let with = |known: &str| {
        let keys =
            "run = 'f'\nsetup.a = '1'\nsetup.ab = '2'\nparams = { n = 9, k = 3 }\ncomplexity = 'n'";
        let ladders = read(&format!("{keys}\n{known}")).map_err(|error| error.to_string())?;
        Ok::<_, String>(
            ladders.into_iter().filter(|l| l.known.is_some()).map(|l| l.suffix).collect::<Vec<_>>(),
        )
    };
    assert_eq!(with("known = 'why'").unwrap().len(), 6);
    assert_eq!(with("known.a = 'why'").unwrap(), ["/a/n", "/a/k", "/a/n,k"]);
    assert_eq!(with("known.'ab/n,k' = 'why'").unwrap(), ["/ab/n,k"]);
    assert!(with("known.ac = 'why'").unwrap_err().contains("did you mean"));
    assert!(with("known = true").unwrap_err().contains("say why"));
    assert!(read("run = 'f'\nknown = 'why'").unwrap_err().to_string().contains("no model"));
}
