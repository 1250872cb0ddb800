//! TOML values that know their place, with errors for the wrong type.

use std::sync::Arc;

use toml::de::DeValue;

use super::Code;
use crate::support::error::{Error, Result, SourceFile, Span};
use crate::support::text;

#[derive(Clone)]
pub struct Value<'a> {
    pub key: &'a str,
    pub key_span: Span,
    pub span: Span,
    value: &'a DeValue<'a>,
}

/// A table's entries, in the order in which they were written.
pub struct Table<'a> {
    pub span: Span,
    entries: Vec<Value<'a>>,
}

impl<'a> Value<'a> {
    pub fn root(file: &Arc<SourceFile>, value: &'a DeValue<'a>) -> Self {
        let span = Span { file: file.clone(), bytes: 0..0 };
        Self { key: "", key_span: span.clone(), span, value }
    }

    fn span_at(&self, bytes: std::ops::Range<usize>) -> Span {
        Span { file: self.span.file.clone(), bytes }
    }

    pub fn wrong_type(&self, expected: &str) -> Error {
        let found = self.value.type_str();
        let article = if found.starts_with(['a', 'i']) { "an" } else { "a" };
        Error::new(format!("`{}` must be {expected}", text::printable(self.key)))
            .at(&self.span, format!("this is {article} {found}"))
    }

    pub fn invalid(&self, problem: impl Into<String>) -> Error {
        Error::new(format!("invalid `{}`", text::printable(self.key))).at(&self.span, problem)
    }

    pub fn is_table(&self) -> bool {
        self.value.is_table()
    }

    pub fn is_array(&self) -> bool {
        self.value.is_array()
    }

    pub fn table(&self) -> Result<Table<'a>> {
        let table = self.value.as_table().ok_or_else(|| self.wrong_type("a table"))?;
        let entry = |(key, value): (&'a toml::Spanned<_>, &'a toml::Spanned<_>)| Value {
            key: AsRef::<str>::as_ref(key.get_ref()),
            key_span: self.span_at(key.span()),
            span: self.span_at(value.span()),
            value: value.get_ref(),
        };
        let mut entries: Vec<_> = table.iter().map(entry).collect();
        entries.sort_by_key(|entry| entry.key_span.bytes.start);
        Ok(Table { span: self.span.clone(), entries })
    }

    pub fn array(&self) -> Result<Vec<Value<'a>>> {
        let array = self.value.as_array().ok_or_else(|| self.wrong_type("an array"))?;
        let item = |item: &'a toml::Spanned<_>| Value {
            span: self.span_at(item.span()),
            value: item.get_ref(),
            ..self.clone()
        };
        Ok(array.iter().map(item).collect())
    }

    /// A string with something in it.
    pub fn string(&self) -> Result<&'a str> {
        match self.value.as_str() {
            Some(text) if text.trim().is_empty() => Err(self.invalid("this is empty")),
            Some(text) => Ok(text),
            None => Err(self.wrong_type("a string").help("put it in quotes")),
        }
    }

    pub fn code(&self) -> Result<Code> {
        Ok(Code { text: self.string()?.to_owned(), span: self.span.clone() })
    }

    /// A number, as decimal text.
    pub fn number(&self) -> Result<String> {
        match self.value {
            DeValue::Integer(integer) => i128::from_str_radix(integer.as_str(), integer.radix())
                .map(|value| value.to_string())
                .map_err(|_| self.invalid("this is too large")),
            DeValue::Float(float) => Ok(float.as_str().to_owned()),
            DeValue::String(_) => Err(self.wrong_type("a number").help("write it without quotes")),
            _ => Err(self.wrong_type("a number")),
        }
    }

    pub fn string_or_number(&self) -> Result<String> {
        self.number().or_else(|_| self.string().map(str::to_owned))
    }

    /// A number, through the parser that the flag of the same name uses.
    pub fn number_by<T>(&self, parse: fn(&str) -> Result<T, String>) -> Result<T> {
        parse(&self.number()?).map_err(|problem| self.invalid(problem))
    }

    /// One of the words of `T`, in any letter case.
    pub fn word<T: clap::ValueEnum>(&self) -> Result<T> {
        let typed = self.string()?;
        T::from_str(typed.trim(), true).map_err(|_| {
            let words = T::value_variants().iter().filter_map(T::to_possible_value);
            let words: Vec<_> = words.map(|word| word.get_name().to_owned()).collect();
            self.invalid(format!("expected \"{}\"", words.join("\" or \"")))
                .suggest(typed, words.iter().map(String::as_str))
        })
    }
}

impl<'a> Table<'a> {
    pub fn entries(&self) -> &[Value<'a>] {
        &self.entries
    }

    pub fn get(&self, key: &str) -> Option<&Value<'a>> {
        self.entries.iter().find(|entry| entry.key == key)
    }

    pub fn read<T>(&self, key: &str, read: impl Fn(&Value<'a>) -> Result<T>) -> Result<Option<T>> {
        self.get(key).map(read).transpose()
    }

    /// Refuses any key but the `known` ones.
    pub fn only(&self, known: &[&str]) -> Result<()> {
        let Some(entry) = self.entries.iter().find(|entry| !known.contains(&entry.key)) else {
            return Ok(());
        };
        let error = Error::new(format!("unknown key `{}`", text::printable(entry.key)));
        Err(error.at(&entry.key_span, "").help(
            match text::closest(entry.key, known.iter().copied()) {
                Some(key) => format!("did you mean `{key}`?"),
                None => format!("the keys here are {}", known.join(", ")),
            },
        ))
    }
}
