//! The grammar of models.
//!
//! ```text
//! sum     = product (("+" | "-") product)*
//! product = term (("*" | "/") term)*
//! term    = "-"? factor factor*                  side by side: `n log n`, `2n`
//! factor  = atom "!"* ("^" "-"? factor)?
//! atom    = number | variable | "(" sum ")" | function ("^" atom)? argument
//! ```

use std::f64::consts::E;
use std::ops::Range;

use super::{Binary, Expr, ModelError, Role, Unary};

/// Far more than any real model has; it bounds the parser's recursion.
const MOST_TOKENS: usize = 200;

const SUPERSCRIPTS: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹";

const FUNCTIONS: [(&str, Token); 14] = [
    ("nat.log2", Token::Function(Unary::Log { base: 2.0 })),
    ("log10", Token::Function(Unary::Log { base: 10.0 })),
    ("log_2", Token::Function(Unary::Log { base: 2.0 })),
    ("log₂", Token::Function(Unary::Log { base: 2.0 })),
    ("log2", Token::Function(Unary::Log { base: 2.0 })),
    ("log", Token::Function(Unary::Log { base: 2.0 })),
    ("lg", Token::Function(Unary::Log { base: 2.0 })),
    ("ln", Token::Function(Unary::Log { base: E })),
    ("sqrt", Token::Function(Unary::Sqrt)),
    ("√", Token::Function(Unary::Sqrt)),
    ("min", Token::Choice(Binary::Min)),
    ("max", Token::Choice(Binary::Max)),
    ("**", Token::Symbol('^')),
    ("theta", Token::Order),
];

#[derive(Debug, Clone, Copy, PartialEq)]
enum Token {
    Number(f64),
    Variable(Role),
    Function(Unary),
    Choice(Binary),
    /// The `O` of `O(n)`, which changes nothing.
    Order,
    Symbol(char),
}

type Parsed<T> = Result<T, ModelError>;

pub fn parse(text: &str, variables: &[(&str, Role)]) -> Parsed<Expr> {
    let variables: Vec<_> =
        variables.iter().map(|&(name, role)| (name, Token::Variable(role))).collect();
    let mut parser = Parser { tokens: tokens(text, &variables)?, next: 0, end: text.len() };
    let expr = parser.sum()?;
    match parser.peek() {
        None => Ok(expr),
        Some(_) => Err(parser.expected("an operator or the end of the model")),
    }
}

fn tokens(text: &str, variables: &[(&str, Token)]) -> Parsed<Vec<(Token, Range<usize>)>> {
    let mut tokens = Vec::new();
    let mut at = 0;
    while let Some(c) = text[at..].chars().next() {
        let rest = &text[at..];
        let run_of =
            |test: fn(char) -> bool| &rest[..rest.find(|c| !test(c)).unwrap_or(rest.len())];
        let mut length = c.len_utf8();
        let token = if c.is_whitespace() {
            at += length;
            continue;
        } else if let Some((word, token)) = longest_word(rest, variables) {
            length = word.len();
            token
        } else if c.is_ascii_digit() || c == '.' {
            length = number_length(rest);
            Token::Number(rest[..length].parse().map_err(|_| ModelError {
                message: format!("`{}` is not a number", &rest[..length]),
                help: "write numbers like `2` or `1.585`".to_owned(),
                bytes: at..at + length,
            })?)
        } else if SUPERSCRIPTS.contains(c) {
            let raised = run_of(|c| SUPERSCRIPTS.contains(c));
            let digits = raised.chars().filter_map(|c| SUPERSCRIPTS.chars().position(|s| s == c));
            length = raised.len();
            tokens.push((Token::Symbol('^'), at..at + length));
            Token::Number(digits.fold(0.0, |value, digit| value * 10.0 + digit as f64))
        } else {
            match c {
                'ⁿ' if let Some((_, n)) = longest_word("n", variables) => {
                    tokens.push((Token::Symbol('^'), at..at + length));
                    n
                }
                'O' | 'o' | 'Θ' | 'θ' | '𝒪' if rest[length..].trim_start().starts_with('(') => {
                    Token::Order
                }
                '·' | '⋅' | '×' => Token::Symbol('*'),
                '−' => Token::Symbol('-'),
                '{' => Token::Symbol('('),
                '}' => Token::Symbol(')'),
                '+' | '-' | '*' | '/' | '^' | '!' | '(' | ')' | ',' => Token::Symbol(c),
                _ => return Err(unknown(text, at..at + length, variables)),
            }
        };
        tokens.push((token, at..at + length));
        at += length;
        if tokens.len() > MOST_TOKENS {
            return Err(ModelError {
                message: format!("this model has more than {MOST_TOKENS} parts"),
                help: "keep only the fastest-growing terms".to_owned(),
                bytes: at - length..at,
            });
        }
    }
    Ok(tokens)
}

