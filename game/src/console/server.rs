//! A server's console: `exec`, aliases, `wait`, `$cvar` and cvars, for its owner and for QuakeC.
//!
//! Whatever makes a real engine take text for commands would lead past the permissions. So all of
//! that is carried out here, and the server gets only single commands that have been checked.

use std::cell::RefCell;
use std::io;

use bstr::ByteSlice;
use multiprogs_dat::{Family, FileName};

use super::rules::{OWNERS_COMMANDS, RULES, TAKE_FILES};
use super::{MAX_LINE, Permissions, Script, ScriptError, is_listed};
use crate::files::is_quakecs;
use crate::{Cvars, parse_float, plain_text, tokenize, without_bom};

/// QuakeC's aliases are kept in cvars whose names start so, as those outlast a game module.
const ALIAS_PREFIX: &[u8] = b"qcalias_";
/// The file that mvdsv runs by itself when it starts.
const SERVER_CONFIG: &str = "server.cfg";
/// How far a `$` looks for the name of a cvar.
const MAX_CVAR_NAME: usize = 63;
/// The owner's commands need only be kept from growing without end.
const MAX_OWNERS_LINE: usize = 1 << 20;

/// What a [`Console`] needs of its server. The console has checked every request.
pub trait ConsoleServer {
    /// A cvar's text, if there is such a cvar.
    fn cvar_text(&self, name: &[u8]) -> Option<Vec<u8>>;
    /// Sets a cvar, creating it if need be.
    fn store_cvar(&self, name: &[u8], value: &[u8]);
    /// Reads a file of the game for `exec`.
    fn read_script(&self, name: &FileName) -> io::Result<Option<Vec<u8>>>;
    /// Likewise, for a name that starts from the folder which holds the game folders.
    fn read_script_above(&self, name: &FileName) -> io::Result<Option<Vec<u8>>>;
    /// Shows a line that mvdsv's own console would show too.
    fn answer(&self, line: &str);
    /// Tells the owner why something was not done.
    fn complain(&self, reason: &str);
}

/// Who wrote a command, which decides what it may do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Author {
    /// The server's owner, who may do anything.
    Owner,
    /// QuakeC, through `localcmd`.
    #[default]
    QuakeC,
    /// An alias of QuakeC's, or a file that it could have written.
    Script,
    /// One of the owner's files, which QuakeC has run.
    Config,
    /// `server.cfg` or a file that it runs, which QuakeC has run again to reset the game. What
    /// QuakeC may not do is passed over in silence: the server did it when it started.
    ServerConfig,
}

/// A command for the server to carry out.
#[derive(Debug)]
pub struct Command {
    /// As it was written, with its cvars expanded.
    pub line: Vec<u8>,
    /// Its first word, in lower case.
    pub name: Vec<u8>,
    /// Who wrote it.
    pub author: Author,
    /// Whether a real engine may have it with its arguments. If not, it is for
    /// [`Game::console`](crate::Game::console), or the name of one of the owner's aliases.
    pub is_permitted: bool,
}

impl Command {
    /// Its words.
    pub fn words(&self) -> Vec<&[u8]> {
        tokenize(&self.line)
    }

    /// The words after the first.
    pub fn arguments(&self) -> Vec<&[u8]> {
        self.words().split_off(1)
    }
}

/// The commands that wait at a server's console, and the rules for them.
pub struct Console {
    /// What QuakeC may do.
    pub permissions: Permissions,
    script: RefCell<Script<Author>>,
    owners_aliases: Cvars,
}

impl Default for Console {
    fn default() -> Self {
        let permissions = Permissions::new(&RULES);
        Console { permissions, script: RefCell::default(), owners_aliases: Cvars::default() }
    }
}

/// The queue.
impl Console {
    /// Adds QuakeC's text at the end.
    pub fn append(&self, text: &[u8]) -> Result<(), ScriptError> {
        self.script.borrow_mut().append(text)
    }

    /// Adds whole commands, to run before all others.
    pub fn insert(&self, text: &[u8], author: Author) -> Result<(), ScriptError> {
        self.script.borrow_mut().insert(text, author)
    }

