//! Follows docs/tutorial.md: saves each file that it shows, and types each command.

use crate::support::{Folder, repository};

#[test]
fn the_tutorial_works_as_written() {
    let page = std::fs::read_to_string(repository("docs/tutorial.md")).unwrap();
    // Our mod stands in for id's, and has the functions that the page names.
    let folder = Folder::with_mod();
    let mut commands = 0;
    for (kind, body) in page.split("```").skip(1).step_by(2).filter_map(|it| it.split_once('\n')) {
        if let Some(file) = kind.strip_prefix("c ") {
            assert!(body.lines().count() < 10, "{file} is too long for a tutorial");
            folder.write(file, body);
        }
        if let Some(file) = kind.strip_prefix("toml ") {
            folder.write(file, body);
        }
        for step in body.split("$ multiprogs ").skip(1) {
            let (command, shown) = step.split_once('\n').unwrap();
            let printed = folder.run(command).ok();
            for piece in shown.lines().flat_map(|line| line.split("...")) {
                assert!(printed.contains(piece), "{command} did not print {piece:?}:\n{printed}");
            }
            commands += 1;
        }
    }
    assert!(commands >= 5);
}
