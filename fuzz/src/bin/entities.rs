//! A map's entity text is parsed, and our mod plays on what it describes.

#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use multiprogs_fuzz::{built, plant, play, small_map};
use multiprogs_game::parse_entities;
use multiprogs_sim::arena;
use multiprogs_sim::bsp::Bsp;
use multiprogs_sim::files::GameFile;

static MAP: LazyLock<Vec<u8>> = LazyLock::new(small_map);
static MOD: LazyLock<Vec<u8>> = LazyLock::new(|| built("progs/deathmatch/progs.src"));

fuzz_target!(init: plant([small_map(), arena::bsp()].map(text_of)), |text: &[u8]| check(text));

fn text_of(bytes: Vec<u8>) -> Vec<u8> {
    Bsp::read(GameFile { origin: String::new(), bytes }).unwrap().entity_text().to_vec()
}

fn check(text: &[u8]) {
    if parse_entities(text).is_ok() {
        // The entities are the first lump that the header lists.
        let span = [MAP.len(), text.len()].map(|number| (number as u32).to_le_bytes()).concat();
        play(&[&MAP[..4], &span, &MAP[12..], text].concat(), &MOD, None);
    }
}