    /// Puts a command back, to be tried again in the next frame.
    pub fn put_off(&self, command: &Command) -> Result<(), ScriptError> {
        self.script.borrow_mut().wait();
        self.insert(&command.line, command.author)
    }

    /// Ends a `wait`, and says whether any text is left.
    #[inline]
    pub fn next_frame(&self) -> bool {
        let mut script = self.script.borrow_mut();
        script.next_frame();
        !script.is_empty()
    }

    /// Runs the script as far as the next command that is the server's, if one is due.
    /// Call this between frames: a last line runs even if it has no ending.
    pub fn next_command(&self, server: &dyn ConsoleServer, family: Family) -> Option<Command> {
        self.script.borrow_mut().finish_line();
        loop {
            let (line, author) = self.next_line(server, family)?;
            match self.run(server, &line, author, family) {
                Ok(None) => {}
                Ok(command) => return command,
                Err(reason) => server.complain(&reason),
            }
        }
    }

    /// Takes out the commands that are behind a `wait`, one to a line.
    pub fn take_rest(&self, server: &dyn ConsoleServer, family: Family) -> Vec<u8> {
        self.next_frame();
        let lines = std::iter::from_fn(|| self.next_line(server, family)).map(|(line, _)| line);
        bstr::join("\n", lines.filter(|line| !line.trim_ascii().is_empty()))
    }

    /// mvdsv runs nothing after a semicolon, as mods put players' text into commands. NetQuake's
    /// scripts, such as FrikBot's waypoints, need their semicolons, and hold no such text.
    fn next_line(&self, server: &dyn ConsoleServer, family: Family) -> Option<(Vec<u8>, Author)> {
        let mut script = self.script.borrow_mut();
        let author = script.next_author()?;
        if author == Author::Owner || author != Author::QuakeC && family == Family::NetQuake {
            return Some((script.next_command()?, author));
        }
        let [command, dropped] = script.first_of_line()?;
        if let Some(name) = tokenize(&dropped).first() {
            server.answer(&format!("{} follows a semicolon, and is not run", excerpt(name)));
        }
        Some((command, author))
    }
}

/// Cvars, as QuakeC's builtins have them.
impl Console {
    /// Sets a cvar if QuakeC may.
    pub fn set_cvar(&self, server: &dyn ConsoleServer, name: &[u8], value: &[u8]) {
        self.set(server, name, value, Author::QuakeC).unwrap_or_else(|why| server.complain(&why));
    }

    fn set(
        &self,
        server: &dyn ConsoleServer,
        name: &[u8],
        value: &[u8],
        author: Author,
    ) -> Result<(), String> {
        match self.permissions.check_setting(name) {
            Err(_) if author == Author::ServerConfig => {}
            Err(refusal) if author != Author::Owner => {
                // Giving a cvar the value that it has already is no change to refuse.
                server.cvar_text(name).filter(|text| text == value).ok_or(refusal)?;
            }
            _ => server.store_cvar(name, value),
        }
        Ok(())
    }

    /// A cvar's text as an author sees it. Secrets are empty.
    fn get(&self, server: &dyn ConsoleServer, name: &[u8], author: Author) -> Option<Vec<u8>> {
        let is_shown = author == Author::Owner || self.permissions.may_read(name);
        if is_shown { server.cvar_text(name) } else { Some(Vec::new()) }
    }
}

