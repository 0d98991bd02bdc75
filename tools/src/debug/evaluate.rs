//! Gives the value of an expression in one frame, and carries out assignments.
//!
//! The arithmetic is the machine's own, so a result is the one that the program would get.

use anyhow::{Context, Result, bail, ensure};
use multiprogs_compiler::{Binary, Expression, Unary};
use multiprogs_dat::{Op, Type, Words, truncate};
use multiprogs_vm::Str;

use super::query::Query;
use super::scope::Scope;
use super::value::{Variable, write};

impl Scope<'_> {
    pub fn evaluate(&self, text: &str) -> Result<Variable> {
        self.answer(&Query::parse(text)?)
    }

    /// The value of an expression, named as the user wrote it. It changes nothing.
    pub fn answer(&self, query: &Query) -> Result<Variable> {
        let value = Evaluator { scope: self, query }.value(&query.expression)?;
        Ok(Variable { name: query.text.clone(), ..value })
    }

    /// Whether a condition is true.
    pub fn holds(&self, query: &Query) -> Result<bool> {
        Evaluator { scope: self, query }.truth(&query.expression)
    }

    /// Carries out `PLACE = VALUE` or `PLACE += VALUE`, and gives what the place then holds.
    pub fn assign(&self, query: &Query) -> Result<Variable> {
        let Expression::Assign(operator, operands) = &query.expression else {
            bail!("expected PLACE = VALUE; a value with && or || in it needs parentheses");
        };
        let (evaluator, [place, value]) = (Evaluator { scope: self, query }, &**operands);
        let (place, value) = (evaluator.value(place)?, evaluator.value(value)?);
        match operator {
            Some(operator) => {
                self.store(&place, evaluator.binary(*operator, place.clone(), value)?)
            }
            None => self.store(&place, value),
        }
    }

    /// Writes a value to a variable of the same type, and gives that as it then is.
    pub fn store(&self, target: &Variable, value: Variable) -> Result<Variable> {
        let name = &target.name;
        let (_, value) = scalars(target.clone(), value)?;
        let ty = target.ty.or(value.ty).unwrap_or(Type::Float);
        let words = converted(&value, ty).with_context(|| {
            format!("{name} has the type {ty}, and the value has the type {}", type_of(&value))
        })?;
        let place = target.place.with_context(|| {
            format!("{name} is no variable, or is a local that an inner call has put aside")
        })?;
        write(self.vm, place, ty.width(), words);
        Ok(Variable { words, ..target.clone() })
    }
}

struct Evaluator<'a> {
    scope: &'a Scope<'a>,
    query: &'a Query,
}

