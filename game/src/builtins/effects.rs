//! Other engines' builtins for sights. Each becomes the nearest temporary entity that every client
//! can show, or nothing.

use std::cell::RefCell;

use bstr::ByteSlice;
use glam::Vec3;
use multiprogs_vm::{Call, Entity, Family, Fault, Text, Vector, Vm};

use super::table::{Int, Optional, Table, Variadic};
use crate::game::Phase;
use crate::{Datum, Destination, Game, Message};

/// The byte that starts a temporary entity, in both protocols.
const TEMP_ENTITY: i32 = 23;
/// The ranges of `multicast`: those who may hear a place, and those who may see it.
const HEARING: i32 = 1;
const SIGHT: i32 = 2;
/// The colours in which NetQuake's particles are blood, and blood from lightning.
const BLOOD_COLOR: i32 = 73;
const LIGHTNING_COLOR: i32 = 225;
/// This many particles are an explosion.
const EXPLOSION_COUNT: i32 = 255;
const MAX_NAMED_EFFECTS: usize = 4096;

/// A temporary entity at one point, by its number in QuakeWorld.
#[derive(Clone, Copy, PartialEq)]
enum Sight {
    Spike,
    SuperSpike,
    Gunshot,
    Explosion,
    TarExplosion,
    WizardSpike = 7,
    KnightSpike,
    LavaSplash = 10,
    Teleport,
    Blood,
    LightningBlood,
}

use Sight::*;

/// The builtins whose first argument is the point.
const POINTS: [(u32, &str, Sight); 19] = [
    (219, "te_lightningblood", LightningBlood),
    (405, "te_blood", Blood),
    (407, "te_explosionrgb", Explosion),
    (411, "te_spark", Gunshot),
    (412, "te_gunshotquad", Gunshot),
    (413, "te_spikequad", Spike),
    (414, "te_superspikequad", SuperSpike),
    (415, "te_explosionquad", Explosion),
    (419, "te_spike", Spike),
    (420, "te_superspike", SuperSpike),
    (421, "te_explosion", Explosion),
    (422, "te_tarexplosion", TarExplosion),
    (423, "te_wizspike", WizardSpike),
    (424, "te_knightspike", KnightSpike),
    (425, "te_lavasplash", LavaSplash),
    (426, "te_teleport", Teleport),
    (427, "te_explosion2", Explosion),
    (433, "te_plasmaburn", Gunshot),
    (457, "te_flamejet", LightningBlood),
];

/// Those whose second argument, if there is one, is a count.
const COUNTED: [(u32, &str, Sight); 2] = [(239, "te_bloodqw", Blood), (418, "te_gunshot", Gunshot)];

/// The builtins for beams, each with its temporary entity in NetQuake and in QuakeWorld.
const BEAMS: [(u32, &str, [i32; 2]); 4] = [
    (428, "te_lightning1", [5, 5]),
    (429, "te_lightning2", [6, 6]),
    (430, "te_lightning3", [9, 9]),
    (431, "te_beam", [13, 5]),
];

/// Nothing that every client can show looks like these.
const UNSEEN: [(u32, &str); 12] = [
    (215, "particle2"),
    (216, "particle3"),
    (217, "particle4"),
    (336, "trailparticles"),
    (404, "effect"),
    (408, "te_particlecube"),
    (409, "te_particlerain"),
    (410, "te_particlesnow"),
    (416, "te_smallflash"),
    (417, "te_customflash"),
    (502, "boxparticles"),
    (0, "te_muzzleflash"),
];

/// What a particle effect becomes if its name holds one of these words. The first that fits counts.
const LIKENESSES: [(&str, Sight); 12] = [
    ("tarexplosion", TarExplosion),
    ("explosion", Explosion),
    ("lightningblood", LightningBlood),
    ("blood", Blood),
    ("wizspike", WizardSpike),
    ("knightspike", KnightSpike),
    ("superspike", SuperSpike),
    ("spike", Spike),
    ("gunshot", Gunshot),
    ("spark", Gunshot),
    ("lavasplash", LavaSplash),
    ("teleport", Teleport),
];

/// The names that `particleeffectnum` has numbered, from 1, each with what stands in for it.
#[derive(Default)]
pub struct NamedEffects(RefCell<Vec<(Text, Option<Sight>)>>);

