//! Compiles every `*/*.src` below this folder, and lists the results and the headers for `lib.rs`.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use multiprogs_compiler::{Disk, Options, Severity, Warnings, compile};

fn main() -> Result<(), Box<dyn Error>> {
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let include = root.join("include");
    println!("cargo::rerun-if-changed={}", root.display());

    let options = Options {
        include_folders: vec![include.clone()],
        warnings: Warnings { default: Some(Severity::Error), ..Warnings::default() },
        ..Options::default()
    };
    let (mut progs, mut headers) = (String::new(), String::new());
    for path in files_below(&root)? {
        if let Ok(name) = path.strip_prefix(&include) {
            let name = name.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
            writeln!(headers, "({name:?}, include_bytes!({path:?})),")?;
        } else if path.extension().is_some_and(|extension| extension == "src") {
            writeln!(progs, "{},", build(&path, &options, &out)?)?;
        }
    }
    fs::write(out.join("progs.rs"), format!("&[{progs}]"))?;
    fs::write(out.join("headers.rs"), format!("&[{headers}]"))?;
    Ok(())
}

/// Writes a project's files into `out`, and returns the Rust expression that embeds them.
fn build(project: &Path, options: &Options, out: &Path) -> Result<String, Box<dyn Error>> {
    let build = compile(project, &Disk::default(), options);
    let name =
        build.output.as_deref().and_then(Path::file_name).map(|name| name.display().to_string());
    let progs = build.into_progs()?;
    let name = name.ok_or_else(|| format!("{} names no output", project.display()))?;
    let (dat, lines) = (out.join(&name), out.join(&name).with_extension("lno"));
    fs::write(&dat, progs.to_bytes(&name)?)?;
    fs::write(&lines, progs.lines_to_bytes())?;
    Ok(format!(
        "Bundled {{ name: {name:?}, dat: include_bytes!({dat:?}), lines: include_bytes!({lines:?}) }}"
    ))
}

fn files_below(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        files.extend(if path.is_dir() { files_below(&path)? } else { vec![path] });
    }
    files.sort();
    Ok(files)
}