impl Evaluator<'_> {
    fn value(&self, expression: &Expression) -> Result<Variable> {
        Ok(match expression {
            &Expression::Number(ty, words) => result(ty, words),
            Expression::String(text) => result(Type::String, [self.scope.vm.string(text)?.0, 0, 0]),
            Expression::Name(name) => match self.query.meaning(name) {
                (None, "__NULL__") => Variable::new("the value", None, [0; 3]),
                (progs, name) => self.scope.root(progs, name)?,
            },
            Expression::Unary(Unary::Not, operand) => float(!self.truth(operand)?),
            Expression::Unary(operator @ (Unary::Negate | Unary::Complement), operand) => {
                let operand = self.value(operand)?;
                let start = if *operator == Unary::Negate { 0.0 } else { -1.0 };
                let start = converted(&float(start), type_of(&operand)).unwrap_or_default();
                self.binary(Binary::Subtract, result(type_of(&operand), start), operand)?
            }
            Expression::Unary(..) => bail!("pointers cannot be made or followed here"),
            Expression::Binary(operator, operands) => match (operator, &**operands) {
                (Binary::And, [a, b]) => float(self.truth(a)? && self.truth(b)?),
                (Binary::Or, [a, b]) => float(self.truth(a)? || self.truth(b)?),
                (_, [a, b]) => self.binary(*operator, self.value(a)?, self.value(b)?)?,
            },
            Expression::Assign(..) => {
                bail!("this would change the program; use set, or == to compare")
            }
            Expression::Choice(parts) => {
                self.value(&parts[if self.truth(&parts[0])? { 1 } else { 2 }])?
            }
            Expression::Member(operands) => {
                self.member(&self.value(&operands[0])?, &operands[1])?
            }
            Expression::Index(operands) => {
                let index = truncate(self.number(&operands[1])?);
                self.scope.step(&self.value(&operands[0])?, &format!("[{index}]"))?
            }
            Expression::Vector(parts) => {
                let [x, y, z] = parts.each_ref().map(|part| self.number(part).map(f32::to_bits));
                result(Type::Vector, [x?, y?, z?])
            }
        })
    }

    /// A member, a component, a field by its name, or the field that a value stands for.
    fn member(&self, whole: &Variable, member: &Expression) -> Result<Variable> {
        let by_name = match member {
            Expression::Name(name) => self.scope.step(whole, &format!(".{name}")),
            _ => Err(anyhow::anyhow!("expected an entity and one of its fields")),
        };
        by_name.or_else(|error| {
            let field = self.value(member).ok().filter(|field| field.ty == Some(Type::Field));
            let (vm, offset) = (self.scope.vm, field.map(|field| field.words[0]));
            let field = vm.fields().into_iter().find(|field| Some(field.offset) == offset);
            let found = whole.as_entity(vm).zip(field);
            found.map(|(entity, field)| Variable::field(vm, entity, &field)).ok_or(error)
        })
    }

    fn number(&self, expression: &Expression) -> Result<f32> {
        let value = self.value(expression)?;
        let words = converted(&value, Type::Float).filter(|_| value.parts.is_empty());
        Ok(f32::from_bits(words.with_context(|| format!("{} is no number", value.name))?[0]))
    }

    fn truth(&self, expression: &Expression) -> Result<bool> {
        let (value, _) = scalars(self.value(expression)?, float(0.0))?;
        let not = match type_of(&value) {
            Type::String => return Ok(!self.scope.vm.text(Str(value.words[0])).is_empty()),
            Type::Float => Op::NotF,
            Type::Vector => Op::NotV,
            _ => Op::NotW,
        };
        Ok(not.eval(value.words, [0; 3])[0] == 0)
    }

    fn binary(&self, operator: Binary, a: Variable, b: Variable) -> Result<Variable> {
        use Type::{Float, Int, Vector};
        let (a, b) = scalars(a, b)?;
        let (left, right) = (type_of(&a), type_of(&b));
        let as_floats = |op: Op| {
            let [a, b] = [&a, &b].map(|it| converted(it, Float).unwrap_or(it.words));
            Some(result(if op.widths()[2] == 3 { Vector } else { Float }, op.eval(a, b)))
        };
        let outcome = match (left, operator, right) {
            (Int, _, Int) => numbers(operator, Int, a.words, b.words),
            (Float | Int, _, Float | Int) => {
                let [a, b] = [&a, &b].map(|it| converted(it, Float).unwrap_or(it.words));
                numbers(operator, Float, a, b)
            }
            (Vector, Binary::Add, Vector) => as_floats(Op::AddV),
            (Vector, Binary::Subtract, Vector) => as_floats(Op::SubV),
            (Vector, Binary::Multiply, Vector) => as_floats(Op::Dot),
            (Vector, Binary::Multiply, Float | Int) => as_floats(Op::MulVF),
            (Float | Int, Binary::Multiply, Vector) => as_floats(Op::MulFV),
            (Vector, Binary::Divide, Float | Int) => as_floats(Op::DivVF),
            (_, Binary::Equal | Binary::NotEqual, _) if left == right => {
                let text = |value: &Variable| self.scope.vm.text(Str(value.words[0])).to_vec();
                let is_equal = match left {
                    Type::String => text(&a) == text(&b),
                    Vector => Op::EqV.eval(a.words, b.words)[0] != 0,
                    _ => a.words[0] == b.words[0],
                };
                Some(float(is_equal == (operator == Binary::Equal)))
            }
            _ => None,
        };
        outcome.with_context(|| format!("this operator cannot combine {left} and {right}"))
    }
}

