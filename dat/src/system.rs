//! The globals and fields that a game's engine and its progs agree on, and their checksum.
//!
//! Real files have names stripped, so these are found by checksum and position.

use std::fmt;

use crate::Type::{Entity, Float, Function, String, Vector};
use crate::{Def, Progs, RESERVED_GLOBALS, Type};

/// A game whose system defs we know.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Family {
    /// id's original game.
    NetQuake,
    /// id's internet game.
    QuakeWorld,
}

/// One system global or field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SystemDef {
    /// Its name.
    pub name: &'static str,
    /// Its type.
    pub ty: Type,
    /// Its first word, in the globals or in an entity.
    pub offset: u32,
}

/// A run of defs of one type, and the only game that has them, if just one does.
type Run = (Type, &'static str, Option<Family>);
const NQ: Option<Family> = Some(Family::NetQuake);
const QW: Option<Family> = Some(Family::QuakeWorld);

const GLOBALS: &[Run] = &[
    (Entity, "self other world", None),
    (Float, "time frametime", None),
    (Entity, "newmis", QW),
    (Float, "force_retouch", None),
    (String, "mapname", None),
    (Float, "deathmatch coop teamplay", NQ),
    (Float, "serverflags total_secrets total_monsters found_secrets killed_monsters", None),
    (Float, "parm1 parm2 parm3 parm4 parm5 parm6 parm7 parm8", None),
    (Float, "parm9 parm10 parm11 parm12 parm13 parm14 parm15 parm16", None),
    (Vector, "v_forward v_up v_right", None),
    (Float, "trace_allsolid trace_startsolid trace_fraction", None),
    (Vector, "trace_endpos trace_plane_normal", None),
    (Float, "trace_plane_dist", None),
    (Entity, "trace_ent", None),
    (Float, "trace_inopen trace_inwater", None),
    (Entity, "msg_entity", None),
    (Function, "main StartFrame PlayerPreThink PlayerPostThink ClientKill ClientConnect", None),
    (Function, "PutClientInServer ClientDisconnect SetNewParms SetChangeParms", None),
];

const FIELDS: &[Run] = &[
    (Float, "modelindex", None),
    (Vector, "absmin absmax", None),
    (Float, "ltime", None),
    (Float, "lastruntime", QW),
    (Float, "movetype solid", None),
    (Vector, "origin oldorigin velocity angles avelocity", None),
    (Vector, "punchangle", NQ),
    (String, "classname model", None),
    (Float, "frame skin effects", None),
    (Vector, "mins maxs size", None),
    (Function, "touch use think blocked", None),
    (Float, "nextthink", None),
    (Entity, "groundentity", None),
    (Float, "health frags weapon", None),
    (String, "weaponmodel", None),
    (Float, "weaponframe currentammo ammo_shells ammo_nails ammo_rockets ammo_cells", None),
    (Float, "items takedamage", None),
    (Entity, "chain", None),
    (Float, "deadflag", None),
    (Vector, "view_ofs", None),
    (Float, "button0 button1 button2 impulse fixangle", None),
    (Vector, "v_angle", None),
    (Float, "idealpitch", NQ),
    (String, "netname", None),
    (Entity, "enemy", None),
    (Float, "flags colormap team max_health teleport_time armortype armorvalue", None),
    (Float, "waterlevel watertype ideal_yaw yaw_speed", None),
    (Entity, "aiment goalentity", None),
    (Float, "spawnflags", None),
    (String, "target targetname", None),
    (Float, "dmg_take dmg_save", None),
    (Entity, "dmg_inflictor owner", None),
    (Vector, "movedir", None),
    (String, "message", None),
    (Float, "sounds", None),
    (String, "noise noise1 noise2 noise3", None),
];

impl Family {
    /// Both games.
    pub const ALL: [Family; 2] = [Family::NetQuake, Family::QuakeWorld];

    /// The game that a header checksum stands for.
    pub fn from_crc(crc: u32) -> Option<Family> {
        Family::ALL.into_iter().find(|family| family.crc() == crc)
    }

    /// The game that a progs file says it is for. Nothing else in the file is looked at.
    pub fn of_file(file: &[u8]) -> Option<Family> {
        const CRC_OFFSET: usize = 4;
        Family::from_crc(u32::from_le_bytes(*file.get(CRC_OFFSET..)?.first_chunk()?))
    }

    /// The header checksum of its progs.
    pub const fn crc(self) -> u32 {
        match self {
            Family::NetQuake => 5927,
            Family::QuakeWorld => 54730,
        }
    }

    /// Its system globals in order, entry points included.
    pub fn globals(self) -> impl Iterator<Item = SystemDef> {
        self.defs(GLOBALS, RESERVED_GLOBALS)
    }

    /// Its system fields in order.
    pub fn fields(self) -> impl Iterator<Item = SystemDef> {
        self.defs(FIELDS, 0)
    }

    fn defs(self, runs: &'static [Run], first: u32) -> impl Iterator<Item = SystemDef> {
        runs.iter()
            .filter(move |(_, _, only)| only.is_none_or(|family| family == self))
            .flat_map(|&(ty, names, _)| names.split(' ').map(move |name| (ty, name)))
            .scan(first, |next, (ty, name)| {
                let offset = std::mem::replace(next, *next + ty.width());
                Some(SystemDef { name, ty, offset })
            })
    }
}

impl Progs {
    /// The game whose system defs stand at their usual positions, whatever names are left.
    ///
    /// A checksum can be forced, so it is believed only if the defs do not contradict it.
    pub fn system_defs(&self) -> Option<Family> {
        let family = self.family()?;
        let system: Vec<_> = family.globals().collect();
        let (globals, fields) = (system.last()?.offset + 1, family.fields().last()?.offset + 1);
        let contradicts = |def: &Def| {
            system.iter().any(|expected| {
                let is_other = |name: &[u8]| !name.starts_with(expected.name.as_bytes());
                expected.offset == def.offset
                    && ![expected.ty, Type::Void].contains(&def.ty)
                    && self.def_name(def).is_some_and(is_other)
            })
        };
        let fits = self.globals.len() as u32 >= globals && self.entity_words >= fields;
        let mut defs = self.global_defs.iter().filter(|def| def.offset < globals);
        (fits && !defs.any(contradicts)).then_some(family)
    }
}

impl fmt::Display for Family {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Family::NetQuake => "NetQuake",
            Family::QuakeWorld => "QuakeWorld",
        })
    }
}

