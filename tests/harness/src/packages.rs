//! Fetches the packages that a test's scripts need, and runs programs that must succeed.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// Runs a program, and fails with all that it said if it does.
pub fn succeed(command: &mut Command) -> Result<()> {
    let output = command.output().with_context(|| format!("{command:?}"))?;
    let said = [output.stdout, output.stderr].concat();
    ensure!(output.status.success(), "{command:?}\n{}", String::from_utf8_lossy(&said));
    Ok(())
}

/// Puts what a `package.json` lists into a folder's `node_modules`, and the Python packages that
/// are named into the folder itself. They are fetched once.
pub fn install_packages(folder: &Path, package_json: &str, python: &[&str]) -> Result<()> {
    let (stamp, wanted) = (folder.join("installed"), format!("{python:?}\n{package_json}"));
    if fs::read_to_string(&stamp).is_ok_and(|installed| installed == wanted) {
        return Ok(());
    }
    fs::create_dir_all(folder)?;
    fs::write(folder.join("package.json"), package_json)?;
    let npm = ["install", "--ignore-scripts", "--no-audit", "--no-fund"];
    succeed(Command::new("npm").args(npm).current_dir(folder))?;
    for package in python {
        let pip = ["-m", "pip", "install", "--upgrade", "--no-compile", "--target", ".", package];
        succeed(Command::new("python3").args(pip).current_dir(folder))?;
    }
    Ok(fs::write(stamp, wanted)?)
}
