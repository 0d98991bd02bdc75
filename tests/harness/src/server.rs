//! A server process of any kind: its console, its log and its end.

use std::cell::{Cell, RefCell};
use std::fs;
use std::io::Write;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use tempfile::NamedTempFile;

/// How long a test waits for what should come at once. Machines get very busy.
pub const PATIENCE: Duration = Duration::from_secs(90);

/// Polls until `attempt` gives a value.
pub fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Result<Option<T>>) -> Result<T> {
    let start = Instant::now();
    while start.elapsed() < PATIENCE {
        if let Some(value) = attempt().with_context(|| format!("waiting for {what}"))? {
            return Ok(value);
        }
        sleep(Duration::from_millis(10));
    }
    bail!("gave up waiting for {what}")
}

/// A running server, which is killed on drop.
pub struct Server {
    child: RefCell<Child>,
    log: NamedTempFile,
    commands_sent: Cell<u32>,
}

impl Server {
    /// Starts `command` with a pipe for its console and one log for all its output.
    pub fn start(command: &mut Command) -> Result<Server> {
        let log = NamedTempFile::new()?;
        command.stdin(Stdio::piped());
        command.stdout(log.as_file().try_clone()?).stderr(log.as_file().try_clone()?);
        let child = command.spawn().with_context(|| format!("cannot start {command:?}"))?;
        Ok(Server { child: child.into(), log, commands_sent: Cell::new(0) })
    }

    /// All that the server has printed so far.
    pub fn log(&self) -> Result<String> {
        Ok(String::from_utf8_lossy(&fs::read(self.log.path())?).into_owned())
    }

    /// Types a line at the console without waiting for it to run.
    pub fn type_line(&self, line: &str) -> Result<()> {
        let mut child = self.child.borrow_mut();
        let console = child.stdin.as_mut().context("the console is closed")?;
        Ok(console.write_all(format!("{line}\n").as_bytes())?)
    }

    /// Runs a console command, and returns what was printed meanwhile.
    pub fn console(&self, command: &str) -> Result<String> {
        let start = self.log()?.len();
        self.commands_sent.update(|count| count + 1);
        let marker = format!("done_{}_", self.commands_sent.get());
        self.type_line(&format!("{command}\necho {marker}"))?;
        Ok(self.wait_for(&marker)?[start..].to_owned())
    }

    /// Waits for `text` to appear in the log, and returns the log.
    pub fn wait_for(&self, text: &str) -> Result<String> {
        let found = eventually(&format!("{text:?} in the log"), || {
            let status = self.exit_status()?;
            let log = self.log()?;
            ensure!(status.is_none() || log.contains(text), "the server ended: {status:?}");
            Ok(log.contains(text).then_some(log))
        });
        found.with_context(|| self.log().unwrap_or_default())
    }

    /// How the server ended, or `None` while it runs.
    pub fn exit_status(&self) -> Result<Option<ExitStatus>> {
        Ok(self.child.borrow_mut().try_wait()?)
    }

    /// Waits for the server to end by itself.
    pub fn wait_for_exit(&self) -> Result<ExitStatus> {
        eventually("the server to end", || self.exit_status())
            .with_context(|| self.log().unwrap_or_default())
    }

    /// The CPU time that the server's first thread has taken.
    pub fn cpu_time(&self) -> Result<Duration> {
        let times = fs::read_to_string(format!("/proc/{}/schedstat", self.child.borrow().id()))?;
        Ok(Duration::from_nanos(times.split(' ').next().unwrap_or_default().parse()?))
    }

    /// How many threads the server has, and how many executable mappings.
    pub fn threads_and_code(&self) -> Result<(usize, usize)> {
        let process = format!("/proc/{}", self.child.borrow().id());
        let mappings = fs::read_to_string(format!("{process}/maps"))?;
        Ok((fs::read_dir(format!("{process}/task"))?.count(), mappings.matches("xp ").count()))
    }

    /// The server's resident memory in KiB.
    pub fn resident_memory(&self) -> Result<u64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.borrow().id()))?;
        let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
        Ok(line.context("no VmRSS")?.trim_end_matches("kB").trim().parse()?)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // Both fail only if the server has already gone.
        let child = self.child.get_mut();
        let _ = child.kill();
        let _ = child.wait();
    }
}
