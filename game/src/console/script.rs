//! A console's command buffer: text in, one command at a time out. Servers and clients share it.

use std::collections::VecDeque;

use bstr::ByteSlice;

/// Far more than the longest waypoint script.
const CAPACITY: usize = 4 << 20;
/// What a piece of text counts for beyond its bytes.
const OVERHEAD: usize = 64;
/// A command that leads to more aliases and files than this, with no `wait`, is in a loop.
const MAX_EXPANSIONS: usize = 1000;
/// The commands beyond these wait for the next frame.
const MAX_COMMANDS_A_FRAME: usize = 10_000;

/// Why text was not added to a [`Script`].
#[derive(Debug, thiserror::Error)]
pub enum ScriptError {
    /// The buffer would outgrow its capacity.
    #[error("the console holds at most {} MiB of commands", CAPACITY >> 20)]
    Full,
    /// All the aliases and files that had begun to run are dropped too.
    #[error("the console's commands never end; an alias or exec calls itself")]
    Endless,
}

/// Whole lines with one author.
struct Piece<A> {
    text: VecDeque<u8>,
    author: A,
    /// Whether it is the body of an alias or a file.
    is_expansion: bool,
}

/// Console commands that have yet to run, each with its author `A`.
#[derive(Default)]
pub struct Script<A = ()> {
    /// None is empty.
    pieces: VecDeque<Piece<A>>,
    /// What has been appended since the last line break.
    unfinished: Vec<u8>,
    bytes: usize,
    expansions: usize,
    commands_this_frame: usize,
    is_waiting: bool,
}

impl<A: Copy + Default + PartialEq> Script<A> {
    /// Adds text by the default author at the end. A line runs only once it has its ending, as
    /// QuakeC often sends a command in pieces.
    pub fn append(&mut self, text: &[u8]) -> Result<(), ScriptError> {
        self.make_room(text)?;
        let (lines, rest) = text.split_at(text.rfind_byte(b'\n').map_or(0, |end| end + 1));
        if !lines.is_empty() {
            let (author, is_expansion) = (A::default(), false);
            let last = self.pieces.pop_back_if(|last| last.author == author && !last.is_expansion);
            let mut last = last.unwrap_or(Piece { text: VecDeque::new(), author, is_expansion });
            last.text.extend(self.unfinished.drain(..).chain(lines.iter().copied()));
            self.pieces.push_back(last);
        }
        self.unfinished.extend(rest);
        self.bytes += text.len();
        Ok(())
    }

    /// Gives the last line its ending, if it lacks one.
    pub fn finish_line(&mut self) {
        if !self.unfinished.is_empty() && self.append(b"\n").is_err() {
            self.bytes -= std::mem::take(&mut self.unfinished).len();
        }
    }

    /// Adds whole commands, to run before all others.
    pub fn insert(&mut self, text: &[u8], author: A) -> Result<(), ScriptError> {
        self.push_front(text, author, false)
    }

    /// Likewise for the body of an alias or a file, which could go on calling itself.
    pub fn expand(&mut self, text: &[u8], author: A) -> Result<(), ScriptError> {
        self.expansions += 1;
        if self.expansions > MAX_EXPANSIONS {
            self.pieces.retain(|piece| !piece.is_expansion);
            let waiting: usize = self.pieces.iter().map(|piece| piece.text.len()).sum();
            self.bytes = waiting + self.unfinished.len();
            return Err(ScriptError::Endless);
        }
        self.push_front(text, author, true)
    }

    /// Holds back all commands until [`Script::next_frame`].
    pub fn wait(&mut self) {
        (self.is_waiting, self.expansions) = (true, 0);
    }

    /// Ends a [`Script::wait`].
    #[inline]
    pub fn next_frame(&mut self) {
        (self.is_waiting, self.commands_this_frame) = (false, 0);
    }

