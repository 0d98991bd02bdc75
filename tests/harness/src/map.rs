//! Generates the smallest Quake map that a server can play on. No client could draw it.

use std::fmt::Write;

const LOW: [f32; 3] = [-512.0, -512.0, 0.0];
const HIGH: [f32; 3] = [512.0, 512.0, 256.0];
/// The block that is the map's model `*1`.
const BLOCK: Bounds = [[400.0, 400.0, 0.0], [464.0, 464.0, 64.0]];
/// What the three collision hulls are made for: a point, a player and a large monster.
const BODIES: [Bounds; 3] = [
    [[0.0; 3], [0.0; 3]],
    [[-16.0, -16.0, -24.0], [16.0, 16.0, 32.0]],
    [[-32.0, -32.0, -24.0], [32.0, 32.0, 64.0]],
];

type Bounds = [[f32; 3]; 2];

/// A closed room, 1,024 units square and 256 high, with its floor's centre at the origin.
pub struct Room {
    entities: String,
}

impl Room {
    /// A room with the title `Test room`, nine deathmatch starts and one for co-op.
    pub fn new() -> Room {
        let mut room = Room { entities: String::new() }
            .with("worldspawn", &[("message", "Test room")])
            .with("info_player_start", &[("origin", "0 0 25")])
            .with("info_intermission", &[("origin", "0 0 200"), ("mangle", "45 90 0")]);
        for place in 0..9 {
            let origin = format!("{} {} 25", (place % 3 - 1) * 280, (place / 3 - 1) * 280);
            room = room.with("info_player_deathmatch", &[("origin", &origin)]);
        }
        room
    }

    /// Adds an entity. `("model", "*1")` makes it a block in the room's north-east corner.
    #[must_use]
    pub fn with(mut self, classname: &str, keys: &[(&str, &str)]) -> Room {
        self.entities += "{\n";
        for (key, value) in [&[("classname", classname)], keys].concat() {
            writeln!(self.entities, "\"{key}\" \"{value}\"").expect("a string takes any text");
        }
        self.entities += "}\n";
        self
    }

    /// The map as a version 29 BSP file.
    pub fn to_bsp(&self) -> Vec<u8> {
        let mut lumps = Lumps::default();
        lumps.add_model([LOW, HIGH], Inside::Empty);
        lumps.add_model(BLOCK, Inside::Solid);
        lumps.0[ENTITIES] = [self.entities.as_bytes(), b"\0"].concat();
        for contents in [SOLID, EMPTY] {
            lumps.put(LEAVES, [i32::from(contents), -1].map(i32::to_le_bytes));
            lumps.put(LEAVES, [[0; 20]]);
        }
        bsp_file(&29u32.to_le_bytes(), &lumps.0)
    }
}

impl Default for Room {
    fn default() -> Room {
        Room::new()
    }
}

const ENTITIES: usize = 0;
const PLANES: usize = 1;
const NODES: usize = 5;
const CLIP_NODES: usize = 9;
const LEAVES: usize = 10;
const MODELS: usize = 14;

const EMPTY: i16 = -1;
const SOLID: i16 = -2;

#[derive(Clone, Copy, PartialEq)]
enum Inside {
    Empty,
    Solid,
}

#[derive(Default)]
struct Lumps([Vec<u8>; 15]);

impl Lumps {
    fn put<const N: usize>(&mut self, lump: usize, values: impl IntoIterator<Item = [u8; N]>) {
        self.0[lump].extend(values.into_iter().flatten());
    }

    fn add_model(&mut self, bounds: Bounds, inside: Inside) {
        let roots = [0, 1, 2].map(|hull| self.add_hull(hull, bounds, inside));
        self.put(MODELS, [bounds[0], bounds[1], [0.0; 3]].concat().iter().map(|x| x.to_le_bytes()));
        self.put(MODELS, [roots[0], roots[1], roots[2], 0, 1, 0, 0].map(i32::to_le_bytes));
    }

    /// Adds a chain of six nodes, one for each side of the box, and returns the first.
    fn add_hull(&mut self, hull: usize, bounds: Bounds, inside: Inside) -> i32 {
        // Hull 0 ends in leaves, where child -1 is the solid leaf; the others end in contents.
        let (lump, node_size, solid, empty) =
            if hull == 0 { (NODES, 24, -1, -2) } else { (CLIP_NODES, 8, SOLID, EMPTY) };
        let (within, beyond) =
            if inside == Inside::Empty { (empty, solid) } else { (solid, empty) };
        let first = (self.0[lump].len() / node_size) as i16;
        for side in 0..6 {
            let (axis, end) = (side / 2, side % 2);
            let touching_end = if inside == Inside::Empty { end } else { 1 - end };
            let plane = self.add_plane(axis, bounds[end][axis] - BODIES[hull][touching_end][axis]);
            let next = if side == 5 { within } else { first + side as i16 + 1 };
            let children = if end == 1 { [beyond, next] } else { [next, beyond] };
            self.put(lump, [plane.to_le_bytes()]);
            self.put(lump, children.map(i16::to_le_bytes));
            self.put(lump, vec![[0]; node_size - 8]);
        }
        first.into()
    }

    fn add_plane(&mut self, axis: usize, distance: f32) -> i32 {
        let index = self.0[PLANES].len() / 20;
        let mut plane = [0.0, 0.0, 0.0, distance];
        plane[axis] = 1.0;
        self.put(PLANES, plane.map(f32::to_le_bytes));
        self.put(PLANES, [(axis as i32).to_le_bytes()]);
        index as i32
    }
}

/// The magic, an offset and a length for each lump, then the lumps. Quake 3 kept this form.
pub(crate) fn bsp_file(magic: &[u8], lumps: &[Vec<u8>]) -> Vec<u8> {
    let (mut header, mut body) = (magic.to_vec(), Vec::new());
    for lump in lumps {
        let place = [magic.len() + 8 * lumps.len() + body.len(), lump.len()];
        header.extend(place.into_iter().flat_map(|number| (number as u32).to_le_bytes()));
        body.extend(lump);
        body.resize(body.len().next_multiple_of(4), 0);
    }
    [header, body].concat()
}
