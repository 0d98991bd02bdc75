//! The values that a case expects, and those that a match has.

use std::fmt::{self, Display};

use glam::Vec3;
use multiprogs_game::Game;
use multiprogs_sim::Events;
use multiprogs_vm::{Entity, Type, Variant};
use serde::Deserialize;

/// How far a vector may be from one that is given plainly: what the network rounds a position to.
const GRAIN: f32 = 0.125;

#[derive(Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected a number, a string, true, false, [x, y, z], \
        or a table of `near` and `by`, of `min` and `max`, of `has`, of `lacks` or of `not`"
)]
pub enum Wanted {
    Truth(bool),
    Exactly(Amount),
    /// A string's text, a function's name, or what an entity is called.
    Text(String),
    Near {
        near: Amount,
        by: f32,
    },
    Between {
        min: Amount,
        max: Amount,
    },
    AtLeast {
        min: Amount,
    },
    AtMost {
        max: Amount,
    },
    Has {
        has: u32,
    },
    Lacks {
        lacks: u32,
    },
    Not {
        not: Box<Wanted>,
    },
}

#[derive(Clone, Copy, Deserialize)]
#[serde(untagged)]
pub enum Amount {
    Number(f64),
    Vector([f32; 3]),
}

pub enum Seen {
    Number(f64),
    Vector(Vec3),
    Text(String),
    /// With words that describe it.
    Entity(Entity, String),
}

impl Seen {
    pub fn of(ty: Type, value: Variant, game: &Game, events: &Events) -> Seen {
        let (vm, fields) = (game.vm(), &game.fields);
        match ty {
            // By way of its shortest decimal, so that the float 0.1 is the 0.1 of a case.
            Type::Float => Seen::Number(value.get::<f32>().to_string().parse().unwrap_or(f64::NAN)),
            Type::Vector => Seen::Vector(Vec3::from_array(value.get())),
            Type::String => Seen::Text(events.text(&vm.text(value.get()))),
            Type::Function => Seen::Text(vm.function_name(value.get()).unwrap_or_default()),
            Type::Entity => {
                let names = [fields.netname, fields.classname];
                let mut names =
                    names.iter().map(|&name| events.text(&vm.text(vm.load(value.get(), name))));
                let name = names.find(|name| !name.is_empty()).unwrap_or_default();
                Seen::Entity(value.get(), format!("{} {name}", game.describe_value(ty, value)))
            }
            _ => Seen::Number(value.get::<i32>().into()),
        }
    }
}

impl Wanted {
    pub fn fits(&self, seen: &Seen, game: &Game) -> bool {
        self.judge(seen, game) == Some(true)
    }

    /// `None` if the two are of different kinds, which not even `not` lets pass.
    fn judge(&self, seen: &Seen, game: &Game) -> Option<bool> {
        Some(match (self, seen) {
            (Wanted::Truth(truth), Seen::Number(number)) => *truth == (*number != 0.0),
            (Wanted::Truth(truth), Seen::Vector(vector)) => *truth == (*vector != Vec3::ZERO),
            (Wanted::Truth(truth), Seen::Text(text)) => *truth != text.is_empty(),
            (Wanted::Truth(truth), Seen::Entity(entity, _)) => *truth == (*entity != Entity::WORLD),
            (Wanted::Text(wanted), Seen::Text(text)) => wanted == text,
            (Wanted::Text(who), Seen::Entity(entity, _)) => {
                game.find_entity(who.as_bytes())? == *entity
            }
            (Wanted::Exactly(amount), Seen::Vector(_)) => amount.distance(seen)? <= GRAIN.into(),
            (Wanted::Exactly(amount), _) => amount.distance(seen)? == 0.0,
            (Wanted::Near { near, by }, _) => near.distance(seen)? <= (*by).into(),
            (Wanted::Between { min, max }, _) => min.is_below(seen)? && max.is_above(seen)?,
            (Wanted::AtLeast { min }, _) => min.is_below(seen)?,
            (Wanted::AtMost { max }, _) => max.is_above(seen)?,
            (Wanted::Has { has }, Seen::Number(bits)) => *bits as i64 as u32 & has == *has,
            (Wanted::Lacks { lacks }, Seen::Number(bits)) => *bits as i64 as u32 & lacks == 0,
            (Wanted::Not { not }, _) => !not.judge(seen, game)?,
            _ => return None,
        })
    }
}

impl Amount {
    /// By how much what is seen exceeds this, along each axis.
    fn excess(self, seen: &Seen) -> Option<Vec<f64>> {
        match (self, seen) {
            (Amount::Number(amount), Seen::Number(seen)) => Some(vec![seen - amount]),
            (Amount::Vector(amount), Seen::Vector(seen)) => {
                Some((seen - Vec3::from(amount)).to_array().map(f64::from).into())
            }
            _ => None,
        }
    }

    fn distance(self, seen: &Seen) -> Option<f64> {
        Some(self.excess(seen)?.iter().map(|part| part * part).sum::<f64>().sqrt())
    }

    fn is_below(self, seen: &Seen) -> Option<bool> {
        Some(self.excess(seen)?.iter().all(|&part| part >= 0.0))
    }

    fn is_above(self, seen: &Seen) -> Option<bool> {
        Some(self.excess(seen)?.iter().all(|&part| part <= 0.0))
    }
}

impl Display for Wanted {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Wanted::Truth(truth) => write!(out, "{truth}"),
            Wanted::Exactly(amount) => write!(out, "{amount}"),
            Wanted::Text(text) => write!(out, "{text:?}"),
            Wanted::Near { near, by } => write!(out, "within {by} of {near}"),
            Wanted::Between { min, max } => write!(out, "from {min} to {max}"),
            Wanted::AtLeast { min } => write!(out, "at least {min}"),
            Wanted::AtMost { max } => write!(out, "at most {max}"),
            Wanted::Has { has } => write!(out, "all of the bits of {has}"),
            Wanted::Lacks { lacks } => write!(out, "none of the bits of {lacks}"),
            Wanted::Not { not } => write!(out, "not {not}"),
        }
    }
}

impl Display for Amount {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Amount::Number(number) => write!(out, "{number}"),
            Amount::Vector(vector) => write!(out, "{}", Vec3::from(*vector)),
        }
    }
}

impl Display for Seen {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Seen::Number(number) => write!(out, "{number}"),
            Seen::Vector(vector) => write!(out, "{vector}"),
            Seen::Text(text) => write!(out, "{text:?}"),
            Seen::Entity(_, description) => write!(out, "{}", description.trim_end()),
        }
    }
}
