//! The engines that people play on, and what each can run. The facts are from their sources; for
//! the 2021 release, whose source is closed, they are from the QuakeC that id published with it.

use std::fmt;

use multiprogs_dat::Family;

use crate::Merged;
use crate::needs::Need;

/// An engine that runs one plain progs.
#[derive(Debug)]
pub struct Engine {
    /// What the command line calls it.
    pub name: &'static str,
    /// The game that it runs.
    pub family: Family,
    max_globals: usize,
    /// Beyond [`COMMON_BUILTINS`]: numbers and ranges, or `number:name` where the number alone says
    /// too little.
    builtins: &'static str,
    entry_points: &'static str,
}

/// Engines whose operands are signed reach only half as far.
const SIGNED: usize = 1 << 15;
const UNSIGNED: usize = 1 << 16;

const COMMON_BUILTINS: &str = "1-4 6-32 34-38 40-41 43-47 49 51-59 67-70 72-78";

/// The entry points that multiprogs lets an addon hook in a mod that lacks them.
pub fn optional_entry_points() -> impl Iterator<Item = &'static str> {
    ["EndFrame", "SV_ParseClientCommand"].into_iter().chain(MVDSV_ENTRY_POINTS.split_whitespace())
}

const MVDSV_ENTRY_POINTS: &str = "SpectatorConnect SpectatorThink SpectatorDisconnect \
    ChatMessage UserInfo_Changed ConsoleCmd UserCmd localinfoChanged GE_ClientCommand GE_PausedTic \
    GE_ShouldPause";

/// One way in which an engine falls short of a merged progs.
pub struct Shortcoming {
    text: String,
    /// If not, the addon may be ready for it.
    pub is_certain: bool,
}

impl fmt::Display for Shortcoming {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Engine {
    /// Every known engine. `quake` is id's own: WinQuake and GLQuake.
    pub const ALL: &[Engine] = &[
        Engine {
            name: "quake",
            family: Family::NetQuake,
            max_globals: SIGNED,
            builtins: "48",
            entry_points: "",
        },
        Engine {
            name: "quakespasm",
            family: Family::NetQuake,
            max_globals: UNSIGNED,
            builtins: "48 0:ex_bprint 0:ex_sprint 0:ex_centerprint",
            entry_points: "",
        },
        Engine {
            name: "ironwail",
            family: Family::NetQuake,
            max_globals: UNSIGNED,
            builtins: "48 60-62 65 81 94-97 99 114-119 222-224 232 245 294 432 440-442 471-475 514 \
                627 0:argc 0:ex_bprint 0:ex_sprint 0:ex_centerprint",
            entry_points: "SV_ParseClientCommand",
        },
        Engine {
            name: "vkquake",
            family: Family::NetQuake,
            max_globals: UNSIGNED,
            builtins: "48 60-62 64-65 80:infokey 81 82:multicast 90-100 102 110-119 213 218-219 \
                221-230 232-234 239-240 245 259-262 276-277 279-280 284 294 333-337 339 353-354 400 \
                402-403 405 409-410 418-432 434-443 448-450 453-456 459-469 471-486 494-500 503 \
                510-519 532:log 605 607 613 627-629 639 0:argc 0:ex_bprint 0:ex_sprint \
                0:ex_centerprint",
            entry_points: "EndFrame SV_ParseClientCommand",
        },
        Engine {
            name: "rerelease",
            family: Family::NetQuake,
            max_globals: SIGNED,
            builtins: "48 99 0:ex_bprint 0:ex_sprint 0:ex_centerprint",
            entry_points: "",
        },
        Engine {
            name: "darkplaces",
            family: Family::NetQuake,
            max_globals: UNSIGNED,
            builtins: "48 60-65 81 90-99 110-119 218 221-230 232 240 245 263-277 333-337 339 350 \
                352-354 400-457 459-469 471-486 494-501 503 510-519 529-531 532:log 533-538 \
                540-542 566-567 605-607 613 624 627-629 639",
            entry_points: "EndFrame SV_ParseClientCommand",
        },
        Engine {
            name: "mvdsv",
            family: Family::QuakeWorld,
            max_globals: SIGNED,
            builtins: "60-62 79-82 84-86 90-91 93-97 99 103 114-116 118-119 231 448 531 \
                532:precache_vwep_model",
            entry_points: MVDSV_ENTRY_POINTS,
        },
    ];

    /// Whether it runs mods of the merged progs' game at all.
    pub fn plays(&self, merged: &Merged) -> bool {
        merged.progs.family() == Some(self.family)
    }

    /// What it lacks of that which the addons use. What the mod itself uses is not looked at.
    pub fn shortcomings(&self, merged: &Merged) -> Vec<Shortcoming> {
        let certain = |text| Shortcoming { text, is_certain: true };
        if !self.plays(merged) {
            return vec![certain(format!("it runs only {} mods", self.family))];
        }
        let (globals, most) = (merged.progs.globals.len(), self.max_globals);
        let too_large = (globals > most)
            .then(|| certain(format!("it reaches {most} globals, and there are {globals}")));
        let lacks = merged.needs.iter().filter_map(|need| match need {
            Need::Builtin { number, name, .. } if self.has_builtin(*number, name) => None,
            Need::Builtin { number, name, place, may_ask_first } => Some(Shortcoming {
                text: format!("it lacks the builtin {name} (#{number}), called in {place}"),
                is_certain: !may_ask_first,
            }),
            Need::EntryPoint(name) if self.entry_points.split(' ').any(|it| it == *name) => None,
            Need::EntryPoint(name) => {
                Some(certain(format!("it never calls {name}, which is hooked")))
            }
        });
        too_large.into_iter().chain(lacks).collect()
    }

    fn has_builtin(&self, number: u32, name: &[u8]) -> bool {
        let parse = |text: &str| text.parse::<u32>().expect("the table is well formed");
        COMMON_BUILTINS.split(' ').chain(self.builtins.split(' ')).any(|item| {
            if let Some((known, known_name)) = item.split_once(':') {
                return parse(known) == number && known_name.as_bytes() == name;
            }
            let (first, last) = item.split_once('-').unwrap_or((item, item));
            (parse(first)..=parse(last)).contains(&number)
        })
    }
}

#[test]
fn every_table_is_well_formed() {
    for engine in Engine::ALL {
        assert!(engine.has_builtin(14, b"spawn") && !engine.has_builtin(9999, b""), "{engine:?}");
    }
}
