//! Each conformance case prints the same merged as linked, or is refused.

use std::fs;

use multiprogs_dat::Progs;
use toml::{Table, Value};

use super::read;
use crate::support::{Folder, repository};

/// Leaves starting the addons to `worldspawn`, as on an engine that knows nothing of `init`.
fn without_phases(mut progs: Progs) -> Progs {
    for index in 0..progs.functions.len() {
        if matches!(progs.name(progs.functions[index].name), b"init" | b"initents") {
            progs.functions[index].name = 0;
        }
    }
    progs
}

#[test]
fn every_case_in_version_6_with_literal_names_passes_merged() {
    let (folder, mut passed, mut refused) = (Folder::new(), 0, Vec::new());
    let suites = ["tests/conformance", "tests/conformance/beyond"].map(repository);
    for entry in suites.iter().flat_map(|suite| fs::read_dir(suite).unwrap()) {
        let (path, name) =
            entry.map(|it| (it.path(), it.file_name().display().to_string())).unwrap();
        let Ok(text) = fs::read_to_string(path.join("case.toml")) else { continue };
        let mut case: Table = text.parse().unwrap();
        let main = path.join(case["main"].as_str().unwrap());
        let mut line = format!("merge \"{}\" -o {name}/out.dat", main.display());
        for addon in case.remove("addons").iter().flat_map(Value::as_array).flatten() {
            let addon = path.join(addon.as_str().unwrap());
            line.extend(addon.exists().then(|| format!(" --addon \"{}\"", addon.display())));
        }
        if let Some(order) = case.remove("spawn_order") {
            line += &format!(" --spawn-order {order}");
        }
        let outcome = folder.run(&line);
        if outcome.status != 0 {
            if !outcome.err.contains("version 6") {
                refused.push(name);
            }
            continue;
        }
        case["main"] = "out.dat".into();
        let plain = without_phases(read(&folder, &format!("{name}/out.dat")));
        // There, `init` already has a world to spawn in.
        let has_plain_twin = name != "mp40_spawn_in_init";
        let twin = has_plain_twin.then(|| format!("{name}_plain"));
        twin.iter()
            .for_each(|twin| folder.write(&format!("{twin}/out.dat"), plain.to_bytes("").unwrap()));
        for name in twin.into_iter().chain([name]) {
            folder.write(&format!("{name}/case.toml"), case.to_string());
            folder.write(
                &format!("{name}/expected.txt"),
                fs::read(path.join("expected.txt")).unwrap(),
            );
            passed += 1;
        }
    }
    assert_eq!(refused, ["mp13_own_progs"]);
    assert!(passed > 130, "{passed}");
    for engine in ["reference", "fast"] {
        let report = folder.run(&format!("test . --engine {engine}")).ok();
        assert_eq!(report, format!("{passed} passed, 0 failed\n"));
    }
}