/// Words need no space between them (`nlogn`), so the longest match wins. Letter case matters
/// only between variables that differ in nothing else.
fn longest_word<'a>(rest: &str, variables: &[(&'a str, Token)]) -> Option<(&'a str, Token)> {
    let starts = |word: &str| rest.get(..word.len()).is_some_and(|s| s.eq_ignore_ascii_case(word));
    let words = FUNCTIONS.iter().chain(variables).filter(|(word, _)| starts(word));
    words.max_by_key(|(word, _)| (word.len(), rest.starts_with(word))).copied()
}

fn number_length(rest: &str) -> usize {
    let digits = |s: &str| s.bytes().take_while(|b| b.is_ascii_digit() || *b == b'.').count();
    let mantissa = digits(rest);
    match rest[mantissa..].strip_prefix(['e', 'E']).map(digits) {
        Some(exponent @ 1..) => mantissa + 1 + exponent,
        _ => mantissa,
    }
}

fn unknown(text: &str, bytes: Range<usize>, variables: &[(&str, Token)]) -> ModelError {
    let in_word = |c: char| c.is_alphabetic() || c == '_';
    if !text[bytes.clone()].starts_with(in_word) {
        return ModelError {
            message: format!("`{}` has no meaning in a model", &text[bytes.clone()]),
            help: "the operators are `+ - * / ^ !`".to_owned(),
            bytes,
        };
    }
    let start = text[..bytes.start].trim_end_matches(in_word).len();
    let end = text.len() - text[bytes.end..].trim_start_matches(in_word).len();
    let word = &text[start..end];
    let names: Vec<_> = variables.iter().map(|(name, _)| format!("`{name}`")).collect();
    ModelError {
        message: format!("`{word}` is neither a size variable nor a function"),
        help: format!(
            "a model may use {}, log, ln, sqrt, min and max, as in `n log n`; \
             declare further variables with `params = {{ n = 1000, {word} = 16 }}`",
            names.join(", ")
        ),
        bytes: start..end,
    }
}

struct Parser {
    tokens: Vec<(Token, Range<usize>)>,
    next: usize,
    end: usize,
}

fn binary(op: Binary, left: Expr, right: Expr) -> Expr {
    Expr::Binary(op, Box::new(left), Box::new(right))
}

fn unary(op: Unary, operand: Expr) -> Expr {
    Expr::Unary(op, Box::new(operand))
}

impl Parser {
    fn peek(&self) -> Option<Token> {
        self.tokens.get(self.next).map(|(token, _)| *token)
    }

    fn eat(&mut self, symbol: char) -> bool {
        let found = self.peek() == Some(Token::Symbol(symbol));
        self.next += usize::from(found);
        found
    }

    fn require(&mut self, symbol: char) -> Parsed<()> {
        if self.eat(symbol) { Ok(()) } else { Err(self.expected(&format!("`{symbol}`"))) }
    }