    /// Whether nothing at all is left, not even an unfinished line.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.bytes == 0
    }

    /// Who wrote the next command, if one is due in this frame.
    pub fn next_author(&self) -> Option<A> {
        let is_due = !self.is_waiting && self.commands_this_frame < MAX_COMMANDS_A_FRAME;
        self.pieces.front().filter(|_| is_due).map(|piece| piece.author)
    }

    /// The next command that is due. It ends with its line, or at a semicolon outside quotes and
    /// comments.
    pub fn next_command(&mut self) -> Option<Vec<u8>> {
        self.take(cut_command)
    }

    /// The first command of the next line that is due, and the second, which is not to run.
    pub fn first_of_line(&mut self) -> Option<[Vec<u8>; 2]> {
        self.take(|text| {
            let end = text.iter().position(|&byte| byte == b'\n').map_or(text.len(), |end| end + 1);
            let mut line = text.drain(..end).collect();
            [(); 2].map(|()| cut_command(&mut line))
        })
    }

    fn take<T>(&mut self, cut: impl FnOnce(&mut VecDeque<u8>) -> T) -> Option<T> {
        self.next_author()?;
        let piece = self.pieces.front_mut()?;
        let length = piece.text.len();
        let taken = cut(&mut piece.text);
        self.bytes -= length - piece.text.len();
        self.commands_this_frame += 1;
        if !piece.is_expansion {
            self.expansions = 0;
        }
        self.pieces.pop_front_if(|piece| piece.text.is_empty());
        Some(taken)
    }

    fn push_front(
        &mut self,
        text: &[u8],
        author: A,
        is_expansion: bool,
    ) -> Result<(), ScriptError> {
        self.make_room(text)?;
        let text: VecDeque<u8> = [text, b"\n"].concat().into();
        self.bytes += text.len();
        self.pieces.push_front(Piece { text, author, is_expansion });
        Ok(())
    }

    fn make_room(&self, text: &[u8]) -> Result<(), ScriptError> {
        let taken = self.bytes + self.pieces.len() * OVERHEAD;
        if taken + text.len() > CAPACITY { Err(ScriptError::Full) } else { Ok(()) }
    }
}

fn cut_command(text: &mut VecDeque<u8>) -> Vec<u8> {
    let (mut command, mut in_quotes, mut in_comment) = (Vec::new(), false, false);
    while let Some(byte) = text.pop_front() {
        let starts_word = command.last().is_none_or(|&last| last <= b' ' || last == b'"');
        match byte {
            b'\n' | b'\r' => break,
            _ if in_comment => continue,
            b';' if !in_quotes => break,
            b'/' if !in_quotes && starts_word && text.front() == Some(&b'/') => in_comment = true,
            _ => command.push(byte),
        }
        in_quotes ^= byte == b'"';
    }
    command
}

#[cfg(test)]
mod tests {
    use super::*;

    fn due(script: &mut Script) -> Vec<String> {
        std::iter::from_fn(|| String::from_utf8(script.next_command()?).ok()).collect()
    }

    #[test]
    fn commands_end_at_lines_and_at_bare_semicolons() {
        let mut script = Script::default();
        script.append(b"c \"x;y\" // d; e\nf http://g;").unwrap();
        script.append(b"h").unwrap();
        script.insert(b"a;b", ()).unwrap();
        assert_eq!(due(&mut script), ["a", "b", "c \"x;y\" "]);
        script.finish_line();
        assert_eq!(due(&mut script), ["f http://g", "h"]);
        assert!(script.is_empty());
    }

    #[test]
    fn a_long_script_is_spread_over_frames_and_loses_nothing() {
        let mut script = Script::default();
        script.append(&b"a\n".repeat(MAX_COMMANDS_A_FRAME + 3)).unwrap();
        assert_eq!(due(&mut script).len(), MAX_COMMANDS_A_FRAME);
        script.next_frame();
        assert_eq!(due(&mut script).len(), 3);
    }
}
