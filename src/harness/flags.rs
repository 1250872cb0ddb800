//! The arguments that Cargo gives to rustc.

use std::ffi::OsString;
use std::path::Path;

/// Of two values for a `-C` option, rustc takes the later.
#[derive(Clone)]
pub struct Flags(pub Vec<OsString>);

impl Flags {
    /// The values of an option, written as `name value`, `name=value` or, for `-C`, `-Cvalue`.
    pub fn values<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.0.iter().enumerate().filter_map(move |(i, flag)| {
            match flag.to_str()?.strip_prefix(name)? {
                "" => self.0.get(i + 1)?.to_str(),
                joined if name.len() == 2 => Some(joined),
                joined => joined.strip_prefix('='),
            }
        })
    }

    pub fn value<'a>(&'a self, name: &'a str) -> Option<&'a str> {
        self.values(name).last()
    }

    pub fn codegen(&self, option: &str) -> Option<&str> {
        self.values("-C").filter_map(|value| value.strip_prefix(option)?.strip_prefix('=')).last()
    }

    pub fn add(&mut self, flags: impl IntoIterator<Item = impl Into<OsString>>) {
        self.0.extend(flags.into_iter().map(Into::into));
    }

    pub fn remove_pair(&mut self, name: &str, value: &str) {
        if let Some(at) = self.0.windows(2).position(|pair| pair[0] == name && pair[1] == value) {
            self.0.drain(at..at + 2);
        }
    }

    /// Removes a `-C` option that has no later value to overrule it.
    pub fn remove_codegen(&mut self, option: &str) {
        let Some(value) = self.codegen(option).map(|value| format!("{option}={value}")) else {
            return;
        };
        self.remove_pair("-C", &value);
    }

    /// The values of an option that Cargo writes as `name value`, to be changed.
    pub fn values_mut(&mut self, name: &str) -> impl Iterator<Item = &mut OsString> {
        let mut is_next = false;
        self.0.iter_mut().filter(move |flag| std::mem::replace(&mut is_next, **flag == name))
    }

    /// Drops the linker's orders to strip. Steps are weighed and blamed by the line tables.
    pub fn keep_symbols(&mut self) {
        let strips = |word: &str| ["-s", "-S", "--strip-all", "--strip-debug"].contains(&word);
        // `-g` means nothing to a linker, or to the compiler that drives it.
        let kept = |words: &str, between| {
            let words = words.split(between).map(|word| if strips(word) { "-g" } else { word });
            words.collect::<Vec<_>>().join(between)
        };
        for flag in &mut self.0 {
            let option = flag.to_str().and_then(|flag| flag.split_once('='));
            if let Some((name, words)) = option.filter(|(name, _)| name.contains("link-arg")) {
                *flag = format!("{name}={}", kept(&kept(words, " "), ",")).into();
            }
        }
    }

    pub fn links_c_statically(&self) -> bool {
        self.values("-C").any(|option| option.contains("+crt-static"))
    }

    /// The crate's root is the first argument that is neither an option nor an option's value.
    pub fn replace_source(&mut self, source: &Path) {
        let is_option = |flag: &OsString| flag.as_encoded_bytes().starts_with(b"-");
        let takes_value =
            |flag: &OsString| is_option(flag) && !flag.as_encoded_bytes().contains(&b'=');
        if let Some(at) =
            self.0.windows(2).position(|pair| !takes_value(&pair[0]) && !is_option(&pair[1]))
        {
            self.0[at + 1] = source.into();
        }
    }

    pub fn silence_lints(&mut self) {
        if self.value("--cap-lints").is_none() {
            self.add(["--cap-lints=allow"]);
        }
    }

    pub fn is_optimised(&self) -> bool {
        !matches!(self.codegen("opt-level"), None | Some("0"))
    }
}
