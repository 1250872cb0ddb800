//! The string, byte and character literals of Rust source.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::Lit;

/// Longer ones are messages, and not the words of a format.
const LONGEST: usize = 20;

/// Each with its line. Attributes, which hold the doc comments, and tests are left out.
pub fn literals(source: &str) -> Vec<(u32, Vec<u8>)> {
    let code = source.split("\n#[cfg(test)]\nmod tests {").next().unwrap_or_default();
    let mut found = Vec::new();
    collect(code.parse().unwrap_or_default(), &mut found);
    found
}

fn collect(tokens: TokenStream, found: &mut Vec<(u32, Vec<u8>)>) {
    let mut is_attribute = false;
    for token in tokens {
        match &token {
            TokenTree::Group(group) if is_attribute && group.delimiter() == Delimiter::Bracket => {}
            TokenTree::Group(group) => collect(group.stream(), found),
            TokenTree::Literal(literal) => {
                let bytes = match Lit::new(literal.clone()) {
                    Lit::Str(text) => text.value().into_bytes(),
                    Lit::ByteStr(bytes) => bytes.value(),
                    Lit::Char(c) => c.value().to_string().into_bytes(),
                    Lit::Byte(byte) => vec![byte.value()],
                    _ => Vec::new(),
                };
                let line = literal.span().start().line as u32;
                found.extend((1..=LONGEST).contains(&bytes.len()).then_some((line, bytes)));
            }
            _ => {}
        }
        is_attribute = matches!(&token, TokenTree::Punct(p) if p.as_char() == '#' || is_attribute && p.as_char() == '!');
    }
}

#[cfg(test)]
#[test]
fn literals_of_every_kind_are_found_but_not_comments() {
    let source = "//! \"top\"\n/// doc\nfn f() { g(\"a\\n\", b\"\\xFF\", 'é',\n b'x', 7, r#\"\"\"#); } // \"no\"";
    let expected = [(3, &b"a\n"[..]), (3, b"\xFF"), (3, "é".as_bytes()), (4, b"x"), (4, b"\"")];
    assert_eq!(literals(source), expected.map(|(line, bytes)| (line, bytes.to_vec())));
}
