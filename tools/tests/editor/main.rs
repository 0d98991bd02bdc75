//! Runs `session.lua` in Neovim, with the manual's lines as its configuration.

use std::fs;
use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};
use multiprogs_harness::{find_program, run_tests, tests};

fn main() -> ExitCode {
    run_tests("nvim", tests![neovim_edits_an_addon])
}

fn neovim_edits_an_addon() -> Result<()> {
    let (tools, multiprogs) =
        (Path::new(env!("CARGO_MANIFEST_DIR")), env!("CARGO_BIN_EXE_multiprogs"));
    let home = tempfile::tempdir()?;
    let folder = home.path().join("my möd #1");
    fs::create_dir(&folder)?;
    succeed(Command::new(multiprogs).arg("export").arg(&folder))?;

    let manual = fs::read_to_string(tools.join("../docs/editors.md"))?;
    let lines = manual.split("```").find_map(|block| block.strip_prefix("lua"));
    let configuration = home.path().join("init.lua");
    fs::write(&configuration, lines.context("the manual has no lines for Neovim")?)?;

    let mut neovim = Command::new(find_program("nvim")?);
    neovim.args(["--headless", "-n", "-i", "NONE", "-u"]).arg(configuration);
    neovim.arg("-l").arg(tools.join("tests/editor/session.lua")).current_dir(folder);
    neovim.env("PATH", Path::new(multiprogs).with_file_name(""));
    neovim.envs(
        ["CONFIG", "DATA", "STATE", "CACHE"].map(|it| (format!("XDG_{it}_HOME"), home.path())),
    );
    succeed(&mut neovim)
}

fn succeed(command: &mut Command) -> Result<()> {
    let output = command.output()?;
    ensure!(output.status.success(), "{command:?}\n{}", String::from_utf8_lossy(&output.stderr));
    Ok(())
}
