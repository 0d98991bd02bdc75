//! The scoreboard, and kills as they show on it. Mods share no other way of announcing one.

use multiprogs_game::plain_text;
use smallvec::SmallVec;

use super::{Events, Happening};
use crate::physics::Edict;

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
}

/// Watches the client slots of one map.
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

    /// The players, best first.
    pub fn players(&self, world: Edict<'_>) -> Vec<Player> {
        let slots = (1..).map(|index| world.numbered(index)).zip(&self.0);
        let line = |(slot, standing): (Edict<'_>, &Standing)| Player {
            slot: slot.index(),
            name: name(slot),
            frags: slot.frags() as i32,
            deaths: standing.deaths,
        };
        let mut players: Vec<_> = slots.filter(|&(slot, _)| is_playing(slot)).map(line).collect();
        players.sort_by_key(|player| (std::cmp::Reverse(player.frags), player.deaths));
        players
    }

    /// A player can respawn and die again within one frame.
    pub fn note_if_alive(&mut self, client: Edict<'_>) {
        self.0[client.index() as usize - 1].is_alive |= client.health() > 0.0;
    }

    /// Reports those who have died since the last call.
    pub fn watch(&mut self, world: Edict<'_>, events: &Events) {
        let [mut victims, mut scorers] = [(); 2].map(|()| SmallVec::<[Edict<'_>; 2]>::new());
        for (slot, was) in (1..).map(|index| world.numbered(index)).zip(&mut self.0) {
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
            let killer = killer(victim, &scorers).map(name);
            events.push(Happening::Kill { killer, victim: name(victim) });
        }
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

pub fn name(slot: Edict<'_>) -> String {
    plain_text(&slot.text(slot.game.fields.netname)).replace(['\n', '\t'], " ")
}