/// Single commands.
impl Console {
    fn run(
        &self,
        server: &dyn ConsoleServer,
        line: &[u8],
        author: Author,
        family: Family,
    ) -> Result<Option<Command>, String> {
        let line = self.with_cvars_expanded(server, line, author)?;
        let words = tokenize(&line);
        let Some((name, arguments)) = words.split_first() else { return Ok(None) };
        let name = name.to_ascii_lowercase();
        let set = |cvar, value: &[u8]| self.set(server, cvar, value, author);
        let change = |cvar, new: &dyn Fn(f32) -> f32| match self.get(server, cvar, author) {
            Some(old) => set(cvar, new(parse_float(&old)).to_string().as_bytes()),
            None => {
                server.answer(&format!("Unknown variable \"{}\"", excerpt(cvar)));
                Ok(())
            }
        };
        let takes_stray_words = author == Author::Owner || family == Family::NetQuake;
        match (&name[..], arguments) {
            (b"wait", _) => self.script.borrow_mut().wait(),
            (b"exec", [file]) => self.exec(server, file, author)?,
            (b"alias", [alias, body @ ..]) => {
                self.define(server, alias, &body.join(&b' '), author)?
            }
            (b"unalias", [alias]) => self.define(server, alias, b"", author)?,
            (b"set" | b"seta", [cvar, value]) => set(cvar, value)?,
            (b"set" | b"seta", [cvar, value, ..]) if takes_stray_words => set(cvar, value)?,
            (b"toggle", [cvar]) => change(cvar, &|old| f32::from(old == 0.0))?,
            (b"inc", [cvar]) => change(cvar, &|old| old + 1.0)?,
            (b"inc", [cvar, step]) => change(cvar, &|old| old + parse_float(step))?,
            (b"exec" | b"alias" | b"unalias" | b"set" | b"seta" | b"toggle" | b"inc", _) => {
                server.answer(&format!("{}: wrong number of arguments", excerpt(&name)));
            }
            _ => {
                let is_permitted = match self.is_permitted(&name, arguments, author, family) {
                    Err(_) if author == Author::ServerConfig => return Ok(None),
                    is_permitted => is_permitted?,
                };
                let is_done = !is_permitted && self.run_cvar_or_alias(server, &words, author)?;
                let is_permitted = is_permitted || self.permissions.is_allowed(&name);
                return Ok((!is_done).then_some(Command { line, name, author, is_permitted }));
            }
        }
        Ok(None)
    }

    /// `Ok(false)` is for a name that is none of the engine's commands, as far as we know.
    fn is_permitted(
        &self,
        name: &[u8],
        arguments: &[&[u8]],
        author: Author,
        family: Family,
    ) -> Result<bool, String> {
        let is_change = name == b"changelevel" && family == Family::NetQuake;
        let is_owners = is_listed(OWNERS_COMMANDS, name);
        if author != Author::Owner {
            if is_owners {
                self.permissions.check_command(name)?;
            }
            // mvdsv finds `..` in the middle of a word as dangerous as on its own.
            let escapes = |file: &&&[u8]| file.contains_str("..") || FileName::new(file).is_none();
            let files = if is_change || is_listed(TAKE_FILES, name) { arguments } else { &[] };
            if let Some(file) = files.iter().filter(|file| !file.is_empty()).find(escapes) {
                return Err(format!("{} is outside the game folder", excerpt(file)));
            }
        }
        Ok(is_owners || is_change || is_listed(RULES.commands, name))
    }

