//! The console's `profile`.

use std::rc::Rc;

use super::Profiler;
use crate::{Game, WriteMode};

const USAGE: &str = "usage: profile [ROWS] | start | stop | json | folded\n";
/// As many as id's command shows.
const DEFAULT_ROWS: usize = 10;

impl Game {
    pub(crate) fn profile_command(&self, words: &[&str]) -> String {
        let running = self.profiler.borrow().clone();
        match (words, running) {
            (["start" | "on"], _) | ([], None) => self.start_profile(),
            (["stop" | "off"], Some(profiler)) => {
                self.stop_profile();
                format!("{}profiling is off\n", profiler.profile().tables(DEFAULT_ROWS))
            }
            (["json"], Some(profiler)) => self.save("json", &profiler.profile().to_json()),
            (["folded"], Some(profiler)) => self.save("folded", &profiler.folded_stacks()),
            (["stop" | "off" | "json" | "folded"], None) => "profiling is off\n".to_owned(),
            ([], Some(profiler)) => profiler.profile().tables(DEFAULT_ROWS).to_string(),
            ([rows], running) if let Ok(rows) = rows.parse() => match running {
                Some(profiler) => profiler.profile().tables(rows).to_string(),
                None => self.start_profile(),
            },
            _ => USAGE.to_owned(),
        }
    }

    fn start_profile(&self) -> String {
        self.stop_profile();
        let profiler = Rc::new(Profiler::default());
        self.vm.observe(profiler.clone());
        self.profiler.replace(Some(profiler));
        "profiling until `profile stop` or the next map; `profile` shows the figures\n".to_owned()
    }

    fn stop_profile(&self) {
        if let Some(profiler) = self.profiler.take() {
            self.vm.unobserve(&*profiler);
        }
    }

    fn save(&self, extension: &str, contents: &str) -> String {
        let name = format!("data/profile.{extension}");
        match self.engine.write_file(name.as_bytes(), contents.as_bytes(), WriteMode::Replace) {
            Ok(()) => format!("wrote {name}\n"),
            Err(error) => format!("cannot write {name}: {error}\n"),
        }
    }
}
