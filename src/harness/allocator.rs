//! Puts the runtime's `Accounted` in front of a `#[global_allocator]`, for the counted build alone.
//! An allocator may take its memory from anywhere, so only there can its blocks be seen.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use cargo_metadata::Package;
use proc_macro2::{TokenStream, TokenTree};
use walkdir::WalkDir;

use super::modules;
use super::runtime_files::CRATE_NAME;
use super::wrapper::COUNTED_CFG;
use crate::support::paths;

const ATTRIBUTE: &str = "global_allocator";

/// Text to insert into a file, by its offset.
pub type Insertions = BTreeMap<usize, String>;

/// What to insert into the `sources`, and into the libraries and binaries of the `packages`.
pub fn edits(
    packages: &[&Package],
    sources: impl Iterator<Item = PathBuf>,
) -> BTreeMap<PathBuf, Insertions> {
    let targets = packages.iter().flat_map(|package| &package.targets);
    let roots =
        targets.filter(|t| !(t.is_example() || t.is_test() || t.is_bench() || t.is_custom_build()));
    let mut folders: Vec<_> = roots.filter_map(|target| target.src_path.parent()).collect();
    folders.sort();
    folders.dedup_by(|later, earlier| later.starts_with(earlier));
    // A crate's root may stand beside other packages, or beside a target folder.
    let is_own = |entry: &walkdir::DirEntry| {
        let has = |name| entry.path().join(name).exists();
        entry.depth() == 0
            || !entry.file_type().is_dir()
            || !(has("Cargo.toml") || has("CACHEDIR.TAG"))
    };
    let walked = folders
        .into_iter()
        .flat_map(|folder| WalkDir::new(folder).into_iter().filter_entry(is_own));
    let files = walked.flatten().map(|entry| paths::tidy(entry.path()));
    let files = files.filter(|path| path.extension().is_some_and(|extension| extension == "rs"));
    let edit = |path| {
        let text = fs::read_to_string(&path).ok().filter(|text| text.contains(ATTRIBUTE))?;
        let mut insertions = Insertions::new();
        find(modules::tokens(&text), &mut insertions);
        (!insertions.is_empty()).then_some((path, insertions))
    };
    files.chain(sources).filter_map(edit).collect()
}

fn find(tokens: TokenStream, insertions: &mut Insertions) {
    let tokens: Vec<_> = tokens.into_iter().collect();
    for (at, token) in tokens.iter().enumerate() {
        let TokenTree::Group(group) = token else { continue };
        if at == 0 || !is_mark(&tokens[at - 1], '#') {
            find(group.stream(), insertions);
        } else if let Some(word) = word_in(group.stream()) {
            insertions.extend(around(&word, token, &tokens[at + 1..]).into_iter().flatten());
        }
    }
}

/// Looks inside `cfg_attr` too.
fn word_in(attribute: TokenStream) -> Option<TokenTree> {
    let mut tokens = attribute.into_iter();
    match (tokens.next()?, tokens.next()) {
        (word, None) if is_word(&word, ATTRIBUTE) => Some(word),
        (word, Some(TokenTree::Group(inner))) if is_word(&word, "cfg_attr") => {
            inner.stream().into_iter().skip(1).find(|word| is_word(word, ATTRIBUTE))
        }
        _ => None,
    }
}

/// The new allocator goes inside the old one's initialiser, where it is under the same `cfg`. No line
/// is added, so line numbers hold.
fn around(
    word: &TokenTree,
    attribute: &TokenTree,
    item: &[TokenTree],
) -> Option<[(usize, String); 4]> {
    let item = &item[item.iter().position(|token| is_word(token, "static"))?..];
    let equals = item.iter().position(|token| is_mark(token, '='))?;
    let end = item.iter().skip(equals).find(|token| is_mark(token, ';'))?;
    let name =
        item.get(1).filter(|name| matches!(name, TokenTree::Ident(word) if word != "mut"))?;
    let kind = TokenStream::from_iter(item.get(3..equals)?.iter().cloned());
    let accounted = "cargo_ladder_accounts::Accounted";
    let inner = format!(
        " {{ #[cfg({COUNTED_CFG})] extern crate {CRATE_NAME} as cargo_ladder_accounts; \
         #[cfg({COUNTED_CFG})] #{attribute} \
         static CARGO_LADDER_ALLOCATOR: {accounted}<{kind}> = {accounted}(&{name});"
    );
    let bytes = |token: &TokenTree| token.span().byte_range();
    Some([
        (bytes(word).start, format!("cfg_attr(not({COUNTED_CFG}), ")),
        (bytes(word).end, ")".to_owned()),
        (bytes(&item[equals]).end, inner),
        (bytes(end).start, " }".to_owned()),
    ])
}

fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(found) if found == word)
}

fn is_mark(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(found) if found.as_char() == mark)
}

#[cfg(test)]
#[test]
fn an_allocator_is_found_under_any_condition_but_not_in_prose() {
    let count = |text: &str| {
        let mut insertions = Insertions::new();
        find(modules::tokens(text), &mut insertions);
        insertions.len() / 4
    };
    let item = "pub static A: a::B<[u8; 4]> = a::B::new([0; 4]);";
    assert_eq!(count(&format!("#[cfg(unix)]\n#[global_allocator]\n#[used]\n{item}")), 1);
    assert_eq!(count(&format!("mod m {{ #[cfg_attr(unix, global_allocator)] {item} }}")), 1);
    assert_eq!(count(&format!("/// #[global_allocator]\n#[cfg(global_allocator)] {item}")), 0);
}
