//! A progs and its addons on the [`Headless`] engine, whose functions are called one by one.

use std::cell::RefCell;
use std::rc::Rc;

use anyhow::{Result, bail, ensure};
use multiprogs_game::{Game, Report, Settings};
use multiprogs_vm::{Config, Entity};

use crate::files::NamedFiles;
use crate::headless::{Headless, Output};

/// A progs that is loaded and has not run yet.
pub struct Mapless {
    pub game: Rc<Game>,
    /// Why files could not be loaded.
    refusals: Rc<RefCell<Vec<String>>>,
}

impl Mapless {
    pub fn load(
        files: NamedFiles,
        addons: Vec<String>,
        config: Config,
        output: impl Fn(Output) + 'static,
    ) -> Result<Mapless> {
        let settings = Settings { config, main: files.main, addons, client_slots: 0 };
        let refusals = Rc::<RefCell<Vec<String>>>::default();
        let noted = refusals.clone();
        let engine = Headless::new(files.library, move |shown| {
            if let Output::Report(Report::NotLoaded(why)) = shown {
                noted.borrow_mut().push(why.clone());
            }
            output(shown);
        });
        Ok(Mapless { game: Game::load(engine, &settings)?, refusals })
    }

    /// Starts the progs and its addons, and calls the functions. The first fault ends it.
    pub fn run(&self, functions: &[String]) -> Result<()> {
        self.start()?;
        functions.iter().try_for_each(|name| self.call(name))
    }

    pub fn start(&self) -> Result<()> {
        let game = &*self.game;
        Headless::start(game)?;
        for addon in game.addon_list() {
            let is_about_it = |why: &String| why.starts_with(&format!("{addon}: "));
            ensure!(!self.refusals.borrow().iter().any(is_about_it), "{addon} was not loaded");
        }
        Ok(game.spawn_entities(&[])?)
    }

    /// Calls one function as a frame of its own.
    pub fn call(&self, name: &str) -> Result<()> {
        let (game, vm) = (&*self.game, self.game.vm());
        let Some(function) = vm.function(name) else { bail!(vm.no_such_name(name)) };
        vm.end_frame();
        vm.set(game.globals.self_, Entity::WORLD);
        vm.set(game.globals.other, Entity::WORLD);
        game.call(function, ())?;
        Ok(())
    }
}
