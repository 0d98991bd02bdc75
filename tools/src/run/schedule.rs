//! Plays a match. It prints nothing, so that any subcommand can watch one in its own way.

use anyhow::Result;
use multiprogs_sim::Server;

/// How long a match lasts, and what is typed during it.
pub struct Schedule {
    seconds: f64,
    /// In order of time.
    commands: Vec<(f64, String)>,
}

impl Schedule {
    pub fn new(seconds: f64, mut commands: Vec<(f64, String)>) -> Self {
        commands.sort_by(|a, b| a.0.total_cmp(&b.0));
        Schedule { seconds, commands }
    }

    /// Plays to the end, calling `after_frame` as it goes. The mod's fault ends the match.
    pub fn play(
        &self,
        server: &mut Server,
        mut after_frame: impl FnMut(&Server) -> Result<()>,
    ) -> Result<()> {
        let mut waiting = &self.commands[..];
        while !server.has_quit() {
            let now = server.elapsed().min(self.seconds);
            let due;
            (due, waiting) = waiting.split_at(waiting.partition_point(|(at, _)| *at <= now));
            if now == self.seconds && due.is_empty() {
                break;
            }
            due.iter().rev().for_each(|(_, command)| server.command(command.as_bytes()));
            server.frame()?;
            after_frame(server)?;
        }
        server.game().close_files();
        Ok(())
    }
}
