//! A damaged progs plays on the built-in server, as the mod and as an addon, with every builtin.

#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use multiprogs_fuzz::{built, mutate_progs, plant, play, small_map};

const SEEDS: [&str; 5] = [
    "progs/deathmatch/progs.src",
    "progs/deathmatch/qwprogs.src",
    "progs/instagib/progs.src",
    "progs/fraglog/progs.src",
    "progs/warden/progs.src",
];

static MAP: LazyLock<Vec<u8>> = LazyLock::new(small_map);
static MOD: LazyLock<Vec<u8>> = LazyLock::new(|| built(SEEDS[0]));

fuzz_target!(init: plant(SEEDS.map(built)), |bytes: &[u8]| check(bytes));
fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate_progs(data, size, max_size, seed)
});

fn check(bytes: &[u8]) {
    play(&MAP, bytes, None);
    play(&MAP, &MOD, Some(bytes));
}
