//! The crate's layers import one way, which the compiler cannot check within one crate.

use std::fs;
use std::path::Path;

/// From the lowest up, each with the names by which the crate's root offers it.
const LAYERS: [&[&str]; 8] = [
    &["memory", "EntityRef", "Text"],
    &["image", "FieldInfo", "Hook", "Image", "Intrinsic", "Loaded", "Touched", "Variable"],
    &["optimise"],
    &["execute", "Actor"],
    &["tiers"],
    &["threaded"],
    &["native"],
    &["api", "Vm", "Call", "Observer", "Arguments", "Files", "Folder"],
];

/// The code of all files in a folder, without comments.
fn code_in(path: &Path) -> String {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().map(|entry| code_in(&entry.unwrap().path())).collect();
    }
    let text = fs::read_to_string(path).unwrap_or_default();
    text.lines().filter(|line| !line.trim_start().starts_with("//")).collect()
}

/// The first name of each path that starts at the crate's root.
fn imports(code: &str) -> impl Iterator<Item = &str> {
    code.split("crate::").skip(1).flat_map(|rest| {
        let group = rest.strip_prefix('{').and_then(|group| group.split('}').next());
        let paths = group.map_or(vec![rest], |group| group.split(',').collect());
        paths
            .into_iter()
            .filter_map(|path| path.trim().split(|c: char| !c.is_alphanumeric()).next())
    })
}

#[test]
fn no_layer_imports_from_a_higher_one() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    for (level, layer) in LAYERS.iter().enumerate() {
        let (code, higher) = (code_in(&source.join(layer[0])), LAYERS[level + 1..].concat());
        let upwards: Vec<_> = imports(&code).filter(|name| higher.contains(name)).collect();
        assert!(upwards.is_empty(), "{} imports {upwards:?}", layer[0]);
    }
    assert!(imports(&code_in(&source.join("tiers"))).any(|name| name == "execute"));
}
