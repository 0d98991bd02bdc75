//! Shows the words of a progs as QuakeC's numbers.

use crate::{Type, Words};

/// Strings, entities, functions, fields and small ints all read as denormal floats.
pub fn looks_like_float(word: u32) -> bool {
    !f32::from_bits(word).is_subnormal()
}

/// A value that needs no table to read. A float has as many digits as tell it from its neighbours.
pub fn number_text(ty: Option<Type>, value: Words) -> String {
    let [x, y, z] = value.map(|word| {
        let float = f32::from_bits(word);
        let is_extreme = float != 0.0 && !(1e-6..1e12).contains(&float.abs());
        std::fmt::from_fn(move |f| match is_extreme {
            true => write!(f, "{float:e}"),
            false => write!(f, "{float}"),
        })
    });
    match ty {
        Some(Type::Vector) => format!("'{x} {y} {z}'"),
        Some(Type::Int) => format!("{}i", value[0] as i32),
        Some(Type::Float) => x.to_string(),
        None if looks_like_float(value[0]) => x.to_string(),
        _ => format!("{:#x}", value[0]),
    }
}