/// An operator on two floats or two ints.
fn numbers(operator: Binary, ty: Type, a: Words, b: Words) -> Option<Variable> {
    let apply = |operator, a, b| Some(numbers(operator, ty, a, b)?.words);
    let whole = |words| converted(&result(ty, words), Type::Int);
    let back = |words| converted(&result(Type::Int, words), ty);
    let pick = |float: Op, int: Op| if ty == Type::Int { int } else { float }.eval(a, b);
    let on_bits = |op: Op| back(op.eval(whole(a)?, whole(b)?));
    let words = match operator {
        Binary::Add => pick(Op::AddF, Op::AddI),
        Binary::Subtract => pick(Op::SubF, Op::SubI),
        Binary::Multiply => pick(Op::MulF, Op::MulI),
        Binary::Divide => pick(Op::DivF, Op::DivI),
        Binary::Less => pick(Op::LtF, Op::LtI),
        Binary::LessEqual => pick(Op::LeF, Op::LeI),
        Binary::Greater => pick(Op::GtF, Op::GtI),
        Binary::GreaterEqual => pick(Op::GeF, Op::GeI),
        Binary::Equal => pick(Op::EqF, Op::EqI),
        Binary::NotEqual => pick(Op::NeF, Op::NeI),
        Binary::BitAnd => on_bits(Op::BitAndI)?,
        Binary::BitOr => on_bits(Op::BitOrI)?,
        Binary::BitXor => on_bits(Op::BitXorI)?,
        Binary::ShiftLeft => on_bits(Op::ShiftLeftI)?,
        Binary::ShiftRight => on_bits(Op::ShiftRightI)?,
        Binary::BitClear => apply(Binary::Subtract, a, apply(Binary::BitAnd, a, b)?)?,
        Binary::Remainder => {
            let times = back(whole(apply(Binary::Divide, a, b)?)?)?;
            apply(Binary::Subtract, a, apply(Binary::Multiply, b, times)?)?
        }
        _ => return None,
    };
    Some(result(ty, words))
}

/// Refuses arrays and structs. A value of unknown type takes that of the other.
fn scalars(a: Variable, b: Variable) -> Result<(Variable, Variable)> {
    for value in [&a, &b] {
        ensure!(
            value.parts.is_empty(),
            "{} is an array or struct; name one part of it",
            value.name
        );
    }
    let scalar = |ty: Option<Type>| ty.filter(|&ty| ty != Type::Vector);
    let (left, right) = (a.ty.or(scalar(b.ty)), b.ty.or(scalar(a.ty)));
    Ok((Variable { ty: left, ..a }, Variable { ty: right, ..b }))
}

/// A value's words as another type, if QuakeC converts it to that unasked.
fn converted(value: &Variable, to: Type) -> Option<Words> {
    match (type_of(value), to) {
        (Type::Int, Type::Float) => Some(Op::IntToFloat.eval(value.words, [0; 3])),
        (Type::Float, Type::Int) => Some(Op::FloatToInt.eval(value.words, [0; 3])),
        (from, _) => (from == to).then_some(value.words),
    }
}

fn type_of(value: &Variable) -> Type {
    value.ty.unwrap_or(Type::Float)
}

fn result(ty: Type, words: Words) -> Variable {
    Variable::new("the value", Some(ty), words)
}

fn float(value: impl Into<f32>) -> Variable {
    result(Type::Float, [value.into().to_bits(), 0, 0])
}
