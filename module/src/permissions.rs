//! How much of an engine's console, cvars and files QuakeC may have.
//!
//! A console can delete files and run programs, so QuakeC never types at it. Its commands are split
//! here, judged, and written out again in a form that the engine can read in only one way.

use bstr::ByteSlice;
use multiprogs_game::plain_text;

/// The cvar in which the owner lists further commands, cvars and files.
pub const ALLOW: &str = "multiprogs_allow";
/// More commands than this at one go are taken for a loop.
pub const MAX_COMMANDS: usize = 10_000;
/// ioquake3 would take what follows 1,023 bytes for a new command.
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

pub struct Permissions {
    rules: &'static Rules,
    allowed: Vec<u8>,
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
    /// `allowed` is the value of [`ALLOW`].
    pub fn new(rules: &'static Rules, allowed: &[u8]) -> Permissions {
        Permissions { rules, allowed: allowed.to_vec() }
    }

    pub fn check_command(&self, name: &[u8]) -> Result<(), String> {
        self.check(!is_listed(self.rules.commands, name), "give the command", name)
    }

    pub fn check_setting(&self, cvar: &[u8]) -> Result<(), String> {
        let lists = [&["multiprogs_*"], self.rules.owners_cvars, self.rules.secrets];
        self.check(lists.iter().any(|list| is_listed(list, cvar)), "set", cvar)
    }

    #[inline]
    pub fn may_read(&self, cvar: &[u8]) -> bool {
        !is_listed(self.rules.secrets, cvar) || self.is_allowed(cvar)
    }

    /// Configurations and logs hold passwords. An engine cuts a long name short, so the ending
    /// alone tells nothing.
    pub fn check_file(&self, name: &[u8]) -> Result<(), String> {
        let lower = name.to_ascii_lowercase();
        let is_own = lower.starts_with(b"data/") && !lower.contains_str("..");
        self.check(
            !is_own && [".cfg", ".log"].iter().any(|it| lower.contains_str(it)),
            "read",
            name,
        )
    }

    fn check(&self, is_owners: bool, action: &str, name: &[u8]) -> Result<(), String> {
        if !is_owners || self.is_allowed(name) {
            return Ok(());
        }
        let name = plain_text(&name[..name.len().min(MAX_LINE)]);
        Err(format!("QuakeC may not {action} {name} unless the cvar {ALLOW} lists it"))
    }

    fn is_allowed(&self, name: &[u8]) -> bool {
        self.allowed.split_str(" ").any(|it| !it.is_empty() && it.eq_ignore_ascii_case(name))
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
