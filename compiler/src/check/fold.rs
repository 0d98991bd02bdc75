//! Calls of the mathematical builtins where a constant is required, as in `const float N = floor(X);`.
//!
//! Anywhere else the call is made, so that an addon can hook it.

use multiprogs_dat::truncate;

use super::Checker;
use crate::program::{Constant, ExprId};
use crate::source::Span;
use crate::types::FLOAT;

impl Checker<'_> {
    pub(super) fn folded_call(
        &mut self,
        callee: ExprId,
        arguments: &[ExprId],
        span: Span,
    ) -> Option<ExprId> {
        let names = &self.session.names;
        let name = names.bytes(self.program.functions[self.direct_function(callee)?].name.symbol);
        let constants: Vec<_> =
            arguments.iter().map(|&argument| self.known(argument)).collect::<Option<_>>()?;
        let value = match (name, &constants[..]) {
            (b"strlen", &[Constant::String(text)]) => names.bytes(text).len() as f32,
            (b"stof", &[Constant::String(text)]) => names.show(text).trim().parse().ok()?,
            _ if arguments.iter().all(|&argument| self.type_of(argument) == FLOAT) => {
                let numbers =
                    constants.iter().map(|constant| Some(f32::from_bits(constant.words()?[0])));
                calculate(name, &numbers.collect::<Option<Vec<_>>>()?)?
            }
            _ => return None,
        };
        Some(self.number(value, FLOAT, span))
    }
}

fn calculate(name: &[u8], arguments: &[f32]) -> Option<f32> {
    Some(match (name, arguments) {
        (b"floor", &[x]) => libm::floorf(x),
        (b"ceil", &[x]) => libm::ceilf(x),
        (b"fabs", &[x]) => x.abs(),
        (b"sqrt", &[x]) => libm::sqrtf(x),
        (b"sin", &[x]) => libm::sinf(x),
        (b"cos", &[x]) => libm::cosf(x),
        (b"log", &[x]) => libm::logf(x),
        (b"pow", &[x, y]) => libm::powf(x, y),
        (b"min", &[x, y]) => x.min(y),
        (b"max", &[x, y]) => x.max(y),
        (b"mod", &[x, y]) => truncate(x).checked_rem(truncate(y))? as f32,
        (b"bitshift", &[x, y]) if y < 0.0 => truncate(x).wrapping_shr(-y as u32) as f32,
        (b"bitshift", &[x, y]) => truncate(x).wrapping_shl(y as u32) as f32,
        _ => return None,
    })
}
