//! The header's numbers for settings and types.

use multiprogs_vm::{Config, EngineKind, Fault, Type};

const ENGINES: [EngineKind; 3] = [EngineKind::Reference, EngineKind::Fast, EngineKind::Jit];

/// `mp_setting`.
#[repr(C)]
pub struct Setting {
    key: u32,
    value: u64,
}

pub fn config(settings: &[Setting]) -> Result<Config, Fault> {
    let mut config = Config::default();
    for &Setting { key, value } in settings {
        let out_of_range = || Fault::host(format!("{value} is out of range for setting {key}"));
        let small = || u32::try_from(value).map_err(|_| out_of_range());
        match key {
            1 => config.engine = *ENGINES.get(small()? as usize).ok_or_else(out_of_range)?,
            2 => config.budget = value,
            3 => config.isolate = value != 0,
            4 => config.seed = value,
            5 => config.global_words = small()?,
            6 => config.field_headroom = small()?,
            7 => config.entity_words = small()?,
            8 => config.max_entities = small()?,
            9 => config.string_bytes = value.try_into().map_err(|_| out_of_range())?,
            _ => return Err(Fault::host(format!("there is no setting {key}"))),
        }
    }
    Ok(config)
}

/// The type that an `mp_type` stands for.
pub fn value_type(number: u32) -> Result<Type, Fault> {
    match number {
        1 => Ok(Type::String),
        2 => Ok(Type::Float),
        3 => Ok(Type::Vector),
        4 => Ok(Type::Entity),
        6 => Ok(Type::Function),
        8 => Ok(Type::Int),
        _ => Err(Fault::host(format!("{number} is not an mp_type"))),
    }
}
