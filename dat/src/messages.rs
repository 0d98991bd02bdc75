//! What the messages of every crate need: names to suggest, and a memory of what has been said.

use std::cell::RefCell;

use bstr::ByteSlice;
use hashbrown::HashSet;

/// Up to three of the candidates that look most like a name that was not found, the nearest first.
pub fn nearest(name: &str, candidates: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Vec<String> {
    // Comparing two names takes time in proportion to the product of their lengths.
    const LONGEST: usize = 64;
    let wanted = name.to_lowercase();
    let reach = (name.len() / 3).min(3);
    let rated = candidates.into_iter().filter_map(|other| {
        let other = Some(other.as_ref()).filter(|other| {
            (1..LONGEST).contains(&other.len()) && other.len().abs_diff(name.len()) <= reach
        });
        let other = other?.to_str_lossy();
        let distance = strsim::osa_distance(&wanted, &other.to_lowercase());
        (distance <= reach && other != name).then(|| (distance, other.into_owned()))
    });
    let mut near: Vec<_> = rated.collect();
    near.sort();
    near.dedup();
    near.into_iter().take(3).map(|(_, name)| name).collect()
}

/// The start of a warning. One may quote a progs' string, of any length.
pub fn shortened(message: &str) -> &str {
    &message[..message.floor_char_boundary(2000)]
}

/// The warnings that have been given, so that each is given once.
#[derive(Default)]
pub struct Said(RefCell<HashSet<String>>);

impl Said {
    /// A progs that goes wrong in a new way every frame must not fill the log, or our memory.
    const LIMIT: usize = 200;

    /// Whether to give this warning, which is remembered if so.
    pub fn is_new(&self, message: &str) -> bool {
        let (mut said, message) = (self.0.borrow_mut(), shortened(message));
        said.len() < Self::LIMIT && !said.contains(message) && said.insert(message.into())
    }
}

#[test]
fn near_names_come_in_order_and_a_single_letter_is_near_no_other() {
    let names = ["T_Damage", "t_damag", "T_Damag", "T_Heal", "x", ""];
    assert_eq!(nearest("T_Damag", names), ["t_damag", "T_Damage"]);
    assert!(nearest("y", names).is_empty());
}

#[test]
fn each_warning_is_new_once_up_to_the_limit() {
    let said = Said::default();
    let new = (0..1000).filter(|count| said.is_new(&(count / 2).to_string()));
    assert!(new.eq((0..2 * Said::LIMIT).step_by(2)));
}
