//! One expression on its own, for a debugger to evaluate. No name in it is looked up.

use std::path::Path;

use multiprogs_dat::{Type, Words};

use crate::lexer::{Literal, vector_value};
use crate::names::Names;
use crate::preprocess::Preprocessor;
use crate::syntax::{Binary, ExprId, ExprKind, Tree, Unary};
use crate::{Memory, Options, Session, Severity, parser};

/// Keeps the parser's recursion, and that of whoever walks the result, within any thread's stack.
const MAX_BYTES: usize = 1000;

/// The syntax of an expression that calls nothing.
#[derive(Clone, Debug, PartialEq)]
pub enum Expression {
    /// A float, an int or a vector.
    Number(Type, Words),
    /// A string literal, with its escapes resolved.
    String(Vec<u8>),
    /// A variable, a constant or a function.
    Name(String),
    /// `-a`
    Unary(Unary, Box<Expression>),
    /// `a + b`
    Binary(Binary, Box<[Expression; 2]>),
    /// `a = b`, or with an operator `a += b`.
    Assign(Option<Binary>, Box<[Expression; 2]>),
    /// `a ? b : c`
    Choice(Box<[Expression; 3]>),
    /// `a.b`, where `b` is a name or gives a field.
    Member(Box<[Expression; 2]>),
    /// `a[b]`
    Index(Box<[Expression; 2]>),
    /// `[x, y, z]`
    Vector(Box<[Expression; 3]>),
}

impl Expression {
    /// Parses all of `text`, with the compiler's own grammar. An `Err` says what is wrong.
    pub fn parse(text: &str) -> Result<Expression, String> {
        if text.len() > MAX_BYTES {
            return Err(format!("an expression may have at most {MAX_BYTES} bytes"));
        }
        // On one line, it cannot both define a macro and use it.
        let (name, text) = ("expression.qc", text.replace(['\n', '\r'], " "));
        let (files, options) = (Memory(&[(name, text.as_bytes())]), Options::default());
        let mut session = Session::new(Path::new(name));
        let mut tokens = Preprocessor::new(&mut session, Path::new(name), &files, &options);
        let parsed = parser::parse_expression(&mut tokens);
        let Session { mut report, sources, names, project, .. } = session;
        let diagnostics = report.finish(&sources, &project, &options.warnings);
        match (diagnostics.into_iter().find(|it| it.severity == Severity::Error), parsed) {
            (None, Some((tree, root))) => convert(&tree, &names, root),
            (error, _) => Err(error.map(|error| error.message).unwrap_or_default()),
        }
    }
}

fn convert(tree: &Tree, names: &Names, id: ExprId) -> Result<Expression, String> {
    let one = |id| convert(tree, names, id);
    let two = |a, b| Ok::<_, String>(Box::new([one(a)?, one(b)?]));
    let three = |a, b, c| Ok::<_, String>(Box::new([one(a)?, one(b)?, one(c)?]));
    let float = |value: f32| Expression::Number(Type::Float, [value.to_bits(), 0, 0]);
    Ok(match tree.exprs[id].kind {
        ExprKind::Literal(Literal::Float(value)) => float(value),
        ExprKind::Literal(Literal::Whole(value)) => float(value as f32),
        ExprKind::Literal(Literal::Int(int)) => Expression::Number(Type::Int, [int as u32, 0, 0]),
        ExprKind::Literal(Literal::Vector(bytes)) => {
            Expression::Number(Type::Vector, vector_value(names, bytes).map(f32::to_bits))
        }
        ExprKind::Literal(Literal::String(text)) => Expression::String(names.bytes(text).to_vec()),
        ExprKind::Name(name) => Expression::Name(names.show(name).to_string()),
        ExprKind::Scoped(scope, name) => {
            Expression::Name(format!("{}::{}", names.show(scope), names.show(name)))
        }
        ExprKind::Unary(operator, a) => Expression::Unary(operator, Box::new(one(a)?)),
        ExprKind::Binary(operator, a, b) => Expression::Binary(operator, two(a, b)?),
        ExprKind::Assign(operator, a, b) => Expression::Assign(operator, two(a, b)?),
        ExprKind::Step { operator, place, .. } => {
            Expression::Assign(Some(operator), Box::new([one(place)?, float(1.0)]))
        }
        ExprKind::Choice(a, b, c) => Expression::Choice(three(a, b, c)?),
        ExprKind::Member(a, b) => Expression::Member(two(a, b)?),
        ExprKind::Index(a, b) => Expression::Index(two(a, b)?),
        ExprKind::Vector(list) => match tree.expr_lists[list] {
            [x, y, z] => Expression::Vector(three(x, y, z)?),
            _ => return Err("a vector has three components".into()),
        },
        ExprKind::Call(..) => return Err("no function can be called here".into()),
        _ => return Err("casts and lists cannot be used here".into()),
    })
}
