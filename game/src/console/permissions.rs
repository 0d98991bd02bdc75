//! How much of an engine's console, cvars and files QuakeC may have.
//!
//! A console can delete files and run programs, so QuakeC never types at it. Its commands are split
//! here, judged, and written out again in a form that the engine can read in only one way.

use std::cell::RefCell;

use bstr::ByteSlice;
use multiprogs_dat::FileName;

use crate::{is_quakecs, plain_text};

/// The cvar in which the owner lists further commands, cvars and files.
pub const ALLOW_CVAR: &str = "multiprogs_allow";
/// The longest command. ioquake3 would take what follows 1,023 bytes for a new one.
pub const MAX_LINE: usize = 1000;

/// One engine's names. A `*` at the end of one stands for anything.
pub struct Rules {
    /// The commands that QuakeC may give, with any arguments.
    pub commands: &'static [&'static str],
    /// The cvars that it may not set. They name files and programs, or open a way to the console.
    pub owners_cvars: &'static [&'static str],
    /// The cvars that it may not read either.
    pub secrets: &'static [&'static str],
}

/// One engine's [`Rules`], with the exceptions that its owner makes.
pub struct Permissions {
    rules: &'static Rules,
    allowed: RefCell<Vec<u8>>,
    /// A bit for each length that a secret's name can have, up to 63. It rules out most cvars at once.
    secret_lengths: u64,
}

/// Whether a list has a name, in any letter case.
#[inline]
pub fn is_listed(list: &[&str], name: &[u8]) -> bool {
    list.iter().any(|listed| match listed.as_bytes() {
        [start @ .., b'*'] => {
            name.get(..start.len()).is_some_and(|it| it.eq_ignore_ascii_case(start))
        }
        whole => name.eq_ignore_ascii_case(whole),
    })
}

impl Permissions {
    /// The rules with no exceptions.
    pub fn new(rules: &'static Rules) -> Permissions {
        let lengths = |name: &&str| match name.strip_suffix('*') {
            Some(start) => u64::MAX << start.len().min(63),
            None => 1 << name.len().min(63),
        };
        let secret_lengths = rules.secrets.iter().map(lengths).fold(0, |all, more| all | more);
        Permissions { rules, allowed: RefCell::default(), secret_lengths }
    }

    /// Takes the exceptions from the value of [`ALLOW_CVAR`].
    pub fn allow(&self, names: &[u8]) {
        self.allowed.replace(names.to_vec());
    }

    /// Refuses a command that the rules do not list. Like the other checks, it gives the reason.
    pub fn check_command(&self, name: &[u8]) -> Result<(), String> {
        self.check(!is_listed(self.rules.commands, name), "give the command", name)
    }

    /// Refuses to let QuakeC set one of the owner's cvars.
    pub fn check_setting(&self, cvar: &[u8]) -> Result<(), String> {
        let lists = [&["multiprogs_*"], self.rules.owners_cvars, self.rules.secrets];
        self.check(lists.iter().any(|list| is_listed(list, cvar)), "set", cvar)
    }

    /// Whether QuakeC may see a cvar's value.
    #[inline]
    pub fn may_read(&self, cvar: &[u8]) -> bool {
        self.secret_lengths >> cvar.len().min(63) & 1 == 0
            || !is_listed(self.rules.secrets, cvar)
            || self.is_allowed(cvar)
    }

    /// Refuses to let QuakeC read what holds passwords: configurations, logs and mvdsv's accounts.
    /// An engine cuts a long name short, so the ending alone tells nothing.
    pub fn check_file(&self, name: &[u8]) -> Result<(), String> {
        let key = FileName::key(name);
        let is_secret = key.starts_with(b"accounts") && !key.contains(&b'.')
            || [".cfg", ".log"].iter().any(|ending| key.contains_str(ending));
        let is_own = FileName::new(name).is_some_and(|name| is_quakecs(&name));
        self.check(is_secret && !is_own, "read", name)
    }

    fn check(&self, is_owners: bool, action: &str, name: &[u8]) -> Result<(), String> {
        if !is_owners || self.is_allowed(name) {
            return Ok(());
        }
        let name = plain_text(&name[..name.len().min(MAX_LINE)]);
        Err(format!("QuakeC may not {action} {name} unless the cvar {ALLOW_CVAR} lists it"))
    }

    /// Whether the owner has listed a name.
    pub fn is_allowed(&self, name: &[u8]) -> bool {
        self.allowed
            .borrow()
            .split_str(" ")
            .any(|it| !it.is_empty() && it.eq_ignore_ascii_case(name))
    }
}

/// A line of exactly these words. In quotes no engine sees a `$`, a `;` or a comment.
pub fn command_line(words: &[&[u8]]) -> Result<Vec<u8>, String> {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-.+".contains(byte);
    let written = words.iter().map(|&word| match !word.is_empty() && word.iter().all(is_plain) {
        true => word.to_vec(),
        false => [b"\"", word, b"\""].concat(),
    });
    let line = bstr::join(" ", written);
    if line.len() > MAX_LINE || words.iter().any(|word| word.find_byteset(b"\"\n\r\0").is_some()) {
        return Err(format!("a command has a quote inside a word, or more than {MAX_LINE} bytes"));
    }
    Ok([&line[..], b"\n"].concat())
}

#[test]
fn a_line_has_no_second_meaning() {
    let line = command_line(&[b"echo", b"$x", b"", b"a;b", b"/*"]).unwrap();
    assert_eq!(line.as_bstr(), "echo \"$x\" \"\" \"a;b\" \"/*\"\n");
    for word in [&b"a\"b"[..], b"a\nb", &[b'x'; MAX_LINE]] {
        assert!(command_line(&[b"echo", word]).is_err());
    }
}
