//! What the fuzz targets share: their seeds, and a mutator that knows the format of a progs.

#![cfg(feature = "targets")]
#![forbid(unsafe_code)]

use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use multiprogs_compiler::{Disk, Options, compile};
use multiprogs_dat::Progs;
use multiprogs_sim::blueprint::Blueprint;
use multiprogs_sim::bsp::Contents;
use multiprogs_sim::{Library, Server};
use multiprogs_vm::Config;

/// Adds seeds to the corpus, which `fuzz/run` has made in the current folder.
pub fn plant(seeds: impl IntoIterator<Item = Vec<u8>>) {
    for (number, seed) in seeds.into_iter().enumerate() {
        fs::write(format!("corpus/seed-{number}"), seed).unwrap();
    }
}

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// The contents of the files below a folder of the repository whose names end so.
pub fn files(folder: &str, ending: &str) -> Vec<Vec<u8>> {
    let (mut waiting, mut found) = (vec![in_repository(folder)], Vec::new());
    while let Some(path) = waiting.pop() {
        if path.is_dir() {
            waiting.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.to_string_lossy().ends_with(ending) {
            found.push(fs::read(path).unwrap());
        }
    }
    found
}

/// Compiles a project of the repository.
pub fn built(project: &str) -> Vec<u8> {
    let include_folders = vec![in_repository("progs/include")];
    let options = Options { include_folders, ..Options::default() };
    let progs = compile(&in_repository(project), &Disk::default(), &options).into_progs();
    progs.unwrap().to_bytes(project).unwrap()
}

/// Mostly changes a part of the progs, and now and then its bytes.
pub fn mutate_progs(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let mut random = Rng::with_seed(seed.into());
    let progs = Progs::read("", &data[..size]).ok().filter(|_| random.u8(..8) > 0);
    let mutant = progs.and_then(|mut progs| {
        multiprogs_harness::mutate(&mut progs, &mut random);
        progs.to_bytes("").ok().filter(|bytes| bytes.len() <= max_size)
    });
    let Some(bytes) = mutant else { return libfuzzer_sys::fuzzer_mutate(data, size, max_size) };
    data[..bytes.len()].copy_from_slice(&bytes);
    bytes.len()
}

/// A map of one room, with a pool and one of each kind of brush entity.
pub fn small_map() -> Vec<u8> {
    let mut map = Blueprint::new("fuzz");
    map.carve([[-256, -256, 0], [256, 256, 256]]);
    map.fill([[128, -256, 0], [256, 256, 32]], Contents::WATER);
    map.place("info_player_start", [0, 0, 25], &[]);
    map.place("info_player_deathmatch", [0, 0, 25], &[("angle", "90")]);
    map.place("weapon_rocketlauncher", [0, 32, 25], &[]);
    map.place("info_teleport_destination", [-128, 0, 25], &[("targetname", "there")]);
    map.build("func_door", [[-32, 64, 0], [32, 80, 96]], &[("angle", "-1")]);
    map.build("func_plat", [[-96, -96, 48], [-32, -32, 64]], &[("height", "48")]);
    map.build("trigger_teleport", [[32, -32, 0], [64, 32, 64]], &[("target", "there")]);
    map.compile()
}

/// Settings with which a machine is quick to make and soon runs out of everything.
pub fn cramped() -> Config {
    Config {
        budget: 20_000,
        warm_up: 0,
        global_words: 1 << 16,
        field_headroom: 16,
        entity_words: 1 << 16,
        max_entities: 128,
        string_bytes: 1 << 20,
        ..Config::default()
    }
}

/// Plays a few frames with one player on the built-in server.
pub fn play(map: &[u8], main: &[u8], addon: Option<&[u8]>) {
    let mut library = Library::default();
    library.add_bytes("maps/fuzz.bsp", map);
    library.add_bytes("progs.dat", main);
    library.add_bytes("addon.dat", addon.unwrap_or_default());
    let Ok(mut server) = Server::start(multiprogs_sim::Options {
        library,
        main: "progs.dat".into(),
        addons: addon.iter().map(|_| "addon.dat".into()).collect(),
        map: "fuzz".into(),
        config: cramped(),
        ..Default::default()
    }) else {
        return;
    };
    server.command(b"sys_ticrate 0.1; join someone; wait; as 1 +attack\n");
    let _ = (0..12).try_for_each(|_| server.frame());
    server.players();
    server.state_hash();
}