pub fn define(table: &Table) {
    table.in_world(48, "particle", Variadic(particles));
    for (number, name, sight) in POINTS {
        table.define(number, name, move |game: &Game, at: Vector| show(game, sight, at, 1));
    }
    for (number, name, sight) in COUNTED {
        table.define(number, name, move |game: &Game, at: Vector, count: Optional<Int>| {
            show(game, sight, at, count.0.map_or(1, |count| count.0))
        });
    }
    table.define(406, "te_bloodshower", |game: &Game, low: Vector, high: Vector| {
        show(game, Blood, Vec3::from(low).midpoint(high.into()).into(), 1)
    });
    for (number, name, kinds) in BEAMS {
        let kind = kinds[usize::from(table.family == Family::QuakeWorld)];
        table.define(
            number,
            name,
            move |game: &Game, owner: Entity, start: Vector, end: Vector| {
                send(game, kind, Some(Datum::Entity(owner)), &[start, end], HEARING)
            },
        );
    }
    for (number, name) in UNSEEN {
        table.vm.define(number, name, |_: &Vm| ());
    }
    table.define(335, "particleeffectnum", number_effect);
    table.define(337, "pointparticles", |game: &Game, Int(number): Int, at: Vector| {
        let index = Int(number.wrapping_sub(1)).index();
        let sight = game.builtins.effects.0.borrow().get(index).and_then(|effect| effect.1);
        sight.map_or(Ok(()), |sight| show(game, sight, at, 1))
    });
}

fn number_effect(game: &Game, name: Text) -> f32 {
    let mut effects = game.builtins.effects.0.borrow_mut();
    game.vm.charge(effects.len() as u64 / 4);
    if let Some(index) = effects.iter().position(|(known, _)| known.eq_ignore_ascii_case(&name)) {
        return (index + 1) as f32;
    }
    if effects.len() == MAX_NAMED_EFFECTS {
        return 0.0;
    }
    let lower = name.to_ascii_lowercase();
    let likeness = LIKENESSES.iter().find(|(word, _)| lower.contains_str(word));
    effects.push((name, likeness.map(|&(_, sight)| sight)));
    effects.len() as f32
}

/// QuakeWorld has no particles. mvdsv takes a temporary entity and its count as further arguments,
/// and without those knows the three uses that id made of them.
fn particles(game: &Game, call: &Call) -> Result<(), Fault> {
    let (origin, direction) = (call.arg(0), call.arg(1));
    let (Int(color), Int(count)) = (call.get(2)?, call.get(3)?);
    if game.family() == Family::NetQuake {
        return game.engine.send(game, Message::Particles { origin, direction, color, count });
    }
    let sight = match call.get::<Optional<Int>>(4)?.0 {
        Some(Int(kind)) => {
            [Explosion, LightningBlood, Blood, Gunshot].into_iter().find(|&it| it as i32 == kind)
        }
        None if count == EXPLOSION_COUNT => Some(Explosion),
        None if color == BLOOD_COLOR => Some(Blood),
        None => (color == LIGHTNING_COLOR).then_some(LightningBlood),
    };
    let count = call.get::<Optional<Int>>(5)?.0.map_or(1, |count| count.0);
    sight.map_or(Ok(()), |sight| send_point(game, sight, origin, count, SIGHT))
}

fn show(game: &Game, sight: Sight, origin: Vector, count: i32) -> Result<(), Fault> {
    let color = match (sight, game.family()) {
        (Blood, Family::NetQuake) => BLOOD_COLOR,
        (LightningBlood, Family::NetQuake) => LIGHTNING_COLOR,
        _ => return send_point(game, sight, origin, count, HEARING),
    };
    if game.phase.get() == Phase::Init {
        return Ok(());
    }
    game.engine.send(game, Message::Particles { origin, direction: [0.0; 3], color, count: 20 })
}

fn send_point(game: &Game, sight: Sight, at: Vector, count: i32, range: i32) -> Result<(), Fault> {
    let is_counted = game.family() == Family::QuakeWorld && matches!(sight, Gunshot | Blood);
    send(game, sight as i32, is_counted.then_some(Datum::Byte(count)), &[at], range)
}

/// Writes a temporary entity as the mod itself would.
fn send(
    game: &Game,
    kind: i32,
    detail: Option<Datum>,
    points: &[Vector],
    range: i32,
) -> Result<(), Fault> {
    if game.phase.get() == Phase::Init {
        return Ok(());
    }
    game.vm.charge(super::prices::EFFECT);
    let to = match game.family() {
        Family::NetQuake => Destination::Broadcast,
        Family::QuakeWorld => Destination::Multicast,
    };
    let head = [Datum::Byte(TEMP_ENTITY), Datum::Byte(kind)].into_iter().chain(detail);
    let mut data = head.chain(points.as_flattened().iter().copied().map(Datum::Coord));
    data.try_for_each(|datum| game.engine.send(game, Message::Write { to, datum }))?;
    if to == Destination::Multicast {
        game.engine.send(game, Message::Multicast { origin: points[0], range })?;
    }
    Ok(())
}