/// The header checksum for these system globals and fields, vector components left out.
///
/// It is the checksum of the C header that id's compiler wrote for the engine, hence the text.
pub fn header_crc<'a>(
    globals: impl IntoIterator<Item = (Type, &'a [u8])>,
    fields: impl IntoIterator<Item = (Type, &'a [u8])>,
) -> u32 {
    fn member((ty, name): (Type, &[u8])) -> Vec<u8> {
        let c_type = match ty {
            Float => "float",
            Vector => "vec3_t",
            String => "string_t",
            Function => "func_t",
            _ => "int",
        };
        [b"\t", c_type.as_bytes(), b"\t", name, b";\n"].concat()
    }
    let mut text = b"\n/* file generated by qcc, do not modify */\n\n".to_vec();
    text.extend(b"typedef struct\n{\tint\tpad[28];\n");
    text.extend(globals.into_iter().flat_map(member));
    text.extend(b"} globalvars_t;\n\ntypedef struct\n{\n");
    text.extend(fields.into_iter().flat_map(member));
    text.extend(b"} entvars_t;\n\n");
    crc::Crc::<u16>::new(&crc::CRC_16_IBM_3740).checksum(&text).into()
}

#[test]
fn each_table_gives_its_games_checksum() {
    let member = |def: SystemDef| (def.ty, def.name.as_bytes());
    for family in Family::ALL {
        let crc = header_crc(family.globals().map(member), family.fields().map(member));
        assert_eq!(crc, family.crc());
    }
}
