//! Finds which of a frame's announcements is about which death.

/// The names of a death's victim and its killer.
pub type Death<'a> = (&'a str, Option<&'a str>);

/// The line for each death, if there is one. No line serves twice.
pub fn assign<'a>(deaths: &[Death], lines: &'a [String], names: &[&str]) -> Vec<Option<&'a str>> {
    let is_chat = |line: &str| {
        names.iter().any(|name| line.strip_prefix(name).is_some_and(|rest| rest.starts_with(": ")))
    };
    let mut unused: Vec<_> = lines
        .iter()
        .filter(|line| !is_chat(line))
        .map(|line| (line.as_str(), mentions(line, names)))
        .collect();
    let mut assigned = vec![None; deaths.len()];
    // The surest readings go first: most obituaries name the victim, and then the killer.
    let readings: [fn(&[&str], Death) -> bool; 3] = [
        |named, (victim, killer)| named.iter().copied().eq([victim].into_iter().chain(killer)),
        |named, (victim, killer)| killer.is_some_and(|killer| named == [killer, victim]),
        |named, (victim, _)| named.first() == Some(&victim),
    ];
    for fits in readings {
        for (&death, line) in deaths.iter().zip(&mut assigned).filter(|(_, line)| line.is_none()) {
            let found = unused.iter().position(|(_, named)| fits(named, death));
            *line = found.map(|at| unused.remove(at).0);
        }
    }
    assigned
}

/// The names in a line, in order. Each stands as whole words, and the longest that fits is meant.
fn mentions<'a>(line: &str, names: &[&'a str]) -> Vec<&'a str> {
    let splits_a_word = |at: usize| {
        line[..at].ends_with(char::is_alphanumeric) && line[at..].starts_with(char::is_alphanumeric)
    };
    let (mut found, mut read) = (Vec::new(), 0);
    for (at, _) in line.char_indices().filter(|&(at, _)| !splits_a_word(at)) {
        let is_here = |name: &&&str| {
            at >= read && line[at..].starts_with(**name) && !splits_a_word(at + name.len())
        };
        let here = names.iter().filter(|name| !name.is_empty()).filter(is_here);
        if let Some(name) = here.max_by_key(|name| name.len()) {
            found.push(*name);
            read = at + name.len();
        }
    }
    found
}

#[test]
fn a_line_goes_to_the_player_whom_it_names_in_full() {
    let names = ["Bot1", "Bot10", "Bot1 Jr", "Ada", "Eve"];
    let lines = [
        "Bot1: oops",
        "Bot10 rides Ada's rocket",
        "Bot1 Jr sleeps with the fishes",
        "Ada squishes Eve",
        "Bot1 was nailed by Bot10",
    ]
    .map(String::from);
    let deaths = [
        ("Ada", None),
        ("Bot1", Some("Bot10")),
        ("Bot10", Some("Ada")),
        ("Bot1 Jr", None),
        ("Eve", Some("Ada")),
    ];
    let expected = [None, Some(4), Some(1), Some(2), Some(3)];
    assert_eq!(assign(&deaths, &lines, &names), expected.map(|at| at.map(|at| &lines[at][..])));
}
