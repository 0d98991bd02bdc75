//! The keys and the view of a client that has no program of its own.
//!
//! A real client sends all its keys in every frame, and mods rely on that: id's clears `button2`
//! to jump once. So a key that is held is written again in each frame.

use std::cell::RefCell;
use std::collections::BTreeMap;

use multiprogs_vm::{Entity, Vector};

use crate::angles::Precision;
use crate::{Game, angle_mod, parse_float};

/// The speeds of a client that always runs: forward, sideways and up.
const SPEEDS: Vector = [400.0, 350.0, 400.0];
/// Degrees a second, as `cl_pitchspeed` and `cl_yawspeed` have them.
const TURNING: [f32; 2] = [150.0, 140.0];
const STEEPEST_PITCH: f32 = 90.0;

bitflags::bitflags! {
    /// Each has the name of its command.
    #[derive(Clone, Copy, Default)]
    struct Keys: u16 {
        const ATTACK = 1;
        const JUMP = 1 << 1;
        const FORWARD = 1 << 2;
        const BACK = 1 << 3;
        const MOVERIGHT = 1 << 4;
        const MOVELEFT = 1 << 5;
        const MOVEUP = 1 << 6;
        const MOVEDOWN = 1 << 7;
        const LOOKDOWN = 1 << 8;
        const LOOKUP = 1 << 9;
        const LEFT = 1 << 10;
        const RIGHT = 1 << 11;
    }
}

/// For each axis, the keys that go along it and against it.
const MOVES: [[Keys; 2]; 3] = [
    [Keys::FORWARD, Keys::BACK],
    [Keys::MOVERIGHT, Keys::MOVELEFT],
    [Keys::MOVEUP, Keys::MOVEDOWN],
];
const TURNS: [[Keys; 2]; 2] = [[Keys::LOOKDOWN, Keys::LOOKUP], [Keys::LEFT, Keys::RIGHT]];

#[derive(Clone, Copy, Default)]
struct Keyboard {
    held: Keys,
    /// A key that is pressed and let go between two frames counts for one.
    tapped: Keys,
    /// What the last frame had.
    sent: Keys,
}

/// The keyboards on which a key has been pressed.
#[derive(Default)]
pub(crate) struct Keyboards(RefCell<BTreeMap<Entity, Keyboard>>);

impl Keyboards {
    /// Carries out a command such as `+forward` or `-attack`, and says whether it is one.
    pub fn press(&self, client: Entity, command: &[u8]) -> bool {
        let [sign @ (b'+' | b'-'), name @ ..] = command else { return false };
        let mut named = Keys::all().iter_names();
        let Some((_, key)) = named.find(|(known, _)| known.as_bytes().eq_ignore_ascii_case(name))
        else {
            return false;
        };
        let mut keyboards = self.0.borrow_mut();
        let keyboard = keyboards.entry(client).or_default();
        keyboard.held.set(key, *sign == b'+');
        keyboard.tapped |= keyboard.held & key;
        true
    }

    pub fn release_all(&self, client: Entity) {
        self.0.borrow_mut().remove(&client);
    }
}

impl Game {
    /// Puts each client's keys into its fields. Those that no key bears on are left to a bot's code.
    pub(crate) fn send_keys(&self) {
        let (vm, fields) = (&self.vm, &self.fields);
        for (&client, keyboard) in self.keyboards.0.borrow_mut().iter_mut() {
            let down = keyboard.held | std::mem::take(&mut keyboard.tapped);
            let in_use = down | std::mem::replace(&mut keyboard.sent, down);
            let push = |key| f32::from(down.contains(key));
            for (key, button) in [(Keys::ATTACK, fields.button0), (Keys::JUMP, fields.button2)] {
                if in_use.contains(key) {
                    vm.store(client, button, push(key));
                }
            }
            let along = |[key, opposite]: [Keys; 2]| push(key) - push(opposite);
            if MOVES.as_flattened().iter().any(|&key| in_use.contains(key)) {
                let movement = std::array::from_fn(|axis| SPEEDS[axis] * along(MOVES[axis]));
                vm.store(client, fields.movement, movement);
            }
            if TURNS.as_flattened().iter().any(|&key| down.contains(key)) {
                let (view, step) =
                    (vm.load(client, fields.v_angle), vm.get(self.globals.frametime));
                let [pitch, yaw] = [0, 1].map(|n| view[n] + TURNING[n] * along(TURNS[n]) * step);
                vm.store(client, fields.v_angle, view_angles(pitch, angle_mod(yaw)));
            }
        }
    }

    /// Carries out `look` or `lookat`, which stand in for the mouse, and says whether it was one
    /// of those, with something to look at.
    pub(crate) fn turn_view(&self, client: Entity, name: &[u8], arguments: &[&[u8]]) -> bool {
        let (vm, fields) = (&self.vm, &self.fields);
        let towards = |point: Vector| {
            let (origin, eye) = (vm.load(client, fields.origin), vm.load(client, fields.view_ofs));
            let line = std::array::from_fn(|axis| point[axis] - origin[axis] - eye[axis]);
            // These angles are a model's, whose pitch runs the other way and from 0 to 360.
            let [rise, yaw, _] = Precision::Exact.angles(line);
            view_angles(if rise > 180.0 { 360.0 - rise } else { 0.0 - rise }, yaw)
        };
        let middle = |entity| {
            let [origin, low, high] =
                [fields.origin, fields.mins, fields.maxs].map(|field| vm.load(entity, field));
            std::array::from_fn(|axis| origin[axis] + (low[axis] + high[axis]) / 2.0)
        };
        let view = match (name, arguments) {
            (b"look", [pitch, yaw]) => Some(view_angles(parse_float(pitch), parse_float(yaw))),
            (b"lookat", &[x, y, z]) => Some(towards([x, y, z].map(parse_float))),
            (b"lookat", [who]) => self.find_entity(who).map(middle).map(towards),
            _ => None,
        };
        if let Some(view) = view {
            vm.store(client, fields.v_angle, view);
            // The turn comes after any that the game has asked for.
            vm.store(client, fields.fixangle, 0.0);
        }
        view.is_some()
    }
}

fn view_angles(pitch: f32, yaw: f32) -> Vector {
    [pitch.clamp(-STEEPEST_PITCH, STEEPEST_PITCH), yaw, 0.0]
}
