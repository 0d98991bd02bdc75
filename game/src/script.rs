//! The console's command buffer: text in, one command at a time out.

use std::collections::VecDeque;

/// Far more than the longest waypoint script.
const CAPACITY: usize = 4 << 20;

/// The buffer would outgrow its capacity.
#[derive(Debug, thiserror::Error)]
#[error("the console holds at most {} MiB of commands", CAPACITY >> 20)]
pub struct Overflow;

/// Console commands that have yet to run.
#[derive(Default)]
pub struct Script(VecDeque<u8>);

impl Script {
    /// Adds text at the end. QuakeC often sends a command in pieces.
    pub fn append(&mut self, text: &[u8]) -> Result<(), Overflow> {
        self.make_room(text)?;
        self.0.extend(text);
        Ok(())
    }

    /// Adds whole commands, to run before all others.
    pub fn insert(&mut self, text: &[u8]) -> Result<(), Overflow> {
        self.make_room(text)?;
        text.iter().chain(b"\n").rev().for_each(|&byte| self.0.push_front(byte));
        Ok(())
    }

    /// Whether nothing waits.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Takes out the first line, if it has its ending.
    pub fn next_line(&mut self) -> Option<Script> {
        let end = self.0.iter().position(|&byte| byte == b'\n')?;
        Some(Script(self.0.drain(..=end).collect()))
    }

    /// Forgets all that waits.
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// A command ends with its line, or at a semicolon outside quotes and comments.
    pub fn next_command(&mut self) -> Option<Vec<u8>> {
        self.0.front()?;
        let (mut command, mut in_quotes, mut in_comment) = (Vec::new(), false, false);
        while let Some(byte) = self.0.pop_front() {
            let starts_word = command.last().is_none_or(|&last| last <= b' ' || last == b'"');
            match byte {
                b'\n' | b'\r' => break,
                _ if in_comment => continue,
                b';' if !in_quotes => break,
                b'/' if !in_quotes && starts_word && self.0.front() == Some(&b'/') => {
                    in_comment = true
                }
                _ => command.push(byte),
            }
            in_quotes ^= byte == b'"';
        }
        Some(command)
    }

    fn make_room(&self, text: &[u8]) -> Result<(), Overflow> {
        if self.0.len() + text.len() > CAPACITY { Err(Overflow) } else { Ok(()) }
    }
}

#[test]
fn commands_end_at_lines_and_at_bare_semicolons() {
    let mut script = Script::default();
    script.append(b"c \"x;y\" // d; e\nf http://g;").unwrap();
    script.append(b"h").unwrap();
    script.insert(b"a;b").unwrap();
    let commands: Vec<_> = std::iter::from_fn(|| script.next_command()).collect();
    assert_eq!(commands, ["a", "b", "c \"x;y\" ", "f http://g", "h"].map(str::as_bytes));
}
