//! A pattern as the Rust expression that a `setup` would hold.

use super::{Atom, Form, Index, InputKind, Pattern, Term};

/// With a base and a step up to these, no size that a ladder reaches makes a term overflow.
const SAFE_BASE: u64 = 1 << 62;
const SAFE_STEP: u64 = 1 << 32;

const REPEATS: &str = "(0..n as u64)";

impl Pattern {
    /// It gives the same value as [`Self::expand`], for any `n: usize`.
    pub fn source(&self, kind: InputKind) -> String {
        let parts: Vec<_> = self.parts().collect();
        match kind {
            InputKind::Text => text(&parts),
            InputKind::Bytes => bytes(&parts),
            InputKind::Numbers => numbers(&parts),
        }
    }
}

type Part = (Vec<Atom>, bool);

fn varies(atoms: &[Atom]) -> bool {
    atoms.iter().any(|atom| matches!(atom, Atom::Number(..)))
}

/// The closure's parameter, which would draw a warning if it were unused.
fn parameter(atoms: &[Atom]) -> &'static str {
    let counts =
        |atom: &Atom| matches!(atom, Atom::Number(t, _) if t.step != 0 && t.index != Index::Size);
    if atoms.iter().any(counts) { "i" } else { "_" }
}

/// A `u64`.
fn value(term: Term, repeats: bool) -> String {
    let Term { base, step, index } = term;
    let index = match (index, repeats) {
        _ if step == 0 => return format!("{base}u64"),
        (Index::Rising | Index::Cycle(_), false) => return format!("{base}u64"),
        (Index::Rising, true) => "i".to_owned(),
        (Index::Falling, true) => "(n as u64 - i)".to_owned(),
        (Index::Beyond, true) => "(n as u64 + i)".to_owned(),
        (Index::Cycle(period), true) => format!("(i % {})", period.max(1)),
        _ => "(n as u64)".to_owned(),
    };
    let product = match step {
        1 => index,
        ..=SAFE_STEP => format!("({index} * {step})"),
        _ if step.is_power_of_two() => format!("({index} << {})", step.trailing_zeros()),
        _ => format!("{index}.wrapping_mul({step:#x})"),
    };
    match base {
        0 => product,
        ..=SAFE_BASE if step <= SAFE_STEP => format!("({base} + {product})"),
        _ => format!("{product}.wrapping_add({base})"),
    }
}

/// The same, where it needs no brackets of its own.
fn bare(term: Term, repeats: bool) -> String {
    let value = value(term, repeats);
    match syn::parse_str(&value) {
        Ok(syn::Expr::Paren(_)) => value[1..value.len() - 1].to_owned(),
        _ => value,
    }
}

#[derive(Default)]
struct Template {
    text: String,
    arguments: Vec<String>,
}

impl Template {
    fn push(&mut self, atoms: &[Atom], repeats: bool) {
        for &atom in atoms {
            match atom {
                Atom::Char(brace @ ('{' | '}')) => self.text.extend([brace; 2]),
                Atom::Char(other) => self.text.push(other),
                Atom::Byte(byte) => self.text.push(byte.into()),
                Atom::Number(term, Form::Padded) => self.argument("{:06}", bare(term, repeats)),
                Atom::Number(term, _) => self.argument("{}", bare(term, repeats)),
            }
        }
    }

    fn argument(&mut self, slot: &str, expression: String) {
        self.text += slot;
        self.arguments.push(expression);
    }

    fn finish(mut self) -> String {
        match self.arguments.len() {
            0 => format!("{}.to_string()", self.literal()),
            _ => {
                self.arguments.insert(0, format!("{:?}", self.text));
                format!("format!({})", self.arguments.join(", "))
            }
        }
    }

    fn literal(&self) -> String {
        format!("{:?}", self.text.replace("{{", "{").replace("}}", "}"))
    }
}

fn text(parts: &[Part]) -> String {
    let repeated = |atoms: &[Atom]| {
        let mut once = Template::default();
        once.push(atoms, true);
        match varies(atoms) {
            true => format!(
                "{REPEATS}.map(|{}| {}).collect::<String>()",
                parameter(atoms),
                once.finish()
            ),
            false => format!("{}.repeat(n)", once.literal()),
        }
    };
    if let [(atoms, true)] = parts {
        return repeated(atoms);
    }
    let mut whole = Template::default();
    for (atoms, repeats) in parts {
        if *repeats { whole.argument("{}", repeated(atoms)) } else { whole.push(atoms, false) }
    }
    whole.finish()
}

/// Expressions that can be sliced, one for each number and each run of plain bytes.
fn slices(atoms: &[Atom], repeats: bool) -> Vec<String> {
    let runs = atoms.chunk_by(|a, b| !varies(&[*a, *b]));
    let slice = |run: &[Atom]| {
        let Atom::Number(term, form) = run[0] else {
            let plain = Pattern::fixed(run.iter().copied()).expand(0);
            return format!("b\"{}\"", plain.escape_ascii());
        };
        let value = value(term, repeats);
        match form {
            Form::Decimal => format!("{value}.to_string().as_bytes()"),
            Form::Padded => format!("format!(\"{{:06}}\", {value}).as_bytes()"),
            Form::Little(width) => format!("({value} as u{}).to_le_bytes()", 8 * width),
            Form::Big(width) => format!("({value} as u{}).to_be_bytes()", 8 * width),
            Form::Varint => {
                format!("[{value} as u8 | 128, ({value} >> 7) as u8 | 128, ({value} >> 14) as u8]")
            }
        }
    };
    runs.map(slice).collect()
}

fn joined(slices: Vec<String>) -> String {
    match &slices[..] {
        [] => "Vec::<u8>::new()".to_owned(),
        [only] => format!("{only}.to_vec()"),
        _ => {
            let slices: Vec<_> = slices.iter().map(|slice| format!("&{slice}[..]")).collect();
            format!("[{}].concat()", slices.join(", "))
        }
    }
}

fn bytes(parts: &[Part]) -> String {
    let repeated = |atoms: &[Atom]| match (slices(atoms, true), varies(atoms)) {
        (once, true) => {
            let (i, once) = (parameter(atoms), joined(once));
            format!("{REPEATS}.flat_map(|{i}| {once}).collect::<Vec<u8>>()")
        }
        (once, false) => format!("{}.repeat(n)", once[0]),
    };
    if let [(atoms, true)] = parts {
        return repeated(atoms);
    }
    let part = |(atoms, repeats): &Part| {
        if *repeats { vec![repeated(atoms)] } else { slices(atoms, false) }
    };
    joined(parts.iter().flat_map(part).collect())
}

fn numbers(parts: &[Part]) -> String {
    let part = |(atoms, repeats): &Part| {
        let term = |atom: &Atom| {
            if let Atom::Number(term, _) = atom { Some(bare(*term, *repeats)) } else { None }
        };
        let (values, i) = (atoms.iter().filter_map(term).collect::<Vec<_>>(), parameter(atoms));
        let each = match (&values[..], repeats) {
            (_, false) => return format!("vec![{}]", values.join(", ")),
            ([only], _) if i == "_" => return format!("vec![{only}; n]"),
            ([only], _) if only == "i" => String::new(),
            ([only], _) => format!(".map(|i| {only})"),
            _ => format!(".flat_map(|{i}| [{}])", values.join(", ")),
        };
        format!("{REPEATS}{each}.collect::<Vec<u64>>()")
    };
    match parts {
        [] => "Vec::<u64>::new()".to_owned(),
        [only] => part(only),
        _ => format!("[{}].concat()", parts.iter().map(part).collect::<Vec<_>>().join(", ")),
    }
}
