use std::cell::RefCell;
use std::io;

use bstr::ByteSlice;
use multiprogs_dat::Family::{self, NetQuake, QuakeWorld};
use multiprogs_dat::FileName;

use super::*;
use crate::Cvars;

/// A server that notes what it is told, with `!` before a complaint and `?` before a command
/// that is not permitted.
#[derive(Default)]
struct Desk {
    console: Console,
    cvars: Cvars,
    files: Vec<(&'static str, &'static str)>,
    told: RefCell<Vec<String>>,
}

impl ConsoleServer for Desk {
    fn cvar_text(&self, name: &[u8]) -> Option<Vec<u8>> {
        self.cvars.text(name)
    }

    fn store_cvar(&self, name: &[u8], value: &[u8]) {
        self.cvars.set(name, value).unwrap();
    }

    fn read_script(&self, name: &FileName) -> io::Result<Option<Vec<u8>>> {
        let file = self.files.iter().find(|(known, _)| FileName::same(known, name));
        Ok(file.map(|&(_, text)| text.into()))
    }

    fn read_script_above(&self, name: &FileName) -> io::Result<Option<Vec<u8>>> {
        self.read_script(&FileName::new(format!("above/{name}")).unwrap())
    }

    fn answer(&self, line: &str) {
        self.told.borrow_mut().push(line.to_owned());
    }

    fn complain(&self, reason: &str) {
        self.answer(&format!("! {}", reason.split(" unless").next().unwrap()));
    }
}

impl Desk {
    fn with(files: &[(&'static str, &'static str)]) -> Desk {
        let desk = Desk { files: files.into(), ..Desk::default() };
        for (name, value) in [("timelimit", "5"), ("rcon_password", "pw"), ("sv_progtype", "1")] {
            desk.store_cvar(name.as_bytes(), value.as_bytes());
        }
        desk
    }

    fn frame(&self, family: Family) -> Vec<String> {
        self.console.next_frame();
        while let Some(command) = self.console.next_command(self, family) {
            let mark = if command.is_permitted { "" } else { "? " };
            self.answer(&format!("{mark}{}", command.line.trim_ascii().as_bstr()));
        }
        self.told.take().into_iter().filter(|line| !line.starts_with("execing ")).collect()
    }

    fn quakec(&self, text: &str) -> Vec<String> {
        self.console.append(text.as_bytes()).unwrap();
        self.frame(QuakeWorld)
    }

    fn owner(&self, text: &str) -> Vec<String> {
        self.console.insert(text.as_bytes(), Author::Owner).unwrap();
        self.frame(QuakeWorld)
    }
}

#[test]
fn a_semicolon_serves_the_owner_and_netquakes_scripts() {
    let desk = Desk::with(&[("a.way", "echo a;echo b")]);
    let dropped = "echo follows a semicolon, and is not run";
    assert_eq!(desk.owner("echo a;echo b"), ["echo a", "echo b"]);
    assert_eq!(desk.quakec("echo a;echo b\nexec a.way"), [dropped, "echo a", dropped, "echo a"]);
    desk.console.append(b"echo c;echo d\nexec a.way").unwrap();
    assert_eq!(desk.frame(NetQuake), [dropped, "echo c", "echo a", "echo b"]);
}

#[test]
fn a_file_may_have_any_line_ends() {
    for file in ["echo a // x\necho b", "\u{feff}echo a\r\necho b\r\n", "// x\recho a\recho b\r"] {
        assert_eq!(Desk::with(&[("d/a.cfg", file)]).quakec("exec D\\A.cfg"), ["echo a", "echo b"]);
    }
}

#[test]
fn cvars_change_and_expand_but_secrets_stay_empty() {
    let desk = Desk::with(&[]);
    let commands = "inc TimeLimit 2\nset time 0\ntoggle time\n\
        echo $timelimits $time$none \"$time\" <$rcon_password>\nrcon_password";
    assert_eq!(desk.quakec(commands), ["echo 7s 1$none \"$time\" <>", "\"rcon_password\" is \"\""]);
    assert_eq!(desk.owner("echo $rcon_password"), ["echo pw"]);
}

#[test]
fn wait_holds_the_rest_and_a_loop_loses_only_itself() {
    let desk = Desk::with(&[]);
    assert_eq!(desk.quakec("echo a\nwait\necho b\n"), ["echo a"]);
    let endless = "! the console's commands never end; an alias or exec calls itself";
    assert_eq!(desk.quakec("alias a a\na\nmap next\n"), ["echo b", endless, "map next"]);
}

#[test]
fn an_alias_has_the_rights_of_its_maker() {
    let desk = Desk::with(&[]);
    desk.owner("alias mine rm x");
    assert_eq!(desk.quakec("mine\nalias theirs rm y"), ["rm x"]);
    assert_eq!(desk.owner("theirs"), ["! QuakeC may not give the command rm"]);
    assert_eq!(desk.quakec("unalias theirs\ntheirs 1"), ["? theirs 1"]);
}

#[test]
fn only_the_owner_reaches_files_programs_and_passwords() {
    let desk = Desk::with(&[("pwd.cfg", "master_rcon_password m"), ("a.log", "secret")]);
    for (text, refusal) in [
        ("sv_csqc_progname x", "QuakeC may not set sv_csqc_progname"),
        ("set SV_broadcast_enabled 1", "QuakeC may not set SV_broadcast_enabled"),
        ("toggle sv_progtype", "QuakeC may not set sv_progtype"),
        ("set verb rm\n$verb x", "QuakeC may not give the command rm"),
        ("record ../x", "../x is outside the game folder"),
        ("exec a.log", "QuakeC may not read a.log"),
        ("exec ../b/c.cfg", "cannot exec ../b/c.cfg: the name leads outside the game folder"),
        (
            "set master_rcon_password 0\nexec pwd.cfg",
            "QuakeC may not give the command master_rcon_password",
        ),
    ] {
        assert_eq!(desk.quakec(text), [format!("! {refusal}")]);
    }
    assert_eq!(desk.owner("sv_progtype 0; rm x; echo $sv_progtype"), ["rm x", "echo 0"]);
    desk.console.permissions.allow(b"script future");
    assert_eq!(desk.quakec("script x\nfuture y"), ["script x", "future y"]);
}

#[test]
fn a_reset_restores_the_rules_and_leaves_the_owners_settings_alone() {
    let config = "exec ../ktx/shared.cfg\nsv_progtype 0\nlogplayers\nalias a rm x\nmap dm3";
    let shared = "timelimit 20\nrcon_password other\nsetmaster x";
    let desk = Desk::with(&[
        ("server.cfg", config),
        ("above/ktx/shared.cfg", shared),
        ("mode.cfg", "sv_progtype 1\nsv_progtype 0"),
    ]);
    assert_eq!(desk.quakec("exec server.cfg\na"), ["map dm3", "? a"]);
    assert_eq!(desk.owner("echo $timelimit $sv_progtype $rcon_password"), ["echo 20 1 pw"]);
    assert_eq!(desk.quakec("exec mode.cfg"), ["! QuakeC may not set sv_progtype"]);
}