    /// Says whether the first word was the name of a cvar or an alias.
    fn run_cvar_or_alias(
        &self,
        server: &dyn ConsoleServer,
        words: &[&[u8]],
        author: Author,
    ) -> Result<bool, String> {
        let (name, value) = (words[0], &words[1..]);
        // The built-in server lacks most of the owner's cvars, but must refuse them all the same.
        let is_owners = author != Author::Owner && self.permissions.check_setting(name).is_err();
        let text = self.get(server, name, author);
        if !value.is_empty() && (text.is_some() || is_owners) {
            self.set(server, name, &value.join(&b' '), author)?;
        } else if let Some(text) = text {
            server.answer(&format!("\"{}\" is \"{}\"", excerpt(name), plain_text(&text)));
        } else if let Some((body, author)) = self.alias(server, name) {
            self.script.borrow_mut().expand(&body, author).map_err(|error| error.to_string())?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// An alias runs with the rights of whoever defined it.
    fn alias(&self, server: &dyn ConsoleServer, name: &[u8]) -> Option<(Vec<u8>, Author)> {
        let quakecs = server.cvar_text(&[ALIAS_PREFIX, name].concat());
        let bodies = [(quakecs, Author::Script), (self.owners_aliases.text(name), Author::Owner)];
        bodies.into_iter().find_map(|(body, by)| Some((body.filter(|it| !it.is_empty())?, by)))
    }

    fn define(
        &self,
        server: &dyn ConsoleServer,
        name: &[u8],
        body: &[u8],
        author: Author,
    ) -> Result<(), String> {
        let cvar = [ALIAS_PREFIX, name].concat();
        match author {
            // The server has this alias already, with all the owner's rights.
            Author::ServerConfig => {}
            Author::Owner => {
                self.owners_aliases.set(name, body).map_err(|full| full.to_string())?;
                server.cvar_text(&cvar).inspect(|_| server.store_cvar(&cvar, b""));
            }
            _ => server.store_cvar(&cvar, body),
        }
        Ok(())
    }

    fn exec(&self, server: &dyn ConsoleServer, path: &[u8], author: Author) -> Result<(), String> {
        // Owners share settings between game folders, as in `exec ../ktx/mvdsv.cfg`.
        let is_owners = matches!(author, Author::Owner | Author::Config | Author::ServerConfig);
        let above = path.strip_prefix(b"../").or(path.strip_prefix(b"..\\")).filter(|_| is_owners);
        let failed = |why: &dyn std::fmt::Display| format!("cannot exec {}: {why}", excerpt(path));
        let name =
            FileName::new(above.unwrap_or(path)).ok_or_else(|| failed(&FileName::OUTSIDE))?;
        // The lines of a log or of the list of accounts would reach QuakeC as unknown commands.
        if author != Author::Owner && !FileName::key(&name).ends_with(b".cfg") {
            above.map_or(Ok(()), |_| Err(failed(&FileName::OUTSIDE)))?;
            self.permissions.check_file(name.as_ref())?;
        }
        let read = match above {
            Some(_) => server.read_script_above(&name),
            None => server.read_script(&name),
        };
        let Some(text) = read.map_err(|error| failed(&error))? else {
            if author == Author::Owner {
                return Err(failed(&"the game has no such file"));
            }
            // Mods try files that only some owners have.
            server.answer(&format!("couldn't exec {}", excerpt(path)));
            return Ok(());
        };
        if author != Author::Owner {
            server.answer(&format!("execing {}", excerpt(path)));
        }
        let author = match author {
            Author::Owner => author,
            _ if is_quakecs(&name) => Author::Script,
            _ if author == Author::ServerConfig || FileName::same(&name, SERVER_CONFIG) => {
                Author::ServerConfig
            }
            _ => Author::Config,
        };
        let lines = without_bom(&text).replace("\r\n", "\n").replace("\r", "\n");
        self.script.borrow_mut().expand(&lines, author).map_err(|error| error.to_string())
    }

    /// Replaces each `$` outside quotes, together with the longest name of a cvar that follows it.
    fn with_cvars_expanded(
        &self,
        server: &dyn ConsoleServer,
        mut rest: &[u8],
        author: Author,
    ) -> Result<Vec<u8>, String> {
        let limit = if author == Author::Owner { MAX_OWNERS_LINE } else { MAX_LINE };
        let (mut line, mut in_quotes) = (Vec::new(), false);
        while let Some(&byte) = rest.split_off_first() {
            in_quotes ^= byte == b'"';
            let in_name =
                |next: &&u8| byte == b'$' && !in_quotes && **next > b' ' && **next != b'$';
            let longest = rest.iter().take(MAX_CVAR_NAME).take_while(in_name).count();
            let cvar = |length| Some((self.get(server, &rest[..length], author)?, length));
            match (1..=longest).rev().find_map(cvar) {
                Some((text, length)) => {
                    line.extend(text);
                    rest = &rest[length..];
                }
                None => line.push(byte),
            }
            if line.len() > limit {
                return Err(format!("a command has more than {limit} bytes"));
            }
        }
        Ok(line)
    }
}

/// QuakeC's words, fit for a message.
fn excerpt(word: &[u8]) -> String {
    plain_text(&word[..word.len().min(MAX_CVAR_NAME * 2)])
}
