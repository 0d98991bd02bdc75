//! Asks the linker and the builtin table about a progs, without running any of it.

use std::rc::Rc;

use anyhow::Result;
use multiprogs_dat::Progs;
use multiprogs_game::{Game, Settings};
use multiprogs_sim::Library;

use crate::headless::Headless;

/// The name under which [`around`] offers the progs as an addon.
pub const CANDIDATE: &str = "addon.dat";
const MAIN: &str = "progs.dat";

/// A game whose mod is `main`.
pub fn with_mod(main: &[u8]) -> Result<Rc<Game>> {
    load(Library::default(), main)
}

/// A game of the same kind as a progs, whose own mod is empty.
pub fn around(dat: &Progs, file: &[u8]) -> Result<Rc<Game>> {
    let mut library = Library::default();
    library.add_bytes(CANDIDATE, file);
    load(library, &Progs { crc: dat.crc, ..Progs::default() }.to_bytes(MAIN)?)
}

fn load(mut library: Library, main: &[u8]) -> Result<Rc<Game>> {
    library.add_bytes(MAIN, main);
    let settings = Settings { main: MAIN.to_owned(), ..Settings::default() };
    Ok(Game::load(Headless::new(library, |_| {}), &settings)?)
}
