//! Finds places in the user's source: the end of a module, and names and attributes at the root.
//!
//! It works on tokens, not a syntax tree, so that it sees through `cfg_if!` and the like and
//! does not depend on the edition.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use crate::support::paths;

/// Where items can be added to a module.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ModuleEnd {
    pub file: PathBuf,
    /// The closing brace of an inline module; `None` for the end of the file.
    pub offset: Option<usize>,
    /// Whether the module, or one around it, is behind `#[cfg(test)]`.
    pub is_test: bool,
}

/// A module's tokens, and the folders that its `mod` items are looked up in.
struct Scope<'a> {
    tokens: TokenStream,
    file: &'a Path,
    for_children: PathBuf,
    for_path_attributes: PathBuf,
}

/// Every module with this path under the crate root: `cfg` attributes may offer several.
pub fn find(root: &Path, path: &[&str]) -> Vec<ModuleEnd> {
    in_file(root, root.with_file_name(""), path)
}

fn in_file(file: &Path, for_children: PathBuf, path: &[&str]) -> Vec<ModuleEnd> {
    let Ok(text) = fs::read_to_string(file) else { return Vec::new() };
    if path.is_empty() {
        return vec![ModuleEnd { file: paths::tidy(file), offset: None, is_test: false }];
    }
    let scope = Scope {
        tokens: tokens(&text),
        file,
        for_children,
        for_path_attributes: file.with_file_name(""),
    };
    in_scope(&scope, path)
}

fn in_scope(scope: &Scope, path: &[&str]) -> Vec<ModuleEnd> {
    let tokens: Vec<_> = scope.tokens.clone().into_iter().collect();
    let mut found = Vec::new();
    let (mut moved_to, mut is_test) = (Vec::new(), false);
    let mut rest = &tokens[..];
    while let [first, after @ ..] = rest {
        rest = after;
        match (first, after) {
            (TokenTree::Ident(keyword), [TokenTree::Ident(name), body, after @ ..])
                if keyword == "mod" =>
            {
                let (moved_to, is_test) =
                    (std::mem::take(&mut moved_to), std::mem::take(&mut is_test));
                if name.to_string().trim_start_matches("r#") == path[0] {
                    let ends = enter(scope, path, body, &moved_to).into_iter();
                    found.extend(
                        ends.map(|end| ModuleEnd { is_test: is_test || end.is_test, ..end }),
                    );
                }
                rest = after;
            }
            (TokenTree::Group(group), _) if group.delimiter() == Delimiter::Bracket => {
                path_attributes(group.stream(), &mut moved_to);
                let attribute = group.stream().to_string().replace(' ', "");
                is_test |= attribute == "cfg(test)" || attribute.starts_with("cfg(all(test,");
            }
            (TokenTree::Group(group), _) => {
                let (for_children, for_path_attributes) =
                    (scope.for_children.clone(), scope.for_path_attributes.clone());
                let inner = Scope {
                    tokens: group.stream(),
                    file: scope.file,
                    for_children,
                    for_path_attributes,
                };
                found.extend(in_scope(&inner, path));
                is_test &= group.delimiter() != Delimiter::Brace;
            }
            (TokenTree::Punct(end), _) if end.as_char() == ';' => {
                (moved_to, is_test) = (Vec::new(), false)
            }
            _ => {}
        }
    }
    found
}

/// Follows `mod path[0]`, whose body is a block or a semicolon.
fn enter(scope: &Scope, path: &[&str], body: &TokenTree, moved_to: &[String]) -> Vec<ModuleEnd> {
    let moved = moved_to.iter().map(|to| scope.for_path_attributes.join(to));
    let usual = scope.for_children.join(path[0]);
    match (body, &path[1..]) {
        (TokenTree::Group(body), []) => {
            vec![ModuleEnd {
                file: paths::tidy(scope.file),
                offset: Some(body.span_close().byte_range().start),
                is_test: false,
            }]
        }
        (TokenTree::Group(body), rest) => {
            let folder = moved.into_iter().next().unwrap_or(usual);
            let inner = Scope {
                tokens: body.stream(),
                file: scope.file,
                for_children: folder.clone(),
                for_path_attributes: folder,
            };
            in_scope(&inner, rest)
        }
        (_, rest) => {
            let usual = [usual.with_extension("rs"), usual.join("mod.rs")]
                .map(|file| (file, usual.clone()));
            let files = moved.map(|file| (file.clone(), file.with_file_name(""))).chain(usual);
            files.flat_map(|(file, for_children)| in_file(&file, for_children, rest)).collect()
        }
    }
}