    fn expected(&self, what: &str) -> ModelError {
        ModelError {
            message: format!("expected {what}"),
            help: "models look like `n`, `n log n`, `n^2`, `sqrt(n)`, `2^n` or `n!`".to_owned(),
            bytes: self.tokens.get(self.next).map_or(self.end..self.end, |(_, at)| at.clone()),
        }
    }

    fn sum(&mut self) -> Parsed<Expr> {
        self.chain([('+', Binary::Add), ('-', Binary::Subtract)], Self::product)
    }

    fn product(&mut self) -> Parsed<Expr> {
        self.chain([('*', Binary::Multiply), ('/', Binary::Divide)], Self::term)
    }

    fn chain(
        &mut self,
        operators: [(char, Binary); 2],
        operand: fn(&mut Self) -> Parsed<Expr>,
    ) -> Parsed<Expr> {
        let mut expr = operand(self)?;
        while let Some(&(_, op)) = operators.iter().find(|(symbol, _)| self.eat(*symbol)) {
            expr = binary(op, expr, operand(self)?);
        }
        Ok(expr)
    }

    fn term(&mut self) -> Parsed<Expr> {
        let mut expr = self.signed_factor()?;
        loop {
            match self.peek() {
                // `n2` and `n 2` are more likely a power that lost its `^` than a product.
                Some(Token::Number(_)) if !self.number_is_a_base() => {
                    return Err(self.expected("`^` or `*` before this number"));
                }
                None => return Ok(expr),
                Some(Token::Symbol(symbol)) if symbol != '(' => return Ok(expr),
                Some(_) => expr = binary(Binary::Multiply, expr, self.factor()?),
            }
        }
    }

    fn number_is_a_base(&self) -> bool {
        matches!(self.tokens.get(self.next + 1), Some((Token::Symbol('^'), _)))
    }

    fn signed_factor(&mut self) -> Parsed<Expr> {
        if self.eat('-') { Ok(unary(Unary::Negate, self.factor()?)) } else { self.factor() }
    }

    fn factor(&mut self) -> Parsed<Expr> {
        let mut expr = self.atom()?;
        while self.eat('!') {
            expr = unary(Unary::Factorial, expr);
        }
        if self.eat('^') {
            expr = binary(Binary::Power, expr, self.signed_factor()?);
        }
        Ok(expr)
    }

    fn atom(&mut self) -> Parsed<Expr> {
        let token = match self.peek() {
            Some(token) if token == Token::Symbol('(') || !matches!(token, Token::Symbol(_)) => {
                token
            }
            _ => return Err(self.expected("a number, a variable, a function or `(`")),
        };
        self.next += 1;
        match token {
            Token::Number(value) => Ok(Expr::Number(value)),
            Token::Variable(Role::Rests(value)) => Ok(Expr::Number(value as f64)),
            Token::Variable(Role::Beside(part)) => Ok(Expr::Beside(part)),
            Token::Variable(Role::Climbs) => Ok(Expr::Size),
            Token::Order => self.atom(),
            Token::Function(op) => self.application(op),
            Token::Choice(op) => {
                self.require('(')?;
                let mut expr = self.sum()?;
                self.require(',')?;
                loop {
                    expr = binary(op, expr, self.sum()?);
                    if !self.eat(',') {
                        return self.require(')').map(|()| expr);
                    }
                }
            }
            Token::Symbol(_) => {
                let expr = self.sum()?;
                self.require(')').map(|()| expr)
            }
        }
    }

    /// `log(n)^2` and `log^2 n` square the logarithm; `log n^2` takes the logarithm of a square.
    fn application(&mut self, op: Unary) -> Parsed<Expr> {
        let exponent = if self.eat('^') { Some(self.atom()?) } else { None };
        let bracketed = self.peek() == Some(Token::Symbol('('));
        let applied = unary(op, if bracketed { self.atom()? } else { self.factor()? });
        Ok(match exponent {
            Some(exponent) => binary(Binary::Power, applied, exponent),
            None => applied,
        })
    }
}
