//! The server's console. The engine stamps each print as a line, so text is sent in whole lines.

use std::cell::{Cell, RefCell};

use multiprogs_dat::{Said, shortened};
use multiprogs_vm::Vm;

use super::traps::Traps;

/// Fits the engine's print buffer, and one packet of an rcon reply.
const MAX_LINE: usize = 1000;

/// Who reads a print.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Audience {
    /// The terminal and the log file, or else whoever sent the rcon command that is running.
    #[default]
    Owner,
    /// The terminal alone. While a client's command runs, the other way would lead to that client.
    Terminal,
}

#[derive(Default)]
pub struct Console {
    pub audience: Cell<Audience>,
    unfinished_line: RefCell<Vec<u8>>,
    warnings: Said,
}

impl Console {
    pub fn print(&self, traps: &Traps, text: &[u8]) {
        let mut line = self.unfinished_line.borrow_mut();
        line.extend_from_slice(text);
        let whole_lines = memchr::memrchr(b'\n', &line).map_or(0, |end| end + 1);
        let end = if line.len() - whole_lines < MAX_LINE { whole_lines } else { line.len() };
        print_lines(traps, self.audience.get(), line.drain(..end).as_slice());
    }

    /// Prints a line of our own, which does not join what QuakeC has left unfinished.
    pub fn say(&self, traps: &Traps, line: &str) {
        self.flush(traps);
        self.print(traps, format!("{line}\n").as_bytes());
    }

    /// Says a line unless it has been said on this map, and adds where QuakeC is.
    #[cold]
    pub fn say_once(&self, traps: &Traps, vm: Option<&Vm>, line: String) {
        let line = shortened(&line);
        if self.warnings.is_new(line) {
            let place = vm.and_then(|vm| Some(format!(", in {}", vm.frame(vm.sites().next()?))));
            self.say(traps, &format!("{line}{}", place.unwrap_or_default()));
        }
    }

    #[inline]
    pub fn flush(&self, traps: &Traps) {
        if !self.unfinished_line.borrow().is_empty() {
            self.print(traps, b"\n");
        }
    }
}

pub fn print_lines(traps: &Traps, audience: Audience, text: &[u8]) {
    let lines = text.split_inclusive(|&byte| byte == b'\n').flat_map(|line| line.chunks(MAX_LINE));
    if audience == Audience::Terminal {
        lines.for_each(|line| traps.terminal_print(line));
    } else if !text.is_empty() {
        // The only trap that reaches the log and rcon is silent unless this cvar is set.
        traps.with_cvar(b"developer", b"1", || lines.for_each(|line| traps.developer_print(line)));
    }
}
