//! Plain tiles in the colours of Quake's palette.

const SIZE: u32 = 64;
const MIP_LEVELS: u32 = 4;
const NAME_SIZE: usize = 16;
const HEADER_SIZE: u32 = 40;

#[derive(Clone, Copy)]
pub enum Texture {
    Wall,
    Floor,
    Water,
    Lava,
}

impl Texture {
    pub const ALL: [Self; 4] = [Self::Wall, Self::Floor, Self::Water, Self::Lava];

    pub fn is_liquid(self) -> bool {
        matches!(self, Self::Water | Self::Lava)
    }

    /// The name, in which a star marks a liquid, and the colours of a tile and of its edge.
    fn look(self) -> (&'static str, u8, u8) {
        match self {
            Self::Wall => ("wall", 24, 20),
            Self::Floor => ("floor", 5, 3),
            Self::Water => ("*water", 38, 41),
            Self::Lava => ("*lava", 231, 234),
        }
    }

    fn record(self) -> Vec<u8> {
        let (name, tile, edge) = self.look();
        let mut header: Vec<_> = name.bytes().chain([0; NAME_SIZE]).take(NAME_SIZE).collect();
        header.extend([SIZE, SIZE].map(u32::to_le_bytes).as_flattened());
        let mut pixels = Vec::new();
        for size in (0..MIP_LEVELS).map(|level| SIZE >> level) {
            header.extend((HEADER_SIZE + pixels.len() as u32).to_le_bytes());
            let colour = |pixel| if pixel < size || pixel % size == 0 { edge } else { tile };
            pixels.extend((0..size * size).map(colour));
        }
        [header, pixels].concat()
    }
}

/// The textures lump: a count, an offset for each, then the textures.
pub fn lump() -> Vec<u8> {
    let records = Texture::ALL.map(Texture::record);
    let offsets = (0..records.len()).map(|n| 4 + 4 * records.len() + n * records[0].len());
    let words = std::iter::once(records.len()).chain(offsets);
    words.flat_map(|word| (word as u32).to_le_bytes()).chain(records.concat()).collect()
}
