//! The scoreboard, and kills as they show on it. Mods share no other way of announcing one.

use glam::Vec3;
use multiprogs_game::{ClientHost, ConsoleHost, Game};
use multiprogs_vm::{Entity, Family};
use smallvec::SmallVec;

use super::Happening;
use super::level::Level;
use crate::physics::Edict;

/// What NetQuake's trousers look like. A player's `.team` is the number of its colour, plus one.
const TEAM_COLOURS: [&str; 14] = [
    "white", "brown", "lavender", "khaki", "red", "ochre", "peach", "beige", "purple", "plum",
    "tan", "green", "yellow", "blue",
];

/// A line of the scoreboard.
#[derive(Clone, Debug, PartialEq)]
pub struct Player {
    /// The number of its entity.
    pub slot: u32,
    /// Its name, in plain characters.
    pub name: String,
    /// Its score.
    pub frags: i32,
    /// How often it has died on this map.
    pub deaths: u32,
    /// Its team, if `teamplay` is on and it has one.
    pub team: Option<String>,
}

/// One who kills or dies.
#[derive(Clone, Debug, PartialEq)]
pub struct Party {
    /// The number of its entity.
    pub slot: u32,
    /// Its name, in plain characters.
    pub name: String,
    /// Where it was at that moment.
    pub origin: Vec3,
}

/// Remembers the client slots of one map.
pub struct Referee(Vec<Standing>);

/// A slot as it was after the last frame.
#[derive(Clone, Copy, Default)]
struct Standing {
    is_alive: bool,
    frags: f32,
    deaths: u32,
}

impl Referee {
    pub fn new(client_slots: u32) -> Self {
        Self(vec![Standing::default(); client_slots as usize])
    }

    /// A player can respawn and die again within one frame.
    pub fn note_if_alive(&mut self, client: Edict<'_>) {
        self.standing(client).is_alive |= client.health() > 0.0;
    }

    fn standing(&mut self, client: Edict<'_>) -> &mut Standing {
        &mut self.0[client.index() as usize - 1]
    }
}

impl Level {
    /// The players, best first.
    pub fn players(&self, game: &Game) -> Vec<Player> {
        let (world, referee) = (self.edict(game, Entity::WORLD), self.referee.borrow());
        let slots = (1..).map(|index| world.numbered(index)).zip(&referee.0);
        let line = |(slot, standing): (Edict<'_>, &Standing)| Player {
            slot: slot.index(),
            name: self.name_of(slot),
            frags: slot.frags() as i32,
            deaths: standing.deaths,
            team: self.team_of(slot),
        };
        let mut players: Vec<_> = slots.filter(|&(slot, _)| is_playing(slot)).map(line).collect();
        players.sort_by_key(|player| (std::cmp::Reverse(player.frags), player.deaths));
        players
    }

    /// Reports those who have died since the last call.
    pub fn count_deaths(&self, game: &Game) {
        let (world, mut referee) = (self.edict(game, Entity::WORLD), self.referee.borrow_mut());
        let [mut victims, mut scorers] = [(); 2].map(|()| SmallVec::<[Edict<'_>; 2]>::new());
        for (slot, was) in (1..).map(|index| world.numbered(index)).zip(&mut referee.0) {
            if !is_playing(slot) {
                *was = Standing::default();
                continue;
            }
            let (is_alive, frags) = (slot.health() > 0.0, slot.frags());
            if was.is_alive && !is_alive {
                victims.push(slot);
                was.deaths += 1;
            }
            if frags != was.frags {
                scorers.push(slot);
            }
            (was.is_alive, was.frags) = (is_alive, frags);
        }
        for victim in victims {
            let killer = killer(victim, &scorers).map(|killer| self.party(killer));
            self.host.events.push(Happening::Kill { killer, victim: self.party(victim) });
        }
    }

    /// Reports the death, at `origin`, of one who is alive again already.
    pub fn count_suicide(&self, client: Edict<'_>, origin: Vec3) {
        let mut referee = self.referee.borrow_mut();
        let standing = referee.standing(client);
        standing.deaths += 1;
        standing.frags = client.frags();
        let victim = Party { origin, ..self.party(client) };
        self.host.events.push(Happening::Kill { killer: None, victim });
    }

    fn party(&self, slot: Edict<'_>) -> Party {
        Party { slot: slot.index(), name: self.name_of(slot), origin: slot.origin() }
    }

    fn name_of(&self, slot: Edict<'_>) -> String {
        self.one_line(&slot.text(slot.game.fields.netname))
    }

    /// QuakeWorld's teams have names, and NetQuake's go by colour.
    fn team_of(&self, slot: Edict<'_>) -> Option<String> {
        if self.cvar(b"teamplay") == 0.0 {
            return None;
        }
        let name = self.info(slot.game, slot.id, b"team");
        if slot.game.family() == Family::QuakeWorld && !name.is_empty() {
            return Some(self.one_line(&name));
        }
        let number = slot.get(slot.game.fields.team) as usize;
        let colour = TEAM_COLOURS.get(number.checked_sub(1)?);
        Some(colour.map_or_else(|| number.to_string(), ToString::to_string))
    }

    fn one_line(&self, text: &[u8]) -> String {
        self.host.events.text(text).replace(['\n', '\t'], " ")
    }
}

/// The player whose weapon struck last, or else the only other one whose score has changed.
fn killer<'a>(victim: Edict<'a>, scorers: &[Edict<'a>]) -> Option<Edict<'a>> {
    let weapon = victim.other(victim.dmg_inflictor());
    let wielder = [weapon, weapon.other(weapon.owner())].into_iter().find(|&it| is_playing(it));
    let has_scored = |player: Edict<'_>| scorers.iter().any(|scorer| scorer.id == player.id);
    // One who kills another and himself at once scores nothing in all.
    let wielder = wielder.filter(|&it| has_scored(it) || it.health() <= 0.0 && !has_scored(victim));
    let killer = wielder.or(if let [only] = scorers { Some(*only) } else { None });
    killer.filter(|killer| killer.id != victim.id)
}

/// A bot that QuakeC moves by itself has no connection, only a name in a client slot.
pub fn is_playing(slot: Edict<'_>) -> bool {
    (1..=slot.game.client_slots()).contains(&slot.index())
        && (slot.game.client_kind(slot.id).is_some()
            || !slot.text(slot.game.fields.netname).is_empty())
}