/// Collects each `path = "…"` of an attribute, also from inside `cfg_attr`.
fn path_attributes(attribute: TokenStream, found: &mut Vec<String>) {
    let tokens: Vec<_> = attribute.into_iter().collect();
    for (i, token) in tokens.iter().enumerate() {
        match (token, tokens.get(i + 2)) {
            (TokenTree::Group(group), _) => path_attributes(group.stream(), found),
            (TokenTree::Ident(key), Some(TokenTree::Literal(value))) if key == "path" => {
                found.extend(
                    syn::parse_str::<syn::LitStr>(&value.to_string()).map(|text| text.value()),
                );
            }
            _ => {}
        }
    }
}

/// The offsets at which `name` follows one of the `keywords` at the top level of `text`.
pub fn top_level_names(text: &str, keywords: &[&str], name: &str) -> Vec<usize> {
    let tokens: Vec<_> = tokens(text).into_iter().collect();
    let offset = |pair: &[TokenTree]| match pair {
        [TokenTree::Ident(keyword), TokenTree::Ident(found)]
            if found == name && keywords.iter().any(|k| keyword == k) =>
        {
            Some(found.span().byte_range().start)
        }
        _ => None,
    };
    tokens.windows(2).filter_map(offset).collect()
}

/// Where the attributes whose names start with `prefix` are, at the top level of `text`.
pub fn top_level_attributes(text: &str, prefix: &str) -> Vec<Range<usize>> {
    let tokens: Vec<_> = tokens(text).into_iter().collect();
    let place = |pair: &[TokenTree]| match pair {
        [TokenTree::Punct(hash), TokenTree::Group(body)]
            if hash.as_char() == '#' && body.stream().to_string().starts_with(prefix) =>
        {
            Some(hash.span().byte_range().start..body.span().byte_range().end)
        }
        _ => None,
    };
    tokens.windows(2).filter_map(place).collect()
}

/// Text that is not Rust has no tokens; the compiler will say why.
pub fn tokens(text: &str) -> TokenStream {
    // A blank of the same length keeps the offsets in place.
    text.replacen('\u{feff}', "   ", 1).parse().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn modules_are_found_in_every_layout() {
        let folder = tempfile::tempdir().unwrap();
        let root = "\u{feff}// é\nmod a; mod inline { mod deep { } mod b; }\n\
                    cfg_if! { if #[cfg(unix)] { #[path = \"x/unix.rs\"] pub(crate) mod sys; } }";
        let files = [
            ("lib.rs", root),
            ("a.rs", "mod c;"),
            ("a/c/mod.rs", ""),
            ("inline/b.rs", ""),
            ("x/unix.rs", "mod d;"),
            ("x/d.rs", ""),
        ];
        for (name, text) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let find = |path: &[&str]| find(&folder.path().join("lib.rs"), path);
        let end =
            |file, offset| [ModuleEnd { file: folder.path().join(file), offset, is_test: false }];
        assert_eq!(find(&["a", "c"]), end("a/c/mod.rs", None));
        assert_eq!(find(&["inline", "b"]), end("inline/b.rs", None));
        assert_eq!(find(&["inline", "deep"]), end("lib.rs", root.find('}')));
        assert_eq!(find(&["sys", "d"]), end("x/d.rs", None));
        assert_eq!(find(&["deep"]), []);
    }

    #[test]
    fn only_the_top_level_main_is_found() {
        let text = "mod m { fn main() {} } // fn main\nasync fn main() {}";
        assert_eq!(top_level_names(text, &["fn"], "main"), [text.rfind("main").unwrap()]);
    }
}
