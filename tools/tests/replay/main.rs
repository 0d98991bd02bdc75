//! Runs `page.js`, which uses replays in a real browser as a viewer would.
//!
//! The browser's driver comes from npm. So the test runs only where `MULTIPROGS_MAPS` says that
//! everything is to be had, or with `--ignored`.

use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::Result;
use libtest_mimic::{Arguments, Trial};
use multiprogs_harness::{find_program, install_packages, private_port, real_maps, succeed};

fn main() -> ExitCode {
    let test = || the_page_works_in_a_browser().map_err(|error| format!("{error:?}").into());
    let trial = Trial::test("the_page_works_in_a_browser", test);
    let trials = vec![trial.with_ignored_flag(real_maps().is_none())];
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn the_page_works_in_a_browser() -> Result<()> {
    let packages = Path::new(env!("CARGO_TARGET_TMPDIR")).join("replay");
    install_packages(&packages, include_str!("package.json"), &[])?;
    private_port()?;
    let folder = tempfile::tempdir()?;
    let mut node = Command::new("node");
    node.arg("--test-reporter=spec");
    node.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/replay/page.js"));
    node.arg(env!("CARGO_BIN_EXE_multiprogs")).arg(find_program("chromium")?);
    succeed(node.env("NODE_PATH", packages.join("node_modules")).current_dir(&folder))
}
