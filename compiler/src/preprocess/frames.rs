//! Frame macros: `$frame stand1 stand2` numbers a model's frames, and `$stand2` is then 1.

use super::Preprocessor;
use crate::Code;
use crate::index::Key;

use crate::names::{Symbol, SymbolMap};
use crate::source::{FileId, Span};

/// Each name's number and the file that gave it. Numbering restarts in every file, but a name
/// stays usable until another file reuses it.
pub type Frames = SymbolMap<(f32, FileId)>;

impl Preprocessor<'_> {
    /// Obeys `$name` if it is a command and not a frame.
    pub(super) fn frame_command(&mut self, name: Symbol, span: Span) -> bool {
        match self.session.names.bytes(name) {
            b"frame" | b"framesave" => {
                while let Some(word) = self.word_in_line() {
                    self.define_frame(word);
                }
            }
            b"framerestore" => {
                if let Some(word) = self.word_in_line() {
                    let name = self.frame_name(word);
                    self.file().next_frame = self.frame_number(name, word);
                }
            }
            b"framevalue" => self.file().next_frame = self.number_in_line(span).unwrap_or(0.0),
            b"flush" => self.file().next_frame = 0.0,
            b"frame_reset" => (self.frames, self.file().next_frame) = (Frames::default(), 0.0),
            // These were for id's model compiler, which read the same files.
            b"cd" | b"origin" | b"base" | b"flags" | b"scale" | b"skin" | b"modelname" => {
                while self.word_in_line().is_some() {}
            }
            _ => return false,
        }
        true
    }

    fn frame_name(&mut self, word: Span) -> Symbol {
        let text = self.session.sources.text(word);
        self.session
            .names
            .intern(text.strip_suffix(b",").or(text.strip_suffix(b";")).unwrap_or(text))
    }

    fn define_frame(&mut self, word: Span) {
        let (number, file) = (self.file().next_frame, self.file().id);
        self.file().next_frame += 1.0;
        let name = self.frame_name(word);
        if self.frames.get(name).is_some_and(|(_, owner)| owner == file) {
            let message = format!("the frame `{}` is listed twice", self.text(word));
            self.session.report.add(Code::FrameRepeated, word, message);
        } else {
            self.frames.set(name, Some((number, file)));
            self.note_frame(name, word, number);
        }
    }

    pub(super) fn frame_number(&mut self, name: Symbol, span: Span) -> f32 {
        let frame = self.frames.get(name);
        self.note_use(Key::Frame(name), span);
        if frame.is_none() {
            let message = format!("there is no frame called `{}`", self.session.names.show(name));
            self.session.report.add(Code::UnknownFrame, span, message);
        }
        frame.map_or(0.0, |(number, _)| number)
    }
}
