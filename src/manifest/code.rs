//! Text inside a TOML string, and the way back from a place in it to the manifest.

use std::ops::Range;

use crate::support::error::Span;

#[derive(Debug, Clone)]
pub struct Code {
    pub text: String,
    /// The whole TOML value, quotes included.
    pub span: Span,
}

impl Code {
    /// Where `bytes` of the text stand in the manifest. Quotes and backslashes are stepped over;
    /// if an escape such as `\n` hides the way, the answer is the whole value.
    pub fn span_of(&self, bytes: Range<usize>) -> Span {
        let raw = self.span.text();
        let quotes = if raw.starts_with("'''") || raw.starts_with("\"\"\"") { 3 } else { 1 };
        let mut raw = raw.bytes().zip(self.span.bytes.start..).skip(quotes);
        let found = self.text.bytes().map(|byte| raw.find(|(b, _)| *b == byte).map(|(_, at)| at));
        let narrowed = found.collect::<Option<Vec<_>>>().and_then(|offsets| {
            let end = offsets.get(bytes.end.checked_sub(1)?)? + 1;
            let start = offsets.get(bytes.start).map_or(end, |&start| start.min(end));
            self.span.file.text.get(start..end).map(|_| start..end)
        });
        Span { bytes: narrowed.unwrap_or(self.span.bytes.clone()), ..self.span.clone() }
    }

    /// The last segment, if the text is nothing but a path such as `my_crate::fib`.
    pub fn bare_path(&self) -> Option<String> {
        let syn::Expr::Path(path) =
            self.plain_enough().then(|| syn::parse_str(&self.text).ok())??
        else {
            return None;
        };
        path.path.segments.last().map(|segment| segment.ident.to_string())
    }

    /// Spares the parser the great majority of expressions, which plainly are not paths.
    fn plain_enough(&self) -> bool {
        !self.text.trim_end().ends_with([')', '}', ']'])
    }
}
